"""The sandbox behind a session, and the folder in it that is saved and restored."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import PurePath, PurePosixPath
from typing import Any

from agents.sandbox.manifest import Manifest

from .. import ArchiveError, AsyncSandbox, Mount


class Workspace:
    """It outlives a session's shutdown, until the client deletes it.

    A folder that is mounted read-only or writable is the host's own. It is never saved, emptied or restored.
    """

    def __init__(self, manifest: Manifest, mounts: list[Mount], grants: dict[str, Any]) -> None:
        granted = [
            Mount(grant.host_path, grant.path, "ro" if grant.read_only else "rw")
            for grant in manifest.extra_path_grants
            if grant.host_path is not None
        ]
        mounts = [*mounts, *granted]
        self.root = PurePosixPath(manifest.root)
        self.is_closed = False
        self._mount_modes = {PurePosixPath(mount.guest): mount.mode for mount in mounts}
        # The sandbox's user cannot make a folder such as /app, but owns those that a granted file is put in.
        is_mounted = any(self.root.is_relative_to(point) for point in self._mount_modes)
        self._placeholders = {} if is_mounted else {self.root / ".wentle-placeholder": b""}
        files = {**(grants.get("files") or {}), **self._placeholders}
        self.sandbox = AsyncSandbox(**{**grants, "mounts": mounts, "files": files, "cwd": self.root})
        # The disk limit alone does not bound an archive, since a file may be sparse.
        self._max_archive = (1 << 30) + grants.get("disk", 1 << 30)

    async def make_root(self) -> None:
        for path in self._placeholders:
            await self.sandbox.files.remove(path)
        self._placeholders = {}
        await self.sandbox.files.makedirs(self.root)

    def kill_processes(self) -> None:
        if not self.is_closed:
            old, self.sandbox = self.sandbox, self.sandbox.fork()
            old.close()

    def close(self) -> None:
        self.is_closed = True
        self.sandbox.close()

    async def pack(self, skip: Iterable[PurePath]) -> bytes:
        if self._is_hosts(self.root):
            return await self._tar("-cf", "-", "--files-from=/dev/null")
        # The SDK's other backends refuse an archive with hard links.
        return await self._tar("--hard-dereference", *self._excludes(skip), "-cf", "-", ".")

    async def unpack(self, archive: bytes) -> None:
        if not self._is_hosts(self.root):
            await self._tar(*self._excludes([]), "-xpf", "-", input=archive)

    def _excludes(self, skip: Iterable[PurePath]) -> list[str]:
        inside = [path for path in self._mount_modes if self.root in path.parents and self._is_hosts(path)]
        paths = [*skip, *(path.relative_to(self.root) for path in inside)]
        return ["--anchored", "--no-wildcards", *(f"--exclude=./{path.as_posix()}" for path in paths)]

    async def empty(self, folder: PurePosixPath) -> None:
        if self._is_hosts(folder):
            return
        files = self.sandbox.files
        for name in await files.listdir(folder):
            path = folder / name
            if any(point.is_relative_to(path) for point in self._mount_modes):
                await self.empty(path)
                continue
            try:
                await files.rmtree(path)
            except PermissionError:
                await self.sandbox.run(["chmod", "-R", "u+rwx", "--", path], check=True)
                await files.rmtree(path)

    def _is_hosts(self, path: PurePosixPath) -> bool:
        modes = (self._mount_modes[folder] for folder in [path, *path.parents] if folder in self._mount_modes)
        return next(modes, "cow") != "cow"

    async def _tar(self, *args: str, input: bytes | None = None) -> bytes:
        # The limits on the agent's commands must not cost it its files.
        tar = ["/usr/bin/tar", *args]
        result = await self.sandbox.run(
            tar, input=input, timeout=math.inf, cpu_time=math.inf, max_output=self._max_archive
        )
        if result.returncode:
            raise ArchiveError(result.stderr.strip() or f"tar reached the {result.status.limit} limit")
        return result.stdout_bytes
