"""Gives a new environment the system's pip by links, which takes no time and no room.

To pip it is an installation like any other, which it can upgrade or remove.
"""

import csv
import os
import shlex
import shutil
from pathlib import Path

_SYSTEM = Path("/usr/lib/python3.13/site-packages")
_MAIN = "import sys\nfrom pip._internal.cli.main import main\nsys.exit(main())\n"


def link(packages: str, python: str) -> None:
    package = Path(packages, "pip")
    if package.exists():
        return
    package.mkdir()
    for entry in (_SYSTEM / "pip").iterdir():
        if entry.name != "__pycache__":
            (package / entry.name).symlink_to(entry)

    scripts = [Path(python).with_name(name) for name in ("pip", "pip3", "pip3.13")]
    for script in scripts:
        script.write_text(_shebang(python) + _MAIN, errors="surrogateescape")
        script.chmod(0o755)

    [original] = _SYSTEM.glob("pip-*.dist-info")
    metadata = Path(shutil.copytree(original, Path(packages, original.name), copy_function=shutil.copyfile))
    (metadata / "INSTALLER").write_text("pip\n")
    # When pip removes every file in a directory, it removes the directory, and so the links to directories too.
    files = [it for it in (*package.iterdir(), *metadata.rglob("*"), *scripts) if it.is_file()]
    with open(metadata / "RECORD", "w", newline="") as record:
        csv.writer(record).writerows((os.path.relpath(it, packages), "", "") for it in files)


def _shebang(python: str) -> str:
    if len(python) < 200 and shlex.quote(python) == python:
        return f"#!{python}\n"
    # The shell runs the second line, and Python takes it for a string.
    return f"#!/bin/sh\n'''exec' {shlex.quote(python)} \"$0\" \"$@\"\n' '''\n"
