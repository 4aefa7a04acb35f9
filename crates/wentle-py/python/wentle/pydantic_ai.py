"""A workspace for PydanticAI. It needs the package's `pydantic-ai` extra."""

from __future__ import annotations

import contextlib
import errno
import math
import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from . import AsyncSandbox, ClosedError, CompletedProcess, Stat, TimeoutExpired
from ._adapters import extra, shell_code, with_limit, write_with_parents
from ._arguments import decode_name
from ._waiting import BlockingContext

with extra("pydantic-ai"):
    from pydantic_ai import RunContext
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.workspaces import (
        CommandResult,
        FileEntry,
        WorkspaceOutputLimitError,
        WorkspaceRef,
        WorkspaceTimeoutError,
        WorkspaceUnavailableError,
    )

__all__ = ["WentleWorkspace", "WentleWorkspaceBackend"]

PROVIDER = "wentle"

# The bytes of output after which a command is killed.
MAX_OUTPUT = 64 << 20


class WentleWorkspace(AbstractCapability[Any], BlockingContext):
    """Gives each conversation a sandbox, which lasts until it is destroyed or this is closed.

    The keywords are those of `wentle.Sandbox`. A ref holds none of them, so it can grant nothing.
    """

    def __init__(self, **grants: Any) -> None:
        super().__init__()
        # Every sandbox needs the mounts, also if they come from a generator.
        self._grants: dict[str, Any] = grants | {"mounts": list(grants.get("mounts", ()))}
        self._sandboxes: dict[str, AsyncSandbox] = {}
        # A mistake in the keywords is reported here, and not in the middle of a run.
        AsyncSandbox(**self._grants).close()

    @classmethod
    def get_serialization_name(cls) -> str | None:
        return None

    def get_workspace(
        self, ctx: RunContext[Any], *, ref: WorkspaceRef | None
    ) -> WentleWorkspaceBackend | None:
        return self.backend(ref) if ref is None or ref.provider == PROVIDER else None

    def backend(self, ref: WorkspaceRef | None = None) -> WentleWorkspaceBackend:
        """A backend on the sandbox that `ref` names, or on one that is made at its first use."""
        return WentleWorkspaceBackend(self, ref)

    def sandbox(self, ref: WorkspaceRef) -> AsyncSandbox:
        """The sandbox itself, for its `patch` or a `snapshot`."""
        if ref.provider != PROVIDER or ref.id not in self._sandboxes:
            raise WorkspaceUnavailableError(f"the sandbox {ref.id} was destroyed, or was made elsewhere")
        return self._sandboxes[ref.id]

    def destroy(self, ref: WorkspaceRef) -> None:
        """Kills a sandbox's processes and discards its files, unless that has been done."""
        if (sandbox := self._sandboxes.pop(ref.id, None)) is not None:
            sandbox.close()

    def close(self) -> None:
        """Destroys all of its sandboxes."""
        while self._sandboxes:
            self._sandboxes.popitem()[1].close()

    def _create(self) -> WorkspaceRef:
        ref = WorkspaceRef(provider=PROVIDER, id=uuid.uuid4().hex)
        self._sandboxes[ref.id] = AsyncSandbox(**self._grants)
        return ref


class WentleWorkspaceBackend:
    """The commands and files of one sandbox. `WentleWorkspace` makes these."""

    def __init__(self, owner: WentleWorkspace, ref: WorkspaceRef | None) -> None:
        self._owner, self._ref = owner, ref
        self._working_dir: str | None = None

    @property
    def ref(self) -> WorkspaceRef | None:
        return self._ref

    async def working_dir(self) -> str:
        with self._sandbox():
            if self._working_dir is None:
                self._working_dir = await self.realpath(str(self._owner._grants.get("cwd", "/workspace")))
            return self._working_dir

    async def run(
        self,
        command: str | Sequence[str],
        *,
        shell: bool = False,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> CommandResult:
        cwd = await self.working_dir()
        return await self.run_in_directory(command, cwd=cwd, shell=shell, env=env, timeout=timeout)

    async def run_in_directory(
        self,
        command: str | Sequence[str],
        *,
        cwd: str,
        shell: bool = False,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> CommandResult:
        if isinstance(command, str) != shell:
            raise TypeError("a command is a string with shell=True, and otherwise a list of arguments")
        if timeout is not None and not 0 < timeout < math.inf:
            raise ValueError("timeout must be a positive, finite number of seconds, or None")
        try:
            with self._sandbox() as sandbox:
                result = await sandbox.run(command, cwd=cwd, env=env, timeout=timeout, max_output=MAX_OUTPUT)
        except TimeoutExpired as expired:
            stdout, stderr = expired.result.stdout, expired.result.stderr
            raise WorkspaceTimeoutError(str(expired), stdout=stdout, stderr=stderr) from None
        except OSError as error:
            code = 127 if isinstance(error, FileNotFoundError) else 126
            return CommandResult(exit_code=code, stdout="", stderr=f"{error.filename}: {error.strerror}\n")
        if result.status.limit == "output":
            message = f"the command wrote more than {MAX_OUTPUT} bytes, and was killed"
            raise WorkspaceOutputLimitError(
                message, limit=MAX_OUTPUT, stdout=result.stdout, stderr=result.stderr
            )
        stderr = with_limit(result.stderr, result)
        return CommandResult(exit_code=shell_code(result), stdout=result.stdout, stderr=stderr)

    async def read_bytes(self, path: str) -> bytes:
        with self._sandbox() as sandbox:
            return await sandbox.files.read_bytes(path)

    async def write_bytes(self, path: str, data: bytes) -> None:
        with self._sandbox() as sandbox:
            await write_with_parents(sandbox.files, path, data)

    async def stat(self, path: str) -> FileEntry:
        with self._sandbox() as sandbox:
            return _entry(PurePosixPath(path), await sandbox.files.stat(path))

    async def list_dir(self, path: str) -> list[FileEntry]:
        with self._sandbox() as sandbox:
            entries = []
            for name, stat in (await sandbox.files.scandir(path)).items():
                child = PurePosixPath(path, name)
                if stat.kind == "symlink":
                    with contextlib.suppress(OSError):  # It leads nowhere.
                        stat = await sandbox.files.stat(child)
                entries.append(_entry(child, stat))
            return entries

    async def make_dir(self, path: str) -> None:
        with self._sandbox() as sandbox:
            await sandbox.files.makedirs(path)

    async def remove(self, path: str) -> None:
        with self._sandbox() as sandbox:
            is_directory = (await sandbox.files.stat(path, follow_symlinks=False)).kind == "directory"
            if is_directory and PurePosixPath(await self.working_dir()).is_relative_to(
                await self.realpath(path)
            ):
                raise ValueError(f"{path} holds the working directory, and must stay")
            await sandbox.files.rmtree(path)

    async def exists(self, path: str) -> bool:
        with self._sandbox() as sandbox:
            return await sandbox.files.exists(path)

    async def realpath(self, path: str) -> str:
        return decode_name((await self._utility("realpath", "-mz", "--", path)).stdout_bytes[:-1])

    async def move(self, src: str, dst: str) -> None:
        await self.make_dir(str(PurePosixPath(dst).parent))
        await self._utility("mv", "-fT", "--", src, dst)

    async def copy(self, src: str, dst: str) -> None:
        await self.make_dir(str(PurePosixPath(dst).parent))
        await self._utility("cp", "-aT", "--remove-destination", "--", src, dst)

    async def _utility(self, name: str, *args: str) -> CompletedProcess:
        with self._sandbox() as sandbox:
            result = await sandbox.run([f"/usr/bin/{name}", *args], cwd="/")
        if result.returncode:
            code = errno.EACCES if "Permission denied" in result.stderr else errno.EIO
            raise OSError(code, with_limit(result.stderr, result).strip())
        return result

    @contextlib.contextmanager
    def _sandbox(self) -> Iterator[AsyncSandbox]:
        """Raises `WorkspaceUnavailableError` if the sandbox is destroyed before the block has ended."""
        self._ref = self._ref or self._owner._create()
        try:
            yield self._owner.sandbox(self._ref)
        except ClosedError as error:
            raise WorkspaceUnavailableError(str(error)) from error
        self._owner.sandbox(self._ref)


def _entry(path: PurePosixPath, stat: Stat) -> FileEntry:
    size = stat.size if stat.kind == "file" else None
    return FileEntry(name=path.name, path=str(path), is_dir=stat.kind == "directory", size=size)
