"""A sandbox: files, processes and limits of its own."""

from __future__ import annotations

import contextlib
import copy
import os
import weakref
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import _wentle
from ._arguments import (
    Data,
    StrPath,
    check_count,
    check_seconds,
    encode,
    encode_env,
    encode_name,
    strings,
)
from ._calls import FilesT, Function, Functions
from ._changes import Change, Patch, changes, left_out
from ._files import AsyncFiles, Files
from ._grants import Mount, Network, WasmProgram
from ._history import Bundles, HiddenHistory, bundles, hidden_history
from ._jobs import AsyncJob, AsyncProcess, AsyncTerminal, Job, Process, Terminal, _Terminal, describe, size
from ._results import CompletedProcess, checked
from ._runtime import Runtime, default_runtime
from ._session import AsyncSession, JobT, ProcessT, Session, _Session
from ._streams import AsyncReader, AsyncWriter, Reader, Writer
from ._waiting import Async, AsyncContext, Blocking, BlockingContext, Closing, T, Waiter, opens, waits

if TYPE_CHECKING:
    from typing_extensions import Self

TerminalT = TypeVar("TerminalT", bound=_Terminal)
SessionT = TypeVar("SessionT", bound=_Session[Any, Any])


@dataclass(frozen=True, kw_only=True)
class Usage:
    """What counts against a sandbox's limits at the moment, or the limits themselves. Sizes are in bytes."""

    processes: int
    memory: int
    disk: int


@dataclass(frozen=True, kw_only=True)
class Port:
    """A TCP port on which a process in a sandbox listens. `command` is `None` if that process has ended."""

    host: str
    port: int
    pid: int
    command: str | None


def _mount(mount: Mount) -> tuple[str, bytes, str]:
    if not isinstance(mount, Mount):
        raise TypeError(f"mounts must hold wentle.Mount objects, not {mount!r}")
    return os.fspath(mount.host), encode_name(mount.guest), mount.mode


def _network(network: Network | None) -> dict[str, object] | None:
    if not isinstance(network, Network | None):
        raise TypeError(f"network must be a wentle.Network, not {type(network).__name__}")
    return None if network is None else network._describe()


def _file(path: StrPath, contents: Data | tuple[Data, int]) -> tuple[bytes, bytes, int]:
    data, mode = contents if isinstance(contents, tuple) else (contents, 0o644)
    return encode_name(path), encode(data), mode


class _Sandbox(Waiter, Closing, Generic[FilesT, ProcessT, JobT, TerminalT, SessionT]):
    _files: type[FilesT]
    _process: type[ProcessT]
    _job: type[JobT]
    _terminal: type[TerminalT]
    _session: type[SessionT]

    files: FilesT
    """Its files, with relative paths starting at its working directory."""

    def __init__(
        self,
        *,
        mounts: Iterable[Mount] = (),
        hide: Iterable[str] = (),
        show_history: bool = False,
        files: Mapping[Any, Data | tuple[Data, int]] | None = None,
        user: str = "user",
        allow_sudo: bool = False,
        cwd: StrPath = "/workspace",
        env: Mapping[str, StrPath] | None = None,
        commands: Mapping[str, Function | WasmProgram] | None = None,
        network: Network | None = None,
        python: StrPath | None = None,
        restore: StrPath | None = None,
        drop_unmounted_changes: bool = False,
        timeout: float | None = None,
        cpu_time: float | None = None,
        memory: int = 1 << 30,
        disk: int = 1 << 30,
        max_processes: int = 256,
        max_descriptors: int = 1024,
        runtime: Runtime | None = None,
    ) -> None:
        """Makes a sandbox that sees no file, variable or network of the host's but those given here.

        Args:
            mounts: Folders of the host.
            hide: Globs of mounted files to conceal, such as `.env` or `*.pem`. A git repository that
                has ever tracked one is concealed too: see `hidden_histories`.
            show_history: Whether to leave such a repository in sight, and so the copies in it.
            files: Contents, or contents and a mode, by absolute path, also where the user cannot write.
                Like a mount, such a file is no part of a snapshot unless it is changed.
            user: Whom commands and `files` act as: `"user"`, or `"root"`, who can write anywhere.
            allow_sudo: Whether scripts may become root with `sudo`.
            cwd: The directory in which commands start.
            env: Variables for every command.
            commands: Python functions and wasip1 programs, by the names that scripts call them.
            network: What its programs may make HTTP requests to.
            python: A CPython to replace the bundled one: the science build, or the `python.wasm` or folder
                of a wasip1 build. By default it is the science build, if `wentle[science]` is installed.
            restore: A snapshot to start from. Mounts, commands and limits never come from the file.
                Changes in a copy-on-write mount return to the one at the same path.
            drop_unmounted_changes: Whether to restore it without the changes whose mounts are missing,
                rather than raise `MissingMountError`.
            timeout: The seconds after which each command is killed, with all of its processes.
            cpu_time: The same, for the CPU time of all of a command's processes.
            memory: The bytes of memory that all processes share.
            disk: The bytes that files, names and the growth of writable mounts may take.
            max_processes: How many processes may exist at once.
            max_descriptors: How many descriptors each process may have open.
            runtime: The threads and the module cache to use, in place of the default ones.
        """
        limits = {
            "memory": check_count("memory", memory),
            "disk": check_count("disk", disk),
            "max_processes": check_count("max_processes", max_processes, bits=32),
            "max_descriptors": check_count("max_descriptors", max_descriptors, bits=32),
        }
        runtime = runtime or default_runtime()
        self._timeout = check_seconds("timeout", timeout)
        self._functions = Functions(max_processes)
        installed = (commands or {}).items()
        grants = {
            "mounts": [_mount(mount) for mount in mounts],
            "hide": strings(hide),
            "show_history": show_history,
            "files": [_file(path, contents) for path, contents in (files or {}).items()],
            "user": user,
            "allow_sudo": allow_sudo,
            "cwd": encode_name(cwd),
            "env": encode_env(env),
            "functions": [
                self._functions.add(name, it) for name, it in installed if not isinstance(it, WasmProgram)
            ],
            "programs": [(name, it._load(runtime)) for name, it in installed if isinstance(it, WasmProgram)],
            "network": _network(network),
            "python": runtime._load_python(python),
            "restore": None if restore is None else os.fspath(restore),
            "drop_unmounted_changes": drop_unmounted_changes,
            "timeout": self._timeout,
            "cpu_time": check_seconds("cpu_time", cpu_time),
        }
        self._attach(_wentle.Sandbox(runtime._native, grants | limits))

    def _attach(self, native: _wentle.Sandbox) -> None:
        self._native = native
        self.files = self._files(native.files())
        self._sessions: weakref.WeakSet[SessionT] = weakref.WeakSet()

    @waits
    async def run(
        self,
        command: str | Sequence[StrPath],
        *,
        input: Data | None = None,
        user: str | None = None,
        cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None,
        timeout: float | None = None,
        cpu_time: float | None = None,
        check: bool = False,
        merge_stderr: bool = False,
        max_output: int | None = None,
    ) -> CompletedProcess:
        """Runs a command to its end, and collects its output. Ctrl-C or cancellation kills it.

        Args:
            command: A bash script, or a program and its arguments to run with no shell.
            input: Its standard input, which is otherwise `/dev/null`.
            user: `"user"` or `"root"`, in place of the sandbox's. It needs no `allow_sudo`.
            cwd: Its directory. A relative one starts at the sandbox's.
            env: Variables to set over the sandbox's.
            timeout: In place of the sandbox's; `math.inf` lifts that. Reaching it raises `TimeoutExpired`.
            cpu_time: In place of the sandbox's.
            check: Whether to raise `CalledProcessError` if it fails.
            merge_stderr: Whether its errors go to its output, so that the two stay in order.
            max_output: The bytes of output after which it is killed. The default is 64 MiB.
        """
        described = describe(
            command,
            input=input,
            user=user,
            cwd=cwd,
            env=env,
            timeout=timeout,
            cpu_time=cpu_time,
            merge_stderr=merge_stderr,
            max_output=max_output,
        )
        result = CompletedProcess(command, await self._wait(self._native.run(described)))
        return checked(result, self._timeout if timeout is None else timeout, check)

    @opens
    async def popen(
        self,
        command: str | Sequence[StrPath],
        *,
        stdin: bool = False,
        user: str | None = None,
        cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None,
        timeout: float | None = None,
        cpu_time: float | None = None,
        merge_stderr: bool = False,
    ) -> ProcessT:
        """Starts a command with lossless streams. With `stdin`, its input is a pipe. See `run`."""
        described = describe(
            command,
            stdin=stdin,
            user=user,
            cwd=cwd,
            env=env,
            timeout=timeout,
            cpu_time=cpu_time,
            merge_stderr=merge_stderr,
        )
        return self._process(await self._wait(self._native.popen(described)), self)

    @opens
    async def spawn(
        self,
        command: str | Sequence[StrPath],
        *,
        stdin: bool = False,
        user: str | None = None,
        cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None,
        timeout: float | None = None,
        cpu_time: float | None = None,
        log_capacity: int | None = None,
    ) -> JobT:
        """Starts a command whose output is read in windows. Its log keeps `log_capacity` bytes, or 1 MiB."""
        described = describe(
            command,
            stdin=stdin,
            user=user,
            cwd=cwd,
            env=env,
            timeout=timeout,
            cpu_time=cpu_time,
            log_capacity=log_capacity,
        )
        return self._job(await self._wait(self._native.spawn(described)), self, stdin)

    @opens
    async def terminal(
        self,
        command: str | Sequence[StrPath] = ("bash",),
        *,
        columns: int = 80,
        rows: int = 24,
        user: str | None = None,
        cwd: StrPath | None = None,
        env: Mapping[str, StrPath] | None = None,
        timeout: float | None = None,
        cpu_time: float | None = None,
        log_capacity: int | None = None,
    ) -> TerminalT:
        """As `spawn`, on a terminal. The default command is an interactive bash."""
        described = describe(
            command,
            user=user,
            cwd=cwd,
            env=env,
            timeout=timeout,
            cpu_time=cpu_time,
            log_capacity=log_capacity,
        )
        return self._terminal(
            await self._wait(self._native.terminal(described, *size(columns, rows))), self, True
        )

    @opens
    async def session(self, *, user: str | None = None) -> SessionT:
        """Starts a shell whose directory, variables, functions and jobs carry over."""
        native = await self._wait(self._native.session(self.user if user is None else user))
        session = self._session(native, self, self._timeout)
        self._sessions.add(session)
        return session

    def fork(self) -> Self:
        """A new sandbox with a copy of this one's files, the same grants and limits, and no process."""
        fork = copy.copy(self)
        fork._attach(self._native.fork())
        return fork

    @waits
    async def snapshot(self, path: StrPath, *, session: SessionT | None = None) -> None:
        """Saves its own files, its copy-on-write changes and the state of `session` to a file on the host."""
        await self._wait(self._native.snapshot(os.fspath(path), None if session is None else session._native))

    @waits
    async def snapshot_changes(self, path: StrPath) -> None:
        """As `snapshot`, with only the changes in copy-on-write mounts."""
        await self._wait(self._native.snapshot_changes(os.fspath(path)))

    @waits
    async def export_tar(self, directory: StrPath = ".") -> bytes:
        """Packs the contents of a directory as a tar archive."""
        return await self._wait(self._native.export_tar(encode_name(directory)))

    @waits
    async def import_tar(self, archive: bytes | bytearray | memoryview, directory: StrPath = ".") -> None:
        """Unpacks a tar archive, which may be compressed, into a directory, making that if it is missing."""
        await self._wait(self._native.import_tar(encode_name(directory), encode(archive)))

    @waits
    async def changes(self) -> list[Change]:
        """What it has changed in its copy-on-write mounts that the host does not have yet."""
        return changes(await self._wait(self._native.changes()))

    @waits
    async def patch(self) -> Patch:
        """Those changes as a patch, which keeps the host's own edits. Its `left_out` has the rest."""
        data, omitted, conflicts, rest, generated = await self._wait(self._native.patch())
        return Patch(
            data=data,
            omitted=changes(omitted),
            conflicts=changes(conflicts),
            left_out=[*map(left_out, rest)],
            generated=changes(generated),
        )

    @waits
    async def bundles(self) -> Bundles:
        """The commits, branches, tags and stashes made in those mounts, which a patch leaves out."""
        return bundles(*await self._wait(self._native.bundles()))

    @waits
    async def apply_changes(self, *, allow_git: bool = False) -> list[Change]:
        """Merges those changes into the host's folders, all or none, and returns them.

        Raises `ConflictError` if one cannot be merged with the host's own edit. Without `allow_git`, raises
        `GitDataError` for a change under `.git`, since a hook there would run on the host.
        """
        return changes(await self._wait(self._native.apply_changes(allow_git)))

    def hidden_histories(self) -> list[HiddenHistory]:
        """The repositories that `hide` conceals: at the top of a mount, or further down and come upon."""
        return [hidden_history(native) for native in self._native.hidden_histories()]

    def set_network(self, network: Network | None) -> None:
        """Replaces what it may reach. Requests and connections that `network` does not allow are cut off."""
        self._native.set_network(_network(network))

    def ports(self) -> list[Port]:
        """The TCP ports on which its processes listen, lowest first."""
        return [Port(**native) for native in self._native.ports()]

    @waits
    async def wait_for_port(self, port: int, *, timeout: float | None = None) -> Port:
        """Waits until something in it listens on `port`. After `timeout`, raises `TimeoutError`."""
        try:
            native = await self._wait(self._native.wait_for_port(check_count("port", port, 16)), timeout)
        except TimeoutError:
            raise TimeoutError(f"nothing listens on port {port} after {timeout} seconds") from None
        return Port(**native)

    def usage(self) -> Usage:
        """What counts against its limits at the moment."""
        processes, memory, disk = self._native.usage()
        return Usage(processes=processes, memory=memory, disk=disk)

    def limits(self) -> Usage:
        """The most that `usage` can be."""
        processes, memory, disk = self._native.limits()
        return Usage(processes=processes, memory=memory, disk=disk)

    @property
    def user(self) -> str:
        """Whom its commands run as, unless they name their own."""
        return self._native.user()

    def close(self) -> None:
        """Kills every process in it, and discards the files that are in memory."""
        self.files._close()
        self._native.close()
        # A shell takes a moment to die, and would accept a command meanwhile.
        with contextlib.suppress(KeyError):
            while True:
                self._sessions.pop().close()


class Sandbox(_Sandbox[Files, Process, Job, Terminal, Session], Blocking, BlockingContext):
    """An isolated Unix machine. Commands in it share its files, and can see and signal each other."""

    _files, _process, _job, _terminal, _session = Files, Process, Job, Terminal, Session

    def connect(self, port: int) -> tuple[Reader, Writer]:
        """Connects to a server in it. Closing the writer ends its input, and closing both hangs up."""
        reader, writer = self._native.connect(check_count("port", port, 16))
        return Reader(reader), Writer(writer)


class AsyncSandbox(
    _Sandbox[AsyncFiles, AsyncProcess, AsyncJob, AsyncTerminal, AsyncSession], Async, AsyncContext
):
    """`Sandbox` for asyncio. The coroutine functions among its commands run on the loop that uses it."""

    _files, _process, _job, _terminal, _session = (
        AsyncFiles,
        AsyncProcess,
        AsyncJob,
        AsyncTerminal,
        AsyncSession,
    )

    def connect(self, port: int) -> tuple[AsyncReader, AsyncWriter]:
        """Connects to a server in it. Closing the writer ends its input, and closing both hangs up."""
        reader, writer = self._native.connect(check_count("port", port, 16))
        return AsyncReader(reader), AsyncWriter(writer)

    async def _wait(self, operation: _wentle.Operation[T], timeout: float | None = None) -> T:
        self._functions.offer_loop()
        return await super()._wait(operation, timeout)
