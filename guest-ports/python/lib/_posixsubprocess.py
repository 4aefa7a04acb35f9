"""Starts the children of `subprocess` and `multiprocessing`. It forks only for a `preexec_fn`."""

from __future__ import annotations

import errno
import os
import signal
import sys

import _wentle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
    Action = tuple[int, int, int]

_LAST_FD = 2**31 - 1


def fork_exec(
    args: Sequence[Path],
    executables: Sequence[bytes],
    close_fds: bool,
    pass_fds: tuple[int, ...],
    cwd: Path | None,
    env: Sequence[bytes] | None,
    stdin: int,
    parents_stdin: int,
    parents_stdout: int,
    stdout: int,
    parents_stderr: int,
    stderr: int,
    error_reader: int,
    error_writer: int,
    restore_signals: bool,
    new_session: bool,
    process_group: int,
    gid: int | None,
    groups: list[int] | None,
    uid: int | None,
    umask: int,
    preexec_fn: Callable[[], object] | None,
    allow_vfork: bool,
    /,
) -> int:
    """Return the child's pid. If it cannot start, raise the error that CPython's would have sent back."""
    if any(type(fd) is not int or fd < 0 for fd in pass_fds) or list(pass_fds) != sorted(set(pass_fds)):
        raise ValueError("bad value(s) in fds_to_keep")
    credentials = (os.getuid() if uid is None else uid, os.getgid() if gid is None else gid)
    changes_user = credentials != (os.getuid(), os.getgid())
    # There are no supplementary groups.
    if (changes_user or groups is not None) and (os.getuid() != 0 or set(groups or ()) - {credentials[1]}):
        raise _error(errno.EPERM)
    if preexec_fn is os.setsid:
        new_session, preexec_fn = True, None

    kept = [fd for fd in pass_fds if fd != error_writer]
    actions = [(_wentle.DUP2, fd, fd) for fd in kept]
    actions += [(_wentle.CLOSE, fd, 0) for fd in (parents_stdin, parents_stdout, parents_stderr) if fd != -1]
    spare_fds: list[int] = []
    try:
        for target, fd in enumerate((stdin, stdout, stderr)):
            # An earlier step may have replaced it.
            if 0 <= fd < target:
                spare_fds.append(fd := _copy_above_standard(fd))
            if fd != -1:
                actions.append((_wentle.DUP2, fd, target))
        if restore_signals:
            actions += [
                (_wentle.SIGNAL, it, _wentle.SIGNAL_DEFAULT) for it in (signal.SIGPIPE, signal.SIGXFSZ)
            ]
        if new_session:
            actions.append((_wentle.NEW_SESSION, 0, 0))
        if process_group >= 0:
            actions.append((_wentle.SET_GROUP, process_group, 0))
        if umask >= 0:
            actions.append((_wentle.UMASK, umask, 0))
        if changes_user:
            actions.append((_wentle.CREDENTIALS, *credentials))
        if cwd is not None:
            _check_directory(cwd)
        if preexec_fn is None:
            actions += _close_all_but(kept) if close_fds else []
            return _spawn_first(executables, args, env, cwd, actions)
        closings = list(_close_all_but(list(pass_fds))) if close_fds else []
        if pid := _fork():
            return pid
        try:
            os.write(error_writer, _exec_in_child(executables, args, env, cwd, actions, preexec_fn, closings))
        finally:
            os._exit(255)
    finally:
        for fd in spare_fds:
            os.close(fd)


def _fork() -> int:
    if sys.is_finalizing():
        raise PythonFinalizationError("preexec_fn not supported at interpreter shutdown")
    return os.fork()


def _exec_in_child(
    executables: Sequence[bytes],
    args: Sequence[Path],
    env: Sequence[bytes] | None,
    cwd: Path | None,
    actions: list[Action],
    preexec_fn: Callable[[], object],
    closings: list[Action],
) -> bytes:
    """Return only on failure, with the report that `subprocess` reads from the child."""
    try:
        _perform(actions)
        if cwd is not None:
            os.chdir(cwd)
    except OSError as error:
        return b"OSError:%x:noexec" % (error.errno or errno.EIO)
    try:
        preexec_fn()
    except BaseException:
        return b"SubprocessError:0:Exception occurred in preexec_fn."
    _perform(closings)
    failures = []
    for path in executables:
        try:
            if env is None:
                os.execv(path, list(args))
            os.execve(path, list(args), dict(it.partition(b"=")[::2] for it in env))
        except OSError as error:
            failures.append(error.errno or errno.EIO)
    return b"OSError:%x:" % _cause(failures)


def _perform(actions: list[Action]) -> None:
    """Do what the kernel does for a child that is spawned."""
    for kind, a, b in actions:
        match kind:
            case _wentle.DUP2:
                os.set_inheritable(os.dup2(a, b), True)
            case _wentle.CREDENTIALS:
                os.setgid(b)
                os.setuid(a)
            case _wentle.CLOSE:
                os.closerange(a, a + 1)
            case _wentle.CLOSE_RANGE:
                for fd in map(int, os.listdir("/proc/self/fd")):
                    if a <= fd <= b:
                        os.closerange(fd, fd + 1)
            case _wentle.SIGNAL:
                signal.signal(a, signal.SIG_DFL)
            case _wentle.NEW_SESSION:
                os.setsid()
            case _wentle.SET_GROUP:
                os.setpgid(0, a)
            case _wentle.UMASK:
                os.umask(a)


def _copy_above_standard(fd: int) -> int:
    import fcntl

    return fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 3)


def _close_all_but(kept: list[int]) -> Iterator[Action]:
    first = 3
    for fd in [*kept, _LAST_FD + 1]:
        if first < fd:
            yield _wentle.CLOSE_RANGE, first, fd - 1
        first = max(first, fd + 1)


def _spawn_first(
    executables: Sequence[bytes],
    args: Sequence[Path],
    env: Sequence[bytes] | None,
    cwd: Path | None,
    actions: list[Action],
) -> int:
    encoded = tuple(map(os.fsencode, args))
    packed = b"".join(int(word).to_bytes(4, "little") for action in actions for word in action)
    directory = b"" if cwd is None else os.fsencode(cwd)
    failures = []
    for path in executables:
        try:
            return _wentle.spawn(path, encoded, None if env is None else tuple(env), directory, packed)
        except OSError as error:
            failures.append(error.errno or errno.EIO)

    code = _cause(failures)
    sought = {executables[0], os.path.basename(executables[0])}
    if encoded and encoded[0] in sought:
        raise _error(code, args[0])
    raise _error(
        code, os.fsdecode(executables[0] if len(executables) == 1 else os.path.basename(executables[0]))
    )


def _cause(failures: list[int]) -> int:
    """As in a search of PATH, the first failure that is more than an absence is the one to report."""
    return next((it for it in failures if it not in (errno.ENOENT, errno.ENOTDIR)), failures[-1])


def _check_directory(cwd: Path) -> None:
    """Fail as `chdir` would, so that the error names the directory and not the program."""
    name = os.fsencode(cwd)
    try:
        os.stat(name and name + b"/.")
    except OSError as error:
        raise _error(error.errno or errno.EIO, cwd) from None


def _error(code: int, *filename: Path) -> OSError:
    return OSError(code, os.strerror(code), *filename)
