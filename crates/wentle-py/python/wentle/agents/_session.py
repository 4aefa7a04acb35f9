"""The SDK's session interface, over a sandbox."""

from __future__ import annotations

import errno
import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Literal, cast

from agents.sandbox import errors
from agents.sandbox.entries import Mount
from agents.sandbox.manifest import Manifest
from agents.sandbox.session import BaseSandboxSession, SandboxSessionState
from agents.sandbox.session.pty_types import PtyExecUpdate
from agents.sandbox.session.workspace_payloads import coerce_write_payload
from agents.sandbox.types import ExecResult, ExposedPortEndpoint, User

from .. import AsyncFiles, AsyncJob, Error, LimitError, TimeoutExpired
from ._jobs import LOG_CAPACITY, Jobs
from ._ports import HOST
from ._workspace import Workspace

CHUNK = 1 << 20


class WentleSandboxSessionState(SandboxSessionState):
    """What is needed to resume a session. The files are in its snapshot."""

    type: Literal["wentle"] = "wentle"


def _refusal(what: str) -> errors.ConfigurationError:
    return errors.ConfigurationError(
        f"a Wentle sandbox {what}", errors.ErrorCode.SANDBOX_CONFIG_INVALID, "start", {}, retryable=False
    )


def check_manifest(manifest: Manifest) -> None:
    if manifest.users or manifest.groups:
        raise _refusal("has fixed users, so the manifest cannot have users or groups")
    for path, entry in manifest.iter_entries():
        if entry.group is not None:
            raise _refusal(f"has fixed users, so {path} cannot have a group")
        if isinstance(entry, Mount):
            raise _refusal(
                f"cannot mount remote storage at {path}: give the client a wentle.Mount of a folder"
            )


def _name_of(user: str | User | None) -> str | None:
    name = user.name if isinstance(user, User) else user
    if name not in (None, "user", "root"):
        raise _refusal(f"has the users 'user' and 'root', so it cannot act as {name!r}")
    return name


class _RunAs(str):
    """A user's name before a command, which is all that the SDK passes on. No model's word can be one."""


def _split(command: Sequence[str | Path]) -> tuple[str | None, Sequence[str | Path]]:
    return (str(command[0]), command[1:]) if command and isinstance(command[0], _RunAs) else (None, command)


def _failure_to_start(error: OSError | LimitError) -> tuple[bytes, int]:
    """The message and the status that a shell would give."""
    return f"wentle: {error}\n".encode(errors="replace"), 127 if isinstance(error, FileNotFoundError) else 126


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise errors.WorkspaceReadNotFoundError(path=path, cause=error) from error
    except (OSError, Error) as error:
        raise errors.WorkspaceArchiveReadError(
            path=path, context={"reason": str(error)}, cause=error
        ) from error


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, Error) as error:
        message = f"cannot write {path}: {error}"
        raise errors.WorkspaceArchiveWriteError(path=path, message=message, cause=error) from error


class WentleSandboxSession(BaseSandboxSession):
    """Listing, moving and removing are left to the SDK, which does them with the sandbox's own commands."""

    def __init__(self, state: WentleSandboxSessionState, workspace: Workspace) -> None:
        self.state, self.workspace = state, workspace
        self._jobs = Jobs()
        self._is_started = False
        self._is_restoring = False

    @property
    def _files(self) -> AsyncFiles:
        return self.workspace.sandbox.files

    def _files_of(self, user: str | User | None) -> AsyncFiles:
        return self._files.as_user(_name_of(user) or self.workspace.sandbox.user)

    # Starting and stopping

    async def _prepare_backend_workspace(self) -> None:
        try:
            await self.workspace.make_root()
        except OSError as error:
            raise _refusal(f"cannot use {self.workspace.root} as its root: {error.strerror}") from error

    async def _validate_manifest_application(self, *, manifest: Manifest | None = None, **rest: Any) -> None:
        check_manifest(manifest or self.state.manifest)
        await super()._validate_manifest_application(manifest=manifest, **rest)

    async def _after_start(self) -> None:
        self._is_started = True

    async def _shutdown_backend(self) -> None:
        self._is_started = False
        self.workspace.kill_processes()
        await self.workspace.ports.close()

    async def _resolve_exposed_port(self, port: int) -> ExposedPortEndpoint:
        try:
            return ExposedPortEndpoint(host=HOST, port=self.workspace.ports.expose(port))
        except OSError as error:
            raise errors.ExposedPortUnavailableError(
                port=port, exposed_ports=self.state.exposed_ports, reason="backend_unavailable", cause=error
            ) from error

    async def running(self) -> bool:
        return self._is_started and not self.workspace.is_closed

    # Commands

    def _prepare_exec_command(
        self, *command: str | Path, shell: bool | list[str], user: str | User | None
    ) -> list[str]:
        args = super()._prepare_exec_command(*command, shell=shell, user=None)
        return [_RunAs(name), *args] if (name := _name_of(user)) else args

    async def _exec_internal(self, *command: str | Path, timeout: float | None = None) -> ExecResult:
        env = await self.state.manifest.environment.resolve()
        user, args = _split(command)
        try:
            result = await self.workspace.sandbox.run(args, user=user, env=env, timeout=timeout)
        except TimeoutExpired as error:
            raise errors.ExecTimeoutError(
                command=tuple(args), timeout_s=error.timeout, cause=error
            ) from error
        except (OSError, LimitError) as error:
            message, code = _failure_to_start(error)
            return ExecResult(stdout=b"", stderr=message, exit_code=code)
        return ExecResult(stdout=result.stdout_bytes, stderr=result.stderr_bytes, exit_code=result.returncode)

    def supports_pty(self) -> bool:
        return True

    async def pty_exec_start(
        self,
        *command: str | Path,
        timeout: float | None = None,
        shell: bool | list[str] = True,
        user: str | User | None = None,
        tty: bool = False,
        yield_time_s: float | None = None,
        max_output_tokens: int | None = None,
    ) -> PtyExecUpdate:
        name, args = _split(self._prepare_exec_command(*command, shell=shell, user=user))
        env = await self.state.manifest.environment.resolve()
        sandbox = self.workspace.sandbox
        try:
            if tty:
                job: AsyncJob = await sandbox.terminal(
                    args, user=name, env=env, timeout=timeout, log_capacity=LOG_CAPACITY
                )
            else:
                job = await sandbox.spawn(
                    args, user=name, env=env, timeout=timeout, log_capacity=LOG_CAPACITY
                )
        except (OSError, LimitError) as error:
            return PtyExecUpdate(None, *_failure_to_start(error), None)
        return await self._jobs.add(job, yield_time_s, max_output_tokens)

    async def pty_write_stdin(
        self,
        *,
        session_id: int,
        chars: str,
        yield_time_s: float | None = None,
        max_output_tokens: int | None = None,
    ) -> PtyExecUpdate:
        return await self._jobs.write(session_id, chars, yield_time_s, max_output_tokens)

    async def pty_terminate_all(self) -> None:
        await self._jobs.kill_all()

    # Files

    async def read(self, path: Path, *, user: str | User | None = None) -> io.IOBase:
        files, source = self._files_of(user), self.normalize_path(path)
        with _reading(path):
            return io.BytesIO(await files.read_bytes(source))

    async def _read_bounded(self, path: Path, *, max_bytes: int) -> bytes:
        source, prefix = self.normalize_path(path), bytearray()
        async with self._files.open(source) as file:
            while chunk := await file.read(max_bytes - len(prefix)):
                prefix += chunk
        return bytes(prefix)

    async def write(self, path: Path, data: io.IOBase, *, user: str | User | None = None) -> None:
        files, target = self._files_of(user), self.normalize_path(path, for_write=True)
        stream = cast("BinaryIO", coerce_write_payload(path=path, data=data).stream)
        # Read first, so that a stream of the wrong type leaves the file as it was.
        chunk = stream.read(CHUNK)
        with _writing(target):
            await files.makedirs(target.parent)
            async with files.create(target) as file:
                while chunk:
                    await file.write(chunk)
                    chunk = stream.read(CHUNK)

    async def _write_new_file(
        self, path: Path, data: io.IOBase, *, user: str | User | None = None, owner_only: bool = False
    ) -> None:
        target = self.normalize_path(path, for_write=True)
        with _writing(target):
            exists = await self._files_of(user).exists(target, follow_symlinks=False)
        if exists:
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target))
        if owner_only:
            await self.write(target, io.BytesIO(), user=user)
            await self._files_of(user).chmod(target, 0o600)
        await self.write(target, data, user=user)

    # Snapshots

    def _should_compute_snapshot_fingerprint_on_persist(self) -> bool:
        # It could only spare a restore, which costs no more than the fingerprint does.
        return False

    async def persist_workspace(self) -> io.IOBase:
        with _reading(Path(self.workspace.root)):
            return io.BytesIO(await self.workspace.pack(self._persist_workspace_skip_relpaths()))

    async def _clear_workspace_root_on_resume(self) -> None:
        # What must go depends on the archive that follows.
        self._is_restoring = True

    async def hydrate_workspace(self, data: io.IOBase) -> None:
        root = Path(self.workspace.root)
        archive = coerce_write_payload(path=root, data=data).stream.read()
        is_restoring, self._is_restoring = self._is_restoring, False
        with _writing(root):
            await self._files.makedirs(root)
            await (self.workspace.restore if is_restoring else self.workspace.unpack)(archive)
