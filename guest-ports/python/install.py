"""Lays out the files that go with the interpreter, as a sandbox sees them.

The Makefile runs this with the native Python, and names the directory of the cross-build and those of
the packages that are linked in.
"""

import os
import re
import sys
from pathlib import Path

from layout import LIBRARY, LINKED, Files, install, linked_package, tree

RECIPE, SOURCES, ARCHIVES, OUT = (Path(os.environ[name]) for name in ("RECIPE", "SOURCES", "ARCHIVES", "OUT"))

WHEEL_FOLDER = Path("usr/share/python-wheels")
LEFT_OUT = {
    "idlelib",
    "test",
    "tkinter",
    "turtle.py",
    "turtledemo",
    "_bundled",
    "__pycache__",
    "site-packages",
}
INSTALLED = ["pip", "pytest", "pluggy", "iniconfig", "packaging", "pygments"]
# For new virtual environments, and for building a package with no index.
WHEELS = ["pip", "setuptools", "wheel", "pytest", "pluggy", "iniconfig", "packaging", "pygments"]
SCRIPTS = {
    ("pip", "pip3", "pip3.13"): ("pip._internal.cli.main", "main"),
    ("pytest", "py.test"): ("_pytest.config", "_console_main"),
    ("pydoc3",): ("pydoc", "cli"),
}
LICENCES = {
    "python3": "cpython/Doc/license.rst",
    "zlib": "zlib/src/zlib/LICENSE",
    "bzip2": "bzip2/bzip2-*/LICENSE",
    "liblzma": "xz/xz/COPYING.0BSD",
    "tzdata": "tzdata/*.dist-info/licenses/LICENSE",
    **{name: f"{name}/*.dist-info/**/LICENSE*" for name in (*WHEELS, "typing-extensions")},
}
# Python names this as its C compiler, so that a package that wants one is told why it fails.
NO_COMPILER = "usr/libexec/no-compiler"
TEXTS = {
    NO_COMPILER: "#!/bin/sh\necho 'This sandbox has no compiler, and cannot load native code.' >&2\nexit 1\n",
    "etc/pip.conf": "[global]\ndisable-pip-version-check = true\n",
}


def files(build: Path, *packages: Path) -> Files:
    yield from tree(SOURCES / "cpython/Lib", LIBRARY, LEFT_OUT)
    yield LIBRARY / "LICENSE.txt", (SOURCES / "cpython/LICENSE").read_bytes()
    # Python looks for this directory to confirm its prefix.
    yield LIBRARY / "lib-dynload/README", b"Every extension module is built into the interpreter.\n"
    for settings in build.glob("build/*/_sysconfigdata_*.py"):
        text = settings.read_text().replace(os.environ["SYSROOT"] + "/bin/", "")
        text = re.sub(r"(?<=': ')(cc|c\+\+)(?=[ '])", f"/{NO_COMPILER}", text)
        yield LIBRARY / settings.name, text.replace(str(OUT.parent), "/build").encode()
    yield Path("usr/include/python3.13/pyconfig.h"), (build / "pyconfig.h").read_bytes()
    yield from tree(RECIPE / "lib", LIBRARY, {"__pycache__"})

    for name in INSTALLED:
        yield from tree(SOURCES / name, LIBRARY / "site-packages", set())
    for package in packages:
        yield from linked_package(package)
    yield from tree(SOURCES / "typing-extensions", LINKED, set())
    wheels = [wheel for name in WHEELS for wheel in tree(ARCHIVES / name, WHEEL_FOLDER, set())]
    yield from wheels
    links = "".join(f'<a href="{path.name}">{path.name}</a>\n' for path, _ in wheels)
    yield WHEEL_FOLDER / "index.html", f"<!DOCTYPE html>\n{links}".encode()
    yield from ((Path(name), text.encode()) for name, text in TEXTS.items())
    yield from tree(SOURCES / "tzdata/tzdata/zoneinfo", Path("usr/share/zoneinfo"), {"__init__.py"})
    yield Path("etc/localtime"), (SOURCES / "tzdata/tzdata/zoneinfo/UTC").read_bytes()
    yield from tree(Path(os.environ["SYSROOT"], "share/doc"), Path("usr/share/doc"), set())
    for name, pattern in LICENCES.items():
        first, *others = sorted(SOURCES.glob(pattern))
        yield (
            Path("usr/share/doc", name, "copyright"),
            b"\n".join(path.read_bytes() for path in (first, *others)),
        )
    for names, (module, function) in SCRIPTS.items():
        script = f"#!/usr/bin/python3\nimport sys\nfrom {module} import {function}\nsys.exit({function}())\n"
        yield from ((Path("usr/bin", name), script.encode()) for name in names)


if __name__ == "__main__":
    install(OUT / "root", dict(files(*map(Path, sys.argv[1:]))))
