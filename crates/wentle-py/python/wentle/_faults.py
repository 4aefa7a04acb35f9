"""Makes it harmless to turn `faulthandler` on or off while guests run.

A guest's trap is caught as a signal, and `faulthandler` replaces the handlers for those. Wentle puts its own
back in front before it lets a guest go on, so the change only has to happen while none is running.
"""

from __future__ import annotations

import faulthandler
import functools
from collections.abc import Callable
from typing import Any

from . import _wentle


def _with_guests_paused(change: Callable[..., Any]) -> Callable[..., Any]:
    # Bound now, since this module's names may be gone by the last call.
    paused = _wentle.Runtime.with_guests_paused

    @functools.wraps(change)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return paused(lambda: change(*args, **kwargs))

    return wrapper


class _Guard:
    def __init__(self) -> None:
        faulthandler.enable = _with_guests_paused(faulthandler.enable)
        faulthandler.disable = self._disable = _with_guests_paused(faulthandler.disable)

    def __del__(self) -> None:
        # The interpreter is tearing down its modules, and would next disable it with no pause.
        self._disable()


_guards: list[_Guard] = []


def guard_faulthandler() -> None:
    if not _guards:
        _guards.append(_Guard())
