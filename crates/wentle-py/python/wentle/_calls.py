"""Python functions as commands.

One thread takes the calls from a native queue. It gives a plain function a thread of its own, and a coroutine
function a task. All of these threads are daemons, so none holds up the interpreter's exit.
"""

from __future__ import annotations

import asyncio
import contextlib
import functools
import inspect
import itertools
import logging
import threading
import traceback
import weakref
from collections.abc import Awaitable, Callable, Iterator
from pathlib import PurePosixPath
from typing import Any, Generic, TypeAlias, TypeVar

from . import _wentle
from ._arguments import decode_name
from ._files import AsyncFiles, Files, ReaderT, WriterT, _Files
from ._streams import AsyncReader, AsyncWriter, Reader, Writer
from ._waiting import block

FilesT = TypeVar("FilesT", bound=_Files[Any, Any])

logger = logging.getLogger("wentle")


class _Call(Generic[ReaderT, WriterT, FilesT]):
    _reader: type[ReaderT]
    _writer: type[WriterT]
    _files: type[FilesT]

    def __init__(self, name: str, native: dict[str, Any]) -> None:
        terminals = native["terminals"]
        self.name = name
        """The command's name."""
        self.args = [decode_name(arg) for arg in native["args"]]
        """The arguments after the name."""
        self.env = {decode_name(variable): decode_name(value) for variable, value in native["env"]}
        """The exported variables."""
        self.cwd = PurePosixPath(decode_name(native["cwd"]))
        """The working directory."""
        self.stdin = self._reader(native["stdin"], terminals[0])
        self.stdout = self._writer(native["stdout"], terminals[1])
        self.stderr = self._writer(native["stderr"], terminals[2])
        self.files = self._files(native["files"])
        """The sandbox's files, with relative paths starting at `cwd`."""


class Call(_Call[Reader, Writer, Files]):
    """One call of a plain function that is a command."""

    _reader, _writer, _files = Reader, Writer, Files

    def __init__(self, name: str, native: dict[str, Any]) -> None:
        super().__init__(name, native)
        self.ended = threading.Event()
        """Set when its process has ended. A function that sees this has been killed, and should return."""


class AsyncCall(_Call[AsyncReader, AsyncWriter, AsyncFiles]):
    """One call of a coroutine function that is a command. Killing its process cancels its task."""

    _reader, _writer, _files = AsyncReader, AsyncWriter, AsyncFiles


Outcome: TypeAlias = int | str | bytes | None
Function: TypeAlias = Callable[[Call], Outcome] | Callable[[AsyncCall], Awaitable[Outcome]]


class Functions:
    """The functions of a sandbox and its forks."""

    def __init__(self, max_calls: int) -> None:
        # A thread cannot be killed, so a guest could otherwise leave any number of them behind.
        self.room = threading.Semaphore(max_calls)
        self.loop: asyncio.AbstractEventLoop | None = None
        self.by_number: dict[int, tuple[str, Function]] = {}

    def add(self, name: str, function: Function) -> tuple[str, _wentle.Calls, int]:
        if not callable(function):
            raise TypeError(f"the command {name!r} must be a function or a WasmProgram, not {function!r}")
        number = next(_numbers)
        self.by_number[number], _owners[number] = (name, function), self
        return name, _queue(), number

    def offer_loop(self) -> None:
        """Gives the coroutine functions the running loop, unless theirs is still running."""
        if not (self.loop and self.loop.is_running()):
            self.loop = asyncio.get_running_loop()


_numbers = itertools.count()
_owners: weakref.WeakValueDictionary[int, Functions] = weakref.WeakValueDictionary()


class _Run:
    """A call, from when it is taken off the queue until its process has ended."""

    def __init__(self, native: dict[str, Any]) -> None:
        # This keeps the streams open until the process has printed any complaint.
        self._native = native
        self._stop: Callable[[], object] = lambda: None

    def start(self) -> None:
        functions = _owners.get(self._native["function"])
        if functions is None:
            return self._exit(1, "the sandbox is closed")
        if not functions.room.acquire(blocking=False):
            return self._exit(1, "too many calls of Python commands are still running")
        self._room = functions.room
        name, function = functions.by_number[self._native["function"]]
        try:
            if inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__):
                loop = functions.loop if functions.loop and functions.loop.is_running() else _own_loop()
                loop.call_soon_threadsafe(self._start_task, function, AsyncCall(name, self._native))
                self._stop = lambda: loop.call_soon_threadsafe(lambda: self._task.cancel())
            else:
                call = Call(name, self._native)
                _start_thread(f"command {name}", lambda: self._run_plain(function, call))
                self._stop = call.ended.set
        except RuntimeError as error:  # The loop has just closed, or no thread can be started.
            self._exit(1, str(error))
            self._room.release()

    def end(self) -> None:
        self._native["files"].close()
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self._stop()

    def _run_plain(self, function: Callable[..., object], call: Call) -> None:
        try:
            with self._reporting(call.name, BaseException):
                outcome = function(call)
                if isinstance(outcome, str | bytes):
                    call.stdout.write(outcome)
                self._exit(_exit_code(outcome))
        finally:
            self._room.release()

    async def _run_async(self, function: Callable[..., Awaitable[object]], call: AsyncCall) -> None:
        # Cancellation and Ctrl-C are the loop's business.
        with self._reporting(call.name, Exception):
            outcome = await function(call)
            if isinstance(outcome, str | bytes):
                await call.stdout.write(outcome)
            self._exit(_exit_code(outcome))

    def _start_task(self, function: Callable[..., Any], call: AsyncCall) -> None:
        def finish(task: object) -> None:
            _tasks.discard(self._task)
            self._exit(1, "cancelled")
            self._room.release()

        self._task = asyncio.create_task(self._run_async(function, call), name=f"wentle command {call.name}")
        _tasks.add(self._task)
        self._task.add_done_callback(finish)

    @contextlib.contextmanager
    def _reporting(self, name: str, failure: type[BaseException]) -> Iterator[None]:
        try:
            yield
        except SystemExit as request:
            if isinstance(request.code, int | None):
                self._exit(request.code or 0)
            else:
                self._exit(1, str(request.code))
        except failure as error:
            logger.info("the command %s failed", name, exc_info=True)
            self._exit(1, "".join(traceback.format_exception_only(error)).rstrip())

    def _exit(self, code: int, complaint: str | None = None) -> None:
        """Ends the process, unless that has been done."""
        self._native["call"].exit(code & 0xFF, complaint and complaint.encode(errors="replace").decode())


# A loop holds its tasks only weakly.
_tasks: set[asyncio.Task[None]] = set()


def _exit_code(outcome: object) -> int:
    if isinstance(outcome, str | bytes | None):
        return 0
    if isinstance(outcome, int) and not isinstance(outcome, bool):
        return outcome
    if inspect.iscoroutine(outcome):
        outcome.close()
        raise TypeError(
            "a command that awaits must be an `async def`, not a function that returns a coroutine"
        )
    raise TypeError(f"a command returns an exit code, its output or None, not {type(outcome).__name__}")


def _start_thread(name: str, target: Callable[[], object]) -> None:
    threading.Thread(target=target, name=f"wentle {name}", daemon=True).start()


def _dispatch(queue: _wentle.Calls) -> None:
    runs: dict[int, _Run] = {}

    # A function of its own, so that no variable keeps the last call's objects alive.
    def handle(serial: int, started: dict[str, Any] | None) -> None:
        if started is None:
            runs.pop(serial).end()
        else:
            runs[serial] = _Run(started)
            runs[serial].start()

    while True:
        handle(*block(queue.next()))


@functools.cache
def _queue() -> _wentle.Calls:
    queue = _wentle.Calls()
    _start_thread("calls", lambda: _dispatch(queue))
    return queue


@functools.cache
def _own_loop() -> asyncio.AbstractEventLoop:
    """The loop for the coroutine functions of sandboxes that have none."""
    loop = asyncio.new_event_loop()
    _start_thread("loop", loop.run_forever)
    return loop
