"""Commands that have been started."""

from __future__ import annotations

import signal
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic

from . import _wentle
from ._arguments import Data, StrPath, check_count, check_seconds, encode, encode_env, encode_name
from ._files import ReaderT, WriterT
from ._results import ExitStatus, Log, State, Window, exit_status
from ._streams import AsyncReader, AsyncWriter, Reader, Writer
from ._waiting import Async, AsyncContext, Blocking, BlockingContext, Closing, Waiter, waits


def describe(command: str | Sequence[StrPath], **options: Any) -> _wentle.Command:
    """A script or a list of arguments, and the keywords that came with it, as the native half takes them."""
    for name, convert in ("input", encode), ("cwd", encode_name), ("env", encode_env):
        if options.get(name) is not None:
            options[name] = convert(options[name])
    for name in "timeout", "cpu_time":
        check_seconds(name, options.get(name))
    for name in "max_output", "log_capacity":
        check_count(name, options.get(name) or 0)
    if isinstance(command, str):
        return _wentle.Command(encode(command), [], **options)
    if isinstance(command, bytes) or not isinstance(command, Sequence):
        raise TypeError(f"a command is a script or a list of arguments, not {type(command).__name__}")
    return _wentle.Command(None, [encode_name(word) for word in command], **options)


def size(columns: int, rows: int) -> tuple[int, int]:
    return check_count("columns", columns, bits=16), check_count("rows", rows, bits=16)


class _Started(Waiter, Closing):
    def __init__(self, handle: _wentle.Handle, owner: object) -> None:
        self._handle = handle
        # A sandbox or a session that is collected takes its processes with it.
        self._owner = owner
        self.pid = handle.pid()
        """The id of its first process, inside the sandbox."""

    @property
    def state(self) -> State:
        """What it is doing now. The kernel says so; nothing is guessed from output."""
        return self._handle.state()[0]

    @property
    def status(self) -> ExitStatus | None:
        """How it ended, if it has."""
        return exit_status(self._handle.state()[1])

    @property
    def returncode(self) -> int | None:
        """Its exit code, or minus the signal that ended it. `None` until it has ended."""
        status = self.status
        return None if status is None else status.returncode

    @waits
    async def wait(self, timeout: float | None = None) -> int:
        """Waits until it has ended, and gives its `returncode`. After a `TimeoutError` it runs on."""
        return ExitStatus(**await self._wait(self._handle.wait(), timeout)).returncode

    @waits
    async def wait_for_input(self, timeout: float | None = None) -> State:
        """Waits until it needs input, stops or ends, and says which. It times out as `wait` does."""
        return await self._wait(self._handle.wait_for_input(), timeout)

    def send_signal(self, number: int, *, group: bool = False) -> None:
        """Signals its first process, or that one's process group. Does nothing once it has ended."""
        self._handle.signal(number, group)

    def terminate(self) -> None:
        """Sends SIGTERM to its process group."""
        self.send_signal(signal.SIGTERM, group=True)

    def kill(self) -> None:
        """Kills all of its processes, wherever they have moved and whatever they trap."""
        self._handle.kill()

    def close(self) -> None:
        """Kills it, unless it has ended."""
        self._handle.close()

    def __repr__(self) -> str:
        return f"<wentle.{type(self).__name__} pid={self.pid}>"


class _Process(_Started, Generic[ReaderT, WriterT]):
    _reader: type[ReaderT]
    _writer: type[WriterT]

    def __init__(self, native: dict[str, Any], owner: object) -> None:
        super().__init__(native["handle"], owner)
        self._streams = native
        self.stdout = self._reader(native["stdout"])
        """Its standard output."""

    @property
    def stdin(self) -> WriterT:
        """Its standard input, if it was started with `stdin=True`."""
        return self._writer(self._stream("stdin", "it was started without stdin=True"))

    @property
    def stderr(self) -> ReaderT:
        """Its standard error, unless that is merged."""
        return self._reader(self._stream("stderr", "it was started with merge_stderr=True"))

    def _stream(self, name: str, why_not: str) -> Any:
        if self._streams[name] is None:
            raise AttributeError(f"the process has no {name}: {why_not}")
        return self._streams[name]


class _Job(_Started):
    def __init__(self, native: _wentle.Job, owner: object, has_input: bool) -> None:
        super().__init__(native.handle(), owner)
        self._native, self._log, self._has_input = native, Log(native.log()), has_input

    @waits
    async def read(self, wait: float = 0, *, offset: int | None = None) -> Window:
        """What is new since the last read, within `wait` seconds. If cancelled, it takes nothing.

        It returns early when the command ends, stops or needs input, but not merely because there is output.
        With an `offset` it gives what there is from there on, and leaves other reads undisturbed.
        """
        await self._wait(self._log._native.settle(wait))
        return self._log.read(offset=offset)

    @waits
    async def send(self, data: Data) -> None:
        """Writes to its input. Raises `BrokenPipeError` if it has ended, or that is closed."""
        if not self._has_input:
            raise ValueError("the job has no input: start it with stdin=True")
        await self._wait(self._native.send(encode(data)))

    @waits
    async def close_stdin(self) -> None:
        """Ends its input. A terminal is sent its end-of-file key instead, and can still be typed on."""
        if self._has_input:
            await self._wait(self._native.close_stdin())


@dataclass(frozen=True, kw_only=True)
class Screen:
    """What a terminal shows. `str` gives it as text."""

    rows: list[str]
    """Each row, without trailing blanks."""
    cursor: tuple[int, int]
    """The cursor's row and column, from zero."""

    def __str__(self) -> str:
        return "\n".join(self.rows).rstrip()


class _Terminal(_Job):
    def screen(self) -> Screen:
        """The screen after all the output so far."""
        rows, cursor = self._native.screen()
        return Screen(rows=rows, cursor=cursor)

    def resize(self, columns: int, rows: int) -> None:
        """Changes the size, and tells the program in the foreground."""
        self._native.resize(*size(columns, rows))


class Process(_Process[Reader, Writer], Blocking, BlockingContext):
    """A running command with lossless streams: it waits whenever its output is not read."""

    _reader, _writer = Reader, Writer


class AsyncProcess(_Process[AsyncReader, AsyncWriter], Async, AsyncContext):
    """`Process` for asyncio."""

    _reader, _writer = AsyncReader, AsyncWriter


class Job(_Job, Blocking, BlockingContext):
    """A running command whose output and errors go to a bounded log. It never waits for its reader."""


class AsyncJob(_Job, Async, AsyncContext):
    """`Job` for asyncio."""


class Terminal(Job, _Terminal):
    """A job on a terminal, with a screen that can be read as text."""


class AsyncTerminal(AsyncJob, _Terminal):
    """`Terminal` for asyncio."""
