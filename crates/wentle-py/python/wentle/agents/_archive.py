"""Carrying the changes in copy-on-write mounts in a workspace's tar archive.

The files alone would not do: they cannot tell the sandbox's edits from those that the host makes later.
So the archive starts with one more member: a line of JSON on the mounts, then a snapshot of the changes.
"""

from __future__ import annotations

import json
import tarfile
from dataclasses import dataclass
from pathlib import PurePosixPath

from .. import ArchiveError

# The members that the sandbox's tar writes all start with "./", so a script cannot forge this one.
MEMBER = ".wentle-changes"


@dataclass(frozen=True)
class Views:
    has_changes: dict[PurePosixPath, bool]
    """For each copy-on-write mount."""
    snapshot: bytes


def join(views: Views, archive: bytes) -> bytes:
    mounts = json.dumps({str(point): changed for point, changed in views.has_changes.items()})
    data = mounts.encode() + b"\n" + views.snapshot
    member = tarfile.TarInfo(MEMBER)
    member.size = len(data)
    return b"".join([member.tobuf(tarfile.GNU_FORMAT), data, bytes(-len(data) % tarfile.BLOCKSIZE), archive])


def split(archive: bytes) -> tuple[Views | None, bytes]:
    if not archive.startswith(MEMBER.encode() + b"\0"):
        return None, archive
    try:
        size = tarfile.TarInfo.frombuf(archive[: tarfile.BLOCKSIZE], "utf-8", "strict").size
        end = tarfile.BLOCKSIZE + size
        mounts, snapshot = archive[tarfile.BLOCKSIZE : end].split(b"\n", 1)
        has_changes = {PurePosixPath(point): bool(changed) for point, changed in json.loads(mounts).items()}
    except (tarfile.TarError, ValueError, AttributeError) as error:
        raise ArchiveError(f"{MEMBER} is damaged: {error}") from error
    return Views(has_changes, snapshot), archive[end + -size % tarfile.BLOCKSIZE :]
