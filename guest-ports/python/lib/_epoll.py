"""`select.epoll` on top of `poll`, for programs such as trio that take it for granted on Linux.

The kernel has no epoll, so there are no edge-triggered events, and no descriptor to wait for.
"""

import errno
import io
import operator
import os
import select
import time
from contextlib import suppress
from typing import NamedTuple, Protocol, Self

EPOLLIN, EPOLLPRI, EPOLLOUT, EPOLLERR, EPOLLHUP = (1 << bit for bit in range(5))
EPOLLRDNORM, EPOLLRDBAND, EPOLLWRNORM, EPOLLWRBAND, EPOLLMSG = (1 << bit for bit in range(6, 11))
EPOLLRDHUP = 1 << 13
EPOLLEXCLUSIVE, EPOLLONESHOT, EPOLLET = 1 << 28, 1 << 30, 1 << 31
EPOLL_CLOEXEC = os.O_CLOEXEC

# These mean the same to poll.
_EVENTS = 0xFFFF


class _HasFileno(Protocol):
    def fileno(self) -> int: ...


class _Interest(NamedTuple):
    # Closing a descriptor ends the interest, and its number may then be used for another file.
    file: tuple[int, int]
    # None once a one-shot event has been reported.
    mask: int | None


def _error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def _identify(fd: int) -> tuple[int, int]:
    status = os.fstat(fd)
    return status.st_dev, status.st_ino


class epoll:
    # Through this, a change reaches a thread that is already waiting.
    _pipe: tuple[int, ...] = ()

    def __init__(self, sizehint: int = -1, flags: int = 0) -> None:
        if operator.index(sizehint) < 1 and sizehint != -1:
            raise ValueError("negative sizehint")
        if operator.index(flags) not in (0, EPOLL_CLOEXEC):
            raise OSError("invalid flags")
        self._interests: dict[int, _Interest] = {}
        self._waiting = 0
        self._pipe = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)

    @property
    def closed(self) -> bool:
        return not self._pipe

    def close(self) -> None:
        pipe, self._pipe = self._pipe, ()
        for fd in pipe:
            os.close(fd)

    __del__ = close

    def __enter__(self) -> Self:
        self._check_open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def fileno(self) -> int:
        self._check_open()
        raise io.UnsupportedOperation("in this sandbox, epoll has no descriptor")

    def register(self, fd: int | _HasFileno, eventmask: int = EPOLLIN | EPOLLPRI | EPOLLOUT) -> None:
        self._set(self._number(fd, is_registered=False), eventmask)

    def modify(self, fd: int | _HasFileno, eventmask: int) -> None:
        self._set(self._number(fd, is_registered=True), eventmask)

    def unregister(self, fd: int | _HasFileno) -> None:
        del self._interests[self._number(fd, is_registered=True)]

    def poll(self, timeout: float | None = None, maxevents: int = -1) -> list[tuple[int, int]]:
        self._check_open()
        if maxevents < 1 and maxevents != -1:
            raise ValueError(f"maxevents must be greater than 0, got {maxevents}")
        deadline = None if timeout is None or timeout < 0 else time.monotonic() + timeout
        while True:
            left = None if deadline is None else max(deadline - time.monotonic(), 0)
            ready = [(fd, events) for fd, events in self._wait(left) if self._is_wanted(fd)]
            if ready or left == 0:
                break
        if maxevents != -1:
            del ready[maxevents:]
        for fd, _ in ready:
            # It goes to the back, so that each gets its turn.
            file, mask = self._interests.pop(fd)
            self._interests[fd] = _Interest(file, None if mask and mask & EPOLLONESHOT else mask)
        return ready

    def _wait(self, seconds: float | None) -> list[tuple[int, int]]:
        self._waiting += 1
        try:
            with suppress(BlockingIOError):
                os.read(self._pipe[0], 1 << 16)
            poller = select.poll()
            poller.register(self._pipe[0], select.POLLIN)
            for fd, (_, mask) in list(self._interests.items()):
                if mask is not None:
                    poller.register(fd, mask & _EVENTS)
            return poller.poll(None if seconds is None else seconds * 1000)
        finally:
            self._waiting -= 1

    def _is_wanted(self, fd: int) -> bool:
        return self._is_registered(fd) and self._interests[fd].mask is not None

    def _is_registered(self, fd: int) -> bool:
        with suppress(OSError):
            if fd in self._interests and self._interests[fd].file == _identify(fd):
                return True
        self._interests.pop(fd, None)
        return False

    def _number(self, file: int | _HasFileno, is_registered: bool) -> int:
        self._check_open()
        # poll raises what epoll would for something that is no descriptor.
        select.poll().register(file)
        fd = file if isinstance(file, int) else file.fileno()
        os.fstat(fd)
        if self._is_registered(fd) != is_registered:
            raise _error(errno.ENOENT if is_registered else errno.EEXIST)
        return fd

    def _set(self, fd: int, mask: int) -> None:
        if mask & EPOLLET:
            raise OSError(errno.EINVAL, "in this sandbox, epoll has no edge-triggered events")
        self._interests[fd] = _Interest(_identify(fd), mask)
        if self._waiting:
            with suppress(BlockingIOError):
                os.write(self._pipe[1], b"\0")

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError("I/O operation on closed epoll object")
