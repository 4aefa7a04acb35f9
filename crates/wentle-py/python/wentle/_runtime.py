"""What sandboxes share: threads and compiled code."""

from __future__ import annotations

import os

from . import _faults, _wentle
from ._arguments import StrPath
from ._science import installed_build
from ._waiting import block


class Runtime:
    """The threads that run guests, and their compiled code. By default, all sandboxes share one.

    `threads` defaults to the number of cores, and `cache_dir` to `$WENTLE_CACHE_DIR` or the user's cache.
    """

    def __init__(self, *, threads: int | None = None, cache_dir: StrPath | None = None) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        self._native = _wentle.Runtime(threads, None if cache_dir is None else os.fspath(cache_dir))
        _faults.guard_faulthandler()
        self._pythons: dict[str, _wentle.PythonBuild] = {}

    def precompile(self) -> None:
        """Compiles every bundled module into the cache, so that no command has to wait for that.

        That includes the science build if it is installed, and any other Python that a sandbox was given.
        """
        self._load_python(None)
        block(self._native.precompile())

    def _load_python(self, build: StrPath | None) -> _wentle.PythonBuild | None:
        if build is None and (build := installed_build()) is None:
            return None
        path = os.path.realpath(build)
        if path not in self._pythons:
            self._pythons[path] = self._native.load_python(path)
        return self._pythons[path]


# No lock guards this, since a fork could leave it held. Of two runtimes that race, one is dropped unused.
_default: list[Runtime] = []


def default_runtime() -> Runtime:
    if not _default:
        _default.append(Runtime())
        del _default[1:]
    return _default[0]
