"""What a sandbox has changed in its copy-on-write mounts."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from . import _wentle
from ._arguments import StrPath, decode_name, decode_output
from ._files import FileKind


@dataclass(frozen=True, kw_only=True)
class Change:
    """One difference between a copy-on-write mount and its host folder."""

    path: PurePosixPath
    host_path: Path
    kind: Literal["added", "modified", "deleted"]
    file_kind: FileKind
    is_conflict: bool
    """Whether the host has changed it too, in a way that cannot be merged."""


class FileContents:
    """A file as it was when a patch was made. `bytes` gives it, or raises `LimitError` past 64 MiB."""

    def __init__(self, native: _wentle.FileContents) -> None:
        self._native = native

    def __bytes__(self) -> bytes:
        return self._native.read()

    def save(self, path: StrPath) -> None:
        """Writes it to a file on the host, whatever its size. Holes stay holes."""
        self._native.save(os.fspath(path))


@dataclass(frozen=True, kw_only=True)
class LeftOut:
    """A change that is not in a patch. The sandbox still has it."""

    change: Change
    reason: Literal["conflict", "hidden", "unfit"]
    """The host has changed the file too; its path is hidden; or no patch can hold it."""
    explanation: str
    """The file and the reason, in one line."""
    contents: FileContents | None = field(compare=False)
    """The sandbox's file, or its link's target."""
    host_contents: FileContents | None = field(compare=False)
    """In a conflict, the host's file, for as long as they all come to 16 MiB."""


@dataclass(frozen=True, kw_only=True)
class Patch:
    """Changes as a patch for `git apply`. `bytes` gives it exactly, and `str` as text to show."""

    data: bytes = field(repr=False)
    omitted: list[Change]
    """The changes that never go in a patch: those under `.git`, and those to hidden paths."""
    conflicts: list[Change]
    """The changes that cannot be merged with the host's own."""
    left_out: list[LeftOut] = field(default_factory=list)
    """Every change outside `.git` that it lacks, with the reason and the file."""
    generated: list[Change] = field(default_factory=list)
    """The new virtual environments and directories with a `CACHEDIR.TAG`, whose files are no changes."""

    def __bytes__(self) -> bytes:
        return self.data

    def __str__(self) -> str:
        return decode_output(self.data)


def with_paths(native: dict[str, Any]) -> dict[str, Any]:
    """A record's fields, with its `path` and `host_path` as `pathlib` has them."""
    return native | {
        "path": PurePosixPath(decode_name(native["path"])),
        "host_path": Path(native["host_path"]),
    }


def changes(natives: list[dict[str, Any]]) -> list[Change]:
    return [Change(**with_paths(native)) for native in natives]


def left_out(native: dict[str, Any]) -> LeftOut:
    return LeftOut(
        change=Change(**with_paths(native["change"])),
        reason=native["reason"],
        explanation=native["explanation"],
        contents=native["contents"] and FileContents(native["contents"]),
        host_contents=native["host_contents"] and FileContents(native["host_contents"]),
    )
