"""Undoes what Wentle's `python3` did to start this interpreter, whose libc always starts in `/`."""

import os
import sys


def _settle() -> None:
    os.chdir(os.environ.pop("WENTLE_PYTHON_CWD"))
    script = os.environ.pop("WENTLE_PYTHON_SCRIPT", None)
    if script is not None:
        sys.argv[0] = script
    sys.executable = "/usr/bin/python3"
    sys.path.remove(os.path.dirname(__file__))
    for name in ("PYTHONHOME", "PYTHONPATH"):
        os.environ.pop(name, None)
        given = os.environ.pop(f"WENTLE_{name}", None)
        if given is not None:
            os.environ[name] = given

    # The library is read-only, and compiling it anew would be most of each run.
    library = os.path.dirname(os.__file__)
    is_source = os.path.isfile(f"{library}/os.py") and not os.path.isdir(f"{library}/__pycache__")
    if is_source and sys.pycache_prefix is None:
        sys.pycache_prefix = "/var/tmp/python3"

    # This module stood in the way of any other of its name.
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
        sys.modules[__name__] = ours


_settle()
