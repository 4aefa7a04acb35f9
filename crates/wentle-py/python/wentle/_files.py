"""A sandbox's files, from the host."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Generic, Literal, TypeAlias, TypeVar

from . import _wentle
from ._arguments import StrPath, check_count, decode_name, encode, encode_name
from ._streams import AsyncReader, AsyncWriter, Reader, Writer, _Reader, _Writer
from ._waiting import Async, Blocking, Waiter, opens, waits

if TYPE_CHECKING:
    from typing_extensions import Self

FileKind: TypeAlias = Literal["file", "directory", "symlink", "other"]

ReaderT = TypeVar("ReaderT", bound=_Reader)
WriterT = TypeVar("WriterT", bound=_Writer)


@dataclass(frozen=True, kw_only=True)
class Stat:
    """What `stat` says of a file."""

    kind: FileKind
    size: int
    mode: int
    """Its permission bits."""
    uid: int
    gid: int = 1000
    links: int
    mtime: float


class _Files(Waiter, Generic[ReaderT, WriterT]):
    _reader: type[ReaderT]
    _writer: type[WriterT]

    def __init__(self, native: _wentle.Files) -> None:
        self._native = native
        self._twins: dict[str, Self] = {}

    def as_user(self, user: str) -> Self:
        """The same files with the permissions of `"user"` or `"root"`, who owns what is created."""
        if user not in self._twins:
            self._twins[user] = type(self)(self._native.as_user(user))
        return self._twins[user]

    def _close(self) -> None:
        self._native.close()
        for twin in list(self._twins.values()):
            twin._close()

    @waits
    async def read_bytes(self, path: StrPath) -> bytes:
        """Reads a whole file, of at most 1 GiB."""
        return await self._wait(self._native.read(encode_name(path)))

    @waits
    async def read_text(self, path: StrPath, encoding: str = "utf-8", errors: str = "strict") -> str:
        """Reads a whole file as text. Line endings are left as they are."""
        return (await self._wait(self._native.read(encode_name(path)))).decode(encoding, errors)

    @waits
    async def write_bytes(self, path: StrPath, data: bytes | bytearray | memoryview) -> None:
        """Replaces a file's contents, creating it if it is missing."""
        await self._wait(self._native.write(encode_name(path), encode(data)))

    @waits
    async def write_text(
        self, path: StrPath, text: str, encoding: str = "utf-8", errors: str = "strict"
    ) -> None:
        """Replaces a file's contents with text, creating it if it is missing."""
        if not isinstance(text, str):
            raise TypeError(f"text must be str, not {type(text).__name__}")
        await self._wait(self._native.write(encode_name(path), text.encode(encoding, errors)))

    @opens
    async def open(self, path: StrPath) -> ReaderT:
        """Opens a file to be read as a stream."""
        return self._reader(await self._wait(self._native.open(encode_name(path))))

    @opens
    async def create(self, path: StrPath) -> WriterT:
        """Empties or creates a file to be written as a stream."""
        return self._writer(await self._wait(self._native.create(encode_name(path))))

    @waits
    async def listdir(self, path: StrPath = ".") -> list[str]:
        """The names in a directory, in byte order."""
        return [decode_name(name) for name, _ in await self._wait(self._native.read_dir(encode_name(path)))]

    @waits
    async def scandir(self, path: StrPath = ".") -> dict[str, Stat]:
        """The names in a directory, in byte order, with what each is. Links are not followed."""
        entries = await self._wait(self._native.read_dir(encode_name(path)))
        return {decode_name(name): Stat(**stat) for name, stat in entries}

    @waits
    async def stat(self, path: StrPath, *, follow_symlinks: bool = True) -> Stat:
        """Describes a file."""
        return Stat(**await self._wait(self._native.stat(encode_name(path), follow_symlinks)))

    @waits
    async def exists(self, path: StrPath, *, follow_symlinks: bool = True) -> bool:
        """Whether anything has this path."""
        try:
            await self._wait(self._native.stat(encode_name(path), follow_symlinks))
        except (FileNotFoundError, NotADirectoryError):
            return False
        return True

    @waits
    async def chmod(self, path: StrPath, mode: int) -> None:
        """Sets a file's permission bits."""
        await self._wait(self._native.set_mode(encode_name(path), check_count("mode", mode, bits=16)))

    @waits
    async def makedirs(self, path: StrPath) -> None:
        """Makes a directory, and those above it that are missing. It may exist already."""
        await self._wait(self._native.create_dir_all(encode_name(path)))

    @waits
    async def symlink(self, target: StrPath, link: StrPath) -> None:
        """Makes `link` a symbolic link to `target`."""
        await self._wait(self._native.symlink(encode_name(target), encode_name(link)))

    @waits
    async def readlink(self, path: StrPath) -> PurePosixPath:
        """A symbolic link's target."""
        return PurePosixPath(decode_name(await self._wait(self._native.read_link(encode_name(path)))))

    @waits
    async def rename(self, source: StrPath, target: StrPath) -> None:
        """Moves a file or a directory, replacing what is at `target`. Both must be on one mount."""
        await self._wait(self._native.rename(encode_name(source), encode_name(target)))

    @waits
    async def remove(self, path: StrPath) -> None:
        """Removes a file or a symbolic link."""
        await self._wait(self._native.remove_file(encode_name(path)))

    @waits
    async def rmdir(self, path: StrPath) -> None:
        """Removes an empty directory."""
        await self._wait(self._native.remove_dir(encode_name(path)))

    @waits
    async def rmtree(self, path: StrPath) -> None:
        """Removes a directory and all that is in it. Symbolic links are removed, not followed."""
        await self._wait(self._native.remove_dir_all(encode_name(path)))


class Files(_Files[Reader, Writer], Blocking):
    """Reads and changes a sandbox's files, as its user. Failures are the `OSError`s that `os` would raise."""

    _reader, _writer = Reader, Writer


class AsyncFiles(_Files[AsyncReader, AsyncWriter], Async):
    """`Files` for asyncio."""

    _reader, _writer = AsyncReader, AsyncWriter
