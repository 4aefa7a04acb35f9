"""How a command ended, and what it wrote."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from . import _wentle
from ._arguments import StrPath, check_count, decode_output
from ._errors import CalledProcessError, TimeoutExpired

Limit: TypeAlias = Literal["timeout", "cpu_time", "output", "memory", "disk", "processes", "descriptors"]

State: TypeAlias = Literal["running", "waiting_for_input", "stopped", "exited"]


@dataclass(frozen=True, kw_only=True)
class ExitStatus:
    """How a command ended."""

    returncode: int
    """Its exit code, or minus the signal that ended it."""
    limit: Limit | None
    """The limit that ended it, or else the first that refused it something."""
    duration: float
    """How many seconds it ran."""
    cpu_time: float
    """The seconds of CPU time that all of its processes used."""
    ended_session: bool
    """Whether it was a session's command, and the shell ended with it."""


def exit_status(native: dict[str, Any] | None) -> ExitStatus | None:
    return None if native is None else ExitStatus(**native)


@dataclass(frozen=True, kw_only=True)
class Window:
    """A stretch of a command's output. A character is never split between two windows."""

    output: str
    """The text, with U+FFFD for what is not UTF-8."""
    output_bytes: bytes = field(repr=False)
    """The same, exactly as it was written."""
    missed: int
    """How many bytes before it the log had already let go."""
    next_offset: int
    """Where the next window starts."""
    state: State
    """What the command is doing. It is "exited" only with or after its last byte."""
    status: ExitStatus | None
    """How the command ended, if it has."""

    @property
    def returncode(self) -> int | None:
        """The command's exit code, or minus the signal that ended it. `None` until it has ended."""
        return None if self.status is None else self.status.returncode


class Log:
    """The latest output of the processes that a command left in the background."""

    def __init__(self, native: _wentle.Log) -> None:
        self._native = native

    def read(self, *, offset: int | None = None) -> Window:
        """What is new since the last read, without waiting. With an `offset`, what there is from there on."""
        window = self._native.take(None if offset is None else check_count("offset", offset))
        window["status"] = exit_status(window["status"])
        return Window(output=decode_output(window["output_bytes"]), **window)


class CompletedProcess(subprocess.CompletedProcess[str]):
    """A command that has finished. `stdout` and `stderr` are text, with U+FFFD for what is not UTF-8."""

    stdout_bytes: bytes
    """Its standard output, exactly as it was written."""
    stderr_bytes: bytes
    """Its standard error, exactly as it was written."""
    status: ExitStatus
    """How it ended, in detail."""
    later: Log | None
    """If it left processes in the background, what they write from now on."""

    def __init__(self, args: str | Sequence[StrPath], native: dict[str, Any]) -> None:
        self.stdout_bytes, self.stderr_bytes = native["stdout"], native["stderr"]
        self.status = ExitStatus(**native["status"])
        self.later = native["later"] and Log(native["later"])
        stdout, stderr = decode_output(self.stdout_bytes), decode_output(self.stderr_bytes)
        super().__init__(args, self.status.returncode, stdout, stderr)

    def check_returncode(self) -> None:
        """Raises `CalledProcessError` unless the command succeeded."""
        if self.returncode:
            raise CalledProcessError(self)


def checked(result: CompletedProcess, timeout: float, check: bool) -> CompletedProcess:
    """Raises what `subprocess.run` would."""
    if result.status.limit == "timeout":
        raise TimeoutExpired(result, timeout)
    if check:
        result.check_returncode()
    return result
