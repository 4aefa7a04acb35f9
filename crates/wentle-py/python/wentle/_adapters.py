"""What the adapters for agent frameworks share."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import PurePosixPath

from ._errors import TimeoutExpired
from ._files import AsyncFiles
from ._results import CompletedProcess
from ._sandbox import Sandbox


@contextlib.contextmanager
def extra(name: str) -> Iterator[None]:
    """Around the import of a framework, says which of the package's extras installs it."""
    try:
        yield
    except ImportError as error:
        raise ImportError(f"{error}: pip install 'wentle[{name}]'") from error


def shell_code(result: CompletedProcess) -> int:
    """A command's status as a shell gives it: 128 plus the signal, or 124 after a timeout."""
    if result.status.limit == "timeout":
        return 124
    return result.returncode if result.returncode >= 0 else 128 - result.returncode


def with_limit(output: str, result: CompletedProcess) -> str:
    """Adds a line that names the limit which a failed command reached, so that a model learns the cause."""
    if result.status.limit is None or result.returncode == 0:
        return output
    name = {"timeout": "time", "cpu_time": "CPU time"}.get(result.status.limit, result.status.limit)
    newline = "\n" if output and not output.endswith("\n") else ""
    return f"{output}{newline}wentle: the command reached the {name} limit\n"


def run_merged(
    sandbox: Sandbox, script: str, *, timeout: float | None, cwd: str | None = None
) -> CompletedProcess:
    """Runs a script with its errors among its output. A timeout is a result like any other."""
    try:
        return sandbox.run(script, cwd=cwd, timeout=timeout, merge_stderr=True)
    except TimeoutExpired as expired:
        return expired.result


async def write_with_parents(files: AsyncFiles, path: str, data: bytes) -> None:
    """Writes a file, and makes the directories above it if they are missing."""
    try:
        await files.write_bytes(path, data)
    except FileNotFoundError:
        await files.makedirs(PurePosixPath(path).parent)
        await files.write_bytes(path, data)
