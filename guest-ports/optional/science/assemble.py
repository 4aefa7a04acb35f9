"""Lays out the science build as a sandbox sees it. The arguments are the directories of its packages."""

import os
import sys
from hashlib import sha256
from pathlib import Path

from layout import LINKED, Files, install, linked_package, tree

PYTHON, SOURCES, SYSROOT, OUT = (Path(os.environ[name]) for name in ("PYTHON", "SOURCES", "SYSROOT", "OUT"))

PURE = [
    *(SOURCES / name for name in ("cycler", "fonttools", "pyparsing", "python-dateutil")),
    *(PYTHON / "sources" / name for name in ("packaging", "tzdata")),
]
# These name the directories of the build.
BUILD_SETTINGS = {"__config__.py", "_build_config.py"}


def files(*packages: Path) -> Files:
    yield from tree(PYTHON / "out/root", Path(), {"__pycache__"})
    # The host looks for these two. The second is like a bundled module's manifest.
    interpreter = Path("python.wasm").read_bytes()
    yield Path("usr/libexec/python.wasm"), interpreter
    commands = (PYTHON / "recipe/commands").read_text()
    yield Path("usr/libexec/python.manifest"), f"{sha256(interpreter).hexdigest()}\n{commands}".encode()
    for package in packages:
        for path, contents in linked_package(package):
            is_config = path.name in BUILD_SETTINGS
            yield path, contents.replace(bytes(PYTHON.parent), b"/build") if is_config else contents
    for wheel in PURE:
        yield from tree(wheel, LINKED, {"__pycache__", *(it.name for it in wheel.glob("*.data"))})
    cxx = (SYSROOT / "bin/zig").resolve().parent / "lib/libcxx"
    yield Path("usr/share/doc/libc++/copyright"), (cxx / "LICENSE.TXT").read_bytes()


if __name__ == "__main__":
    install(OUT / "root", dict(files(*map(Path, sys.argv[1:]))))
