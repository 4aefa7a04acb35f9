"""How one definition of a method serves both the blocking class and its asyncio twin.

A base class writes the method as a coroutine whose only way to wait is `self._wait(operation)`. In the
`Async` twin that waits on the event loop. In the `Blocking` one it blocks the thread, so the coroutine never
suspends, and a plain function that runs it to its end takes its place.
"""

from __future__ import annotations

import asyncio
import functools
import inspect
import itertools
import math
import threading
import time
import weakref
from collections.abc import Callable, Coroutine, Generator
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

from . import _wentle

if TYPE_CHECKING:
    from typing_extensions import Self

P = ParamSpec("P")
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

# How long the main thread may sleep before Python has its chance to run signal handlers.
SIGNAL_DELAY = 0.02

# How many operations may start before the loop gets a turn. A stream that is always ready would starve it.
TURN = 32


class Waiter:
    async def _wait(self, operation: _wentle.Operation[T], timeout: float | None = None) -> T:
        """Gives the operation's value, or cancels it if anything, such as `TimeoutError`, is raised."""
        raise NotImplementedError


class Blocking(Waiter):
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if Blocking in cls.__bases__:
            for name, method in inspect.getmembers(cls, lambda member: hasattr(member, "_coroutine")):
                setattr(cls, name, _blocking(method._coroutine))

    async def _wait(self, operation: _wentle.Operation[T], timeout: float | None = None) -> T:
        return block(operation, timeout)


class Async(Waiter):
    async def _wait(self, operation: _wentle.Operation[T], timeout: float | None = None) -> T:
        loop = asyncio.get_running_loop()
        bell = _bells.get(loop) or _bells.setdefault(loop, _Bell(loop))
        if next(bell.operations) % TURN == 0:
            await asyncio.sleep(0)
        slot = bell.take_slot()
        expired = False

        def expire() -> None:
            nonlocal expired
            expired = True
            bell.ring(slot)

        timer = None if timeout is None else loop.call_later(timeout, expire)
        try:
            while (done := operation.poll(bell.native, slot)) is None:
                if timeout is not None and expired:
                    raise _timed_out(timeout)
                rung = bell.waiting[slot] = loop.create_future()
                await rung
            return done[0]
        finally:
            operation.cancel()
            bell.give_back(slot)
            if timer:
                timer.cancel()


def block(operation: _wentle.Operation[T], timeout: float | None = None) -> T:
    longest = SIGNAL_DELAY if threading.current_thread() is threading.main_thread() else math.inf
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    try:
        while (done := operation.block(min(longest, deadline - time.monotonic()))) is None:
            if timeout is not None and time.monotonic() >= deadline:
                raise _timed_out(timeout)
        return done[0]
    finally:
        operation.cancel()


def _timed_out(timeout: float) -> TimeoutError:
    return TimeoutError(f"the command is still running after {timeout:g} seconds")


def _blocking(method: Callable[..., Coroutine[Any, Any, T]]) -> Callable[..., T]:
    @functools.wraps(method, updated=())
    def run(*args: Any, **kwargs: Any) -> T:
        try:
            method(*args, **kwargs).send(None)
        except StopIteration as end:
            value: T = end.value
            return value
        raise AssertionError(f"{method.__name__} awaited something other than `_wait`")

    return run


class _Bell:
    """Lets Wentle's threads wake the tasks of one event loop, through one descriptor. Each has a slot."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.native = _wentle.Bell()
        self.waiting: list[asyncio.Future[None] | None] = []
        self.operations = itertools.count(1)
        self._free: list[int] = []
        loop.add_reader(self.native.fileno(), self._answer)

    def take_slot(self) -> int:
        if self._free:
            return self._free.pop()
        self.waiting.append(None)
        return len(self.waiting) - 1

    def give_back(self, slot: int) -> None:
        self.waiting[slot] = None
        self._free.append(slot)

    def ring(self, slot: int) -> None:
        if (rung := self.waiting[slot]) and not rung.done():
            rung.set_result(None)

    def _answer(self) -> None:
        for slot in self.native.answer():
            self.ring(slot)


_bells: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, _Bell] = weakref.WeakKeyDictionary()


class Closing:
    def close(self) -> None:
        raise NotImplementedError


class BlockingContext(Closing):
    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncContext(Closing):
    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    async def aclose(self) -> None:
        """The same as `close`, which never has to wait."""
        self.close()


C = TypeVar("C", bound=Closing)


class Opening(Coroutine[Any, Any, C]):
    """A coroutine that gives something to close. Await it, or use it in `async with` as it is."""

    def __init__(self, coroutine: Coroutine[Any, Any, C]) -> None:
        self._coroutine = coroutine

    def send(self, value: Any) -> Any:
        return self._coroutine.send(value)

    def throw(self, *exception: Any) -> Any:
        return self._coroutine.throw(*exception)

    def close(self) -> None:
        self._coroutine.close()

    def __await__(self) -> Generator[Any, None, C]:
        return self._coroutine.__await__()

    async def __aenter__(self) -> C:
        self._opened = await self._coroutine
        return self._opened

    async def __aexit__(self, *exception: object) -> None:
        self._opened.close()


class Waits(Protocol[P, T_co]):
    """To a type checker, a method that blocks in one class and is a coroutine function in its twin."""

    @overload
    def __get__(self, instance: Blocking, owner: Any, /) -> Callable[P, T_co]: ...
    @overload
    def __get__(self, instance: Async, owner: Any, /) -> Callable[P, Coroutine[Any, Any, T_co]]: ...
    @overload
    def __get__(self, instance: None, owner: Any, /) -> Callable[..., Any]: ...


class Opens(Protocol[P, C]):
    """As `Waits`, for a method whose value is a context manager."""

    @overload
    def __get__(self, instance: Blocking, owner: Any, /) -> Callable[P, C]: ...
    @overload
    def __get__(self, instance: Async, owner: Any, /) -> Callable[P, Opening[C]]: ...
    @overload
    def __get__(self, instance: None, owner: Any, /) -> Callable[..., Any]: ...


def waits(method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> Waits[P, T]:
    """Marks a method of a base class as one that both twins have."""
    marked: Any = method
    marked._coroutine = method
    return cast("Waits[P, T]", marked)


def opens(method: Callable[Concatenate[Any, P], Coroutine[Any, Any, C]]) -> Opens[P, C]:
    """As `waits`, and the asyncio form can go straight into `async with`."""
    marked: Any = functools.wraps(method)(lambda *args, **kwargs: Opening(method(*args, **kwargs)))
    marked._coroutine = method
    return cast("Opens[P, C]", marked)
