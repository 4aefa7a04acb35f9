"""Says why something is missing in the sandbox, when an error about it is displayed.

Programs test for compiled extensions and other modules, and do without. So these stay absent in the usual
way, and only a traceback tells more.
"""

import os
import sys

_COMPILED = "it is compiled, and this sandbox cannot load native code"
_NO_DISPLAY = "this sandbox has no display"
SCIENCE_BUILD = (
    "it comes with Wentle's science build, which this sandbox lacks; on the host, "
    "the extra wentle[science] or wentle's flag --python science.pack would add it"
)

_MODULES = {
    **dict.fromkeys(("matplotlib", "numpy", "pandas", "PIL"), SCIENCE_BUILD),
    "_curses": "this sandbox's Python is built without curses",
    "_dbm": "this sandbox's Python has dbm.sqlite3 and dbm.dumb only",
    "_gdbm": "this sandbox's Python has dbm.sqlite3 and dbm.dumb only",
    "idlelib": _NO_DISPLAY,
    "tkinter": _NO_DISPLAY,
    "turtle": _NO_DISPLAY,
}


def explain(error: BaseException | None) -> str:
    """Return what to add to the error's message, which is nearly always nothing."""
    reason = None
    if isinstance(error, ImportError) and isinstance(error.name, str):
        name_from = getattr(error, "name_from", None)
        name = f"{error.name}.{name_from}" if name_from else error.name
        reason = _MODULES.get(name) or (_COMPILED if _is_compiled(name) else None)
    return f" ({reason})" if reason else ""


def _is_compiled(module: str) -> bool:
    package, _, name = module.rpartition(".")
    # A package whose import has failed is no longer in sys.modules.
    folders = [
        os.path.join(root, *package.split(".")) or "." for root in sys.path or () if isinstance(root, str)
    ]
    return any(file.startswith(f"{name}.") and file.endswith(".so") for it in folders for file in _list(it))


def _list(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []
