"""Streams of bytes: a command's pipes, a file, or the standard streams of a Python command."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator

from . import _wentle
from ._arguments import Data, decode_output, encode
from ._waiting import Async, AsyncContext, Blocking, BlockingContext, Closing, Waiter, waits


class _Stream(Waiter, Closing):
    _native: _wentle.Reader | _wentle.Writer
    _is_terminal: bool

    def isatty(self) -> bool:
        """Whether it is a terminal."""
        return self._is_terminal

    def close(self) -> None:
        """Closes it, as one end of a pipe is closed."""
        self._native.close()


class _Reader(_Stream):
    _native: _wentle.Reader

    def __init__(self, native: _wentle.Reader, is_terminal: bool = False) -> None:
        self._native, self._is_terminal = native, is_terminal

    @waits
    async def read(self, size: int = -1) -> bytes:
        """Up to `size` bytes, as soon as there are any, or else everything. Gives `b""` at the end."""
        return await self._wait(self._native.read_all() if size < 0 else self._native.read_some(size))

    @waits
    async def read_text(self) -> str:
        """Everything, as text, with U+FFFD for what is not UTF-8."""
        return decode_output(await self._wait(self._native.read_all()))

    @waits
    async def readline(self) -> bytes:
        """The next line, with its newline. Gives `b""` at the end."""
        return await self._wait(self._native.read_line())


class _Writer(_Stream):
    _native: _wentle.Writer

    def __init__(self, native: _wentle.Writer, is_terminal: bool = False) -> None:
        self._native, self._is_terminal = native, is_terminal

    @waits
    async def write(self, data: Data) -> int:
        """Writes all of `data`, and returns its length. If cancelled, it may have written a part."""
        await self._wait(self._native.write(encode(data)))
        return len(data)

    def flush(self) -> None:
        """Does nothing, since no write is held back."""


class Reader(_Reader, Blocking, BlockingContext):
    """A stream to read. Iterating gives its lines."""

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.readline, b"")


class AsyncReader(_Reader, Async, AsyncContext):
    """`Reader` for asyncio. A read that is cancelled has taken nothing."""

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self

    async def __anext__(self) -> bytes:
        if line := await self.readline():
            return line
        raise StopAsyncIteration


class Writer(_Writer, Blocking, BlockingContext):
    """A stream to write bytes or text to. `print` accepts it as a file."""


class AsyncWriter(_Writer, Async, AsyncContext):
    """`Writer` for asyncio."""
