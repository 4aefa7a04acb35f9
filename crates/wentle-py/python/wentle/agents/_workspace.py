"""The sandbox behind a session, and the folder in it that is saved and restored."""

from __future__ import annotations

import asyncio
import contextlib
import hashlib
import math
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from agents.sandbox.manifest import Manifest

from .. import ArchiveError, AsyncSandbox, Change, Mount
from . import _archive
from ._archive import Views
from ._ports import ExposedPorts

# The limits on the agent's commands must not cost it its files, but root can put anything in tar's place.
TAR_SECONDS = 3600


class Workspace:
    """It outlives a session's shutdown, until the client deletes it.

    A folder that is mounted read-only or writable is the host's own. It is never saved, emptied or restored.
    """

    def __init__(self, manifest: Manifest, mounts: list[Mount], grants: dict[str, Any]) -> None:
        self._own_mounts, self._grants = mounts, grants
        self.root, self._mounts = self._layout(manifest)
        self._placeholders = _placeholder(self.root, self._mounts)
        self.sandbox = self._open(self.root, self._mounts, self._placeholders)
        self.ports = ExposedPorts(lambda: self.sandbox)
        self.is_closed = False
        # The disk limit alone does not bound an archive, since a file may be sparse.
        self._max_archive = (1 << 30) + grants.get("disk", 1 << 30)
        self._last_packed: bytes | None = None

    def _layout(self, manifest: Manifest) -> tuple[PurePosixPath, list[Mount]]:
        granted = [
            Mount(grant.host_path, grant.path, "ro" if grant.read_only else "rw")
            for grant in manifest.extra_path_grants
            if grant.host_path is not None
        ]
        return PurePosixPath(manifest.root), [*self._own_mounts, *granted]

    def _open(
        self, root: PurePosixPath, mounts: list[Mount], placeholders: set[PurePosixPath], **more: Any
    ) -> AsyncSandbox:
        files = {**(self._grants.get("files") or {}), **dict.fromkeys(placeholders, b"")}
        return AsyncSandbox(**{**self._grants, **more, "mounts": mounts, "files": files, "cwd": root})

    @property
    def _mount_modes(self) -> dict[PurePosixPath, str]:
        return {PurePosixPath(mount.guest): mount.mode for mount in self._mounts}

    async def regrant(self, manifest: Manifest) -> None:
        """Takes the root and the path grants of `manifest`, and keeps its files."""
        root, mounts = self._layout(manifest)
        if (root, mounts) == (self.root, self._mounts):
            return
        # Whether or not the rest succeeds, nothing runs on with the old grants.
        self.kill_processes()
        placeholders = self._placeholders | _placeholder(root, mounts)
        with tempfile.TemporaryDirectory() as folder:
            snapshot = Path(folder, "snapshot")
            await self.sandbox.snapshot(snapshot)
            self._replace(await asyncio.to_thread(self._open, root, mounts, placeholders, restore=snapshot))
        self.root, self._mounts, self._placeholders = root, mounts, placeholders

    async def make_root(self) -> None:
        for path in self._placeholders:
            if self._mount_of(path) is None:
                with contextlib.suppress(FileNotFoundError):
                    await self.sandbox.files.remove(path)
        await self.sandbox.files.makedirs(self.root)

    def _replace(self, sandbox: AsyncSandbox) -> None:
        old, self.sandbox = self.sandbox, sandbox
        old.close()

    def kill_processes(self) -> None:
        if not self.is_closed:
            self._replace(self.sandbox.fork())

    def close(self) -> None:
        self.is_closed = True
        self.sandbox.close()

    async def pack(self, skip: Collection[PurePath]) -> bytes:
        if self._is_left_alone(self.root, ()):
            archive = await self._tar("-cf", "-", "--files-from=/dev/null")
        else:
            # The SDK's other backends refuse an archive with hard links.
            archive = await self._tar("--hard-dereference", *self._excludes(skip, ()), "-cf", "-", ".")
        if "cow" not in self._mount_modes.values():
            return archive
        views = await self._save_views([self.root / path for path in skip])
        self._last_packed = hashlib.sha256(views.snapshot).digest()
        return _archive.join(views, archive)

    async def _save_views(self, skip: list[PurePosixPath]) -> Views:
        async with self.sandbox.fork() as copy:
            changed = set()
            for change in reversed(await copy.changes()):
                if any(change.path.is_relative_to(path) for path in skip):
                    await _undo(copy, change)
                else:
                    changed.add(self._mount_of(change.path))
            with tempfile.TemporaryDirectory() as folder:
                await copy.snapshot_changes(Path(folder, "snapshot"))
                snapshot = Path(folder, "snapshot").read_bytes()
        points = (point for point, mode in self._mount_modes.items() if mode == "cow")
        return Views({point: point in changed for point in points}, snapshot)

    async def unpack(self, archive: bytes) -> None:
        """Adds an archive's files to the root."""
        await self._unpack(_archive.split(archive)[1], ())

    async def restore(self, archive: bytes) -> None:
        """Makes the root and the copy-on-write mounts what they were when the archive was packed."""
        views, archive = _archive.split(archive)
        # Views that were saved from here are still here, and so are the files outside the root.
        if views is not None and hashlib.sha256(views.snapshot).digest() != self._last_packed:
            await self._restore_views(views)
            self._last_packed = None
        restored = views.has_changes if views else {}
        await self._empty(self.root, restored)
        await self._unpack(archive, restored)

    async def _restore_views(self, views: Views) -> None:
        def is_safe(point: PurePosixPath) -> bool:
            is_in_archive = point.is_relative_to(self.root) and not self._is_left_alone(
                point, views.has_changes
            )
            return is_in_archive or self._mount_modes.get(point) == "cow"

        loses_nothing = all(is_safe(point) for point, changed in views.has_changes.items() if changed)
        drops = loses_nothing or self._grants.get("drop_unmounted_changes", False)
        with tempfile.TemporaryDirectory() as folder:
            snapshot = Path(folder, "snapshot")
            snapshot.write_bytes(views.snapshot)
            layout = self.root, self._mounts, self._placeholders
            self._replace(
                await asyncio.to_thread(self._open, *layout, restore=snapshot, drop_unmounted_changes=drops)
            )
        await self.make_root()

    async def _unpack(self, archive: bytes, restored: Collection[PurePosixPath]) -> None:
        if self._is_left_alone(self.root, restored):
            return
        # Another backend's owners mean nothing here, and would lock the sandbox's user out.
        top = (await self._tar("-tvf", "-", input=archive)).split(maxsplit=2)[1:2]
        own = self.sandbox.user
        user, owners = ("root", []) if top == [f"{own}/{own}".encode()] else (own, ["--no-same-owner"])
        await self._tar(*self._excludes([], restored), *owners, "-xpf", "-", user=user, input=archive)

    def _excludes(self, skip: Iterable[PurePath], restored: Collection[PurePosixPath]) -> list[str]:
        inside = [
            it for it in self._mount_modes if self.root in it.parents and self._is_left_alone(it, restored)
        ]
        paths = [*skip, *(path.relative_to(self.root) for path in inside)]
        return ["--anchored", "--no-wildcards", *(f"--exclude=./{path.as_posix()}" for path in paths)]

    async def _empty(self, folder: PurePosixPath, restored: Collection[PurePosixPath]) -> None:
        if self._is_left_alone(folder, restored):
            return
        files = self.sandbox.files.as_user("root")
        for name in await files.listdir(folder):
            path = folder / name
            if any(point.is_relative_to(path) for point in self._mount_modes):
                await self._empty(path, restored)
                continue
            await files.rmtree(path)

    def _mount_of(self, path: PurePosixPath) -> PurePosixPath | None:
        points = self._mount_modes
        return next((folder for folder in [path, *path.parents] if folder in points), None)

    def _is_left_alone(self, path: PurePosixPath, restored: Collection[PurePosixPath]) -> bool:
        """Whether it is in a folder of the host's own, or in a view that has been restored by other means."""
        point = self._mount_of(path)
        return point is not None and (self._mount_modes[point] != "cow" or point in restored)

    async def _tar(self, *args: str, user: str = "root", input: bytes | None = None) -> bytes:
        tar = ["/usr/bin/tar", *args]
        result = await self.sandbox.run(
            tar, user=user, input=input, timeout=TAR_SECONDS, cpu_time=math.inf, max_output=self._max_archive
        )
        if result.returncode:
            raise ArchiveError(result.stderr.strip() or f"tar reached the {result.status.limit} limit")
        return result.stdout_bytes


def _placeholder(root: PurePosixPath, mounts: list[Mount]) -> set[PurePosixPath]:
    """The sandbox's user cannot make a folder such as /app, but owns those that a granted file is put in."""
    is_mounted = any(root.is_relative_to(mount.guest) for mount in mounts)
    return set() if is_mounted else {root / ".wentle-placeholder"}


async def _undo(sandbox: AsyncSandbox, change: Change) -> None:
    """Takes what the sandbox wrote out of a view, so that an ephemeral file is not saved."""
    if change.kind == "added":
        await sandbox.files.as_user("root").rmtree(change.path)
    elif change.kind == "modified" and change.file_kind == "file":
        await sandbox.files.as_user("root").remove(change.path)
        if change.host_path.is_file() and not change.host_path.is_symlink():
            await sandbox.files.write_bytes(change.path, change.host_path.read_bytes())
            await sandbox.files.chmod(change.path, change.host_path.stat().st_mode & 0o777)
