"""The package's exceptions. Files and streams raise `OSError`, and bad arguments `ValueError`."""

from __future__ import annotations

import subprocess
from typing import TYPE_CHECKING, Literal

from ._wentle import excerpt

if TYPE_CHECKING:
    from ._results import CompletedProcess, Limit


class Error(Exception):
    """The base of the package's exceptions."""

    __module__ = "wentle"

    def __init_subclass__(cls) -> None:
        # Tracebacks and pickles name the class by where users find it.
        if cls.__module__ == __name__:
            cls.__module__ = "wentle"


class CalledProcessError(Error, subprocess.CalledProcessError):
    """A command that was checked has failed. `result` is all that is known of it."""

    def __init__(self, result: CompletedProcess) -> None:
        subprocess.CalledProcessError.__init__(
            self, result.returncode, result.args, result.stdout, result.stderr
        )
        self.result = result

    def __str__(self) -> str:
        message = subprocess.CalledProcessError.__str__(self)
        if limit := self.result.status.limit:
            message += f" It reached the {limit} limit."
        return f"{message}\n{excerpt(self.result.stderr, 1000)}".rstrip()


class TimeoutExpired(Error, subprocess.TimeoutExpired):
    """A command ran out of time and was killed. `result` has its output so far."""

    def __init__(self, result: CompletedProcess, timeout: float) -> None:
        subprocess.TimeoutExpired.__init__(self, result.args, timeout, result.stdout, result.stderr)
        self.result = result


class ClosedError(Error):
    """The sandbox, session or stream has been closed."""


class SessionEndedError(ClosedError):
    """The session's shell has ended, by `exit` for instance."""


class ForkedError(Error):
    """This process was forked from one in which Wentle was running, and has none of its threads."""


class LimitError(Error):
    """A limit leaves no room to start a command, or to finish a read."""

    limit: Limit


class SnapshotError(Error):
    """A snapshot cannot be restored."""

    reason: Literal["truncated", "corrupt", "too_large", "too_new", "missing_mount"]


class MissingMountError(SnapshotError):
    """A snapshot has changes for a copy-on-write mount at `filename`, and the sandbox has none there."""

    reason = "missing_mount"
    filename: str


class ArchiveError(Error):
    """A tar archive could not be packed or unpacked."""


class WasmError(Error):
    """A WebAssembly module cannot be used."""


class ChangesError(Error):
    """The changes in a copy-on-write mount could not be listed or applied."""


class ConflictError(ChangesError):
    """Nothing was applied, because the host has changed `filename` too, in a way that cannot be merged."""

    filename: str


class GitDataError(ChangesError):
    """Nothing was applied, because `filename` is under `.git`."""

    filename: str
