"""A shell that keeps its state from one command to the next."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import Any, Generic, TypeVar

from . import _wentle
from ._arguments import Data, decode_name
from ._jobs import AsyncJob, AsyncProcess, Job, Process, _Job, _Process, describe
from ._results import CompletedProcess, ExitStatus, checked, exit_status
from ._waiting import Async, AsyncContext, Blocking, BlockingContext, Closing, Waiter, opens, waits

ProcessT = TypeVar("ProcessT", bound=_Process[Any, Any])
JobT = TypeVar("JobT", bound=_Job)


def _describe(script: str, **options: Any) -> _wentle.Command:
    if not isinstance(script, str):
        raise TypeError(f"a session runs a script, not a {type(script).__name__}: see shlex.join")
    return describe(script, **options)


class _Session(Waiter, Closing, Generic[ProcessT, JobT]):
    _process: type[ProcessT]
    _job: type[JobT]

    def __init__(self, native: _wentle.Session, sandbox: object, timeout: float) -> None:
        self._native, self._sandbox, self._timeout = native, sandbox, timeout

    @waits
    async def run(
        self,
        script: str,
        *,
        input: Data | None = None,
        timeout: float | None = None,
        check: bool = False,
        merge_stderr: bool = False,
        max_output: int | None = None,
    ) -> CompletedProcess:
        """As `Sandbox.run`. The shell survives a timeout, Ctrl-C and cancellation."""
        command = _describe(
            script, input=input, timeout=timeout, merge_stderr=merge_stderr, max_output=max_output
        )
        result = CompletedProcess(script, await self._wait(self._native.run(command)))
        return checked(result, self._timeout if timeout is None else timeout, check)

    @opens
    async def popen(
        self, script: str, *, stdin: bool = False, timeout: float | None = None, merge_stderr: bool = False
    ) -> ProcessT:
        """As `Sandbox.popen`, once the command before it has finished."""
        command = _describe(script, stdin=stdin, timeout=timeout, merge_stderr=merge_stderr)
        return self._process(await self._wait(self._native.popen(command)), self)

    @opens
    async def spawn(self, script: str, *, stdin: bool = False, timeout: float | None = None) -> JobT:
        """As `Sandbox.spawn`, once the command before it has finished."""
        command = _describe(script, stdin=stdin, timeout=timeout)
        return self._job(await self._wait(self._native.spawn(command)), self, stdin)

    @waits
    async def current_dir(self) -> PurePosixPath:
        """The directory that the shell is in now, even during a command, with no symbolic link in it."""
        return PurePosixPath(decode_name(await self._wait(self._native.current_dir())))

    def interrupt(self) -> None:
        """Sends SIGINT to the command that is running, if there is one, as Ctrl-C would."""
        self._native.interrupt()

    @property
    def status(self) -> ExitStatus | None:
        """How the shell ended, if it has."""
        return exit_status(self._native.status())

    def close(self) -> None:
        """Kills the shell and its jobs."""
        self._native.close()


class Session(_Session[Process, Job], Blocking, BlockingContext):
    """One bash, whose directory, variables, functions and jobs carry over. Commands run one at a time."""

    _process, _job = Process, Job


class AsyncSession(_Session[AsyncProcess, AsyncJob], Async, AsyncContext):
    """`Session` for asyncio."""

    _process, _job = AsyncProcess, AsyncJob
