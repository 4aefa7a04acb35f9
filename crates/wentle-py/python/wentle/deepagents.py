"""A backend for deepagents. It needs the package's `deepagents` extra."""

from __future__ import annotations

import math
import uuid
from pathlib import PurePosixPath
from typing import Any

from . import LimitError, Sandbox
from ._adapters import extra, run_merged, shell_code, with_limit
from ._waiting import BlockingContext

with extra("deepagents"):
    from deepagents.backends.protocol import (
        ExecuteResponse,
        FileDownloadResponse,
        FileOperationError,
        FileUploadResponse,
    )
    from deepagents.backends.sandbox import BaseSandbox

__all__ = ["WentleSandbox"]

# The seconds after which a command is killed, unless the keywords or the model say.
DEFAULT_TIMEOUT = 120

ERRORS: dict[type[Exception], FileOperationError] = {
    FileNotFoundError: "file_not_found",
    PermissionError: "permission_denied",
    IsADirectoryError: "is_directory",
    NotADirectoryError: "invalid_path",
    FileExistsError: "invalid_path",
    ValueError: "invalid_path",
}


class WentleSandbox(BaseSandbox, BlockingContext):
    """Runs an agent's commands and file tools in one sandbox. The keywords are those of `wentle.Sandbox`."""

    def __init__(self, **grants: Any) -> None:
        self.sandbox = Sandbox(**{"timeout": DEFAULT_TIMEOUT, **grants})
        """The sandbox itself, for its `patch` or a `snapshot`."""
        self._id = f"wentle-{uuid.uuid4().hex}"

    @property
    def id(self) -> str:
        return self._id

    def execute(self, command: str, *, timeout: int | None = None) -> ExecuteResponse:
        """Runs a bash script. A `timeout` of 0 stands for none."""
        try:
            result = run_merged(self.sandbox, command, timeout=math.inf if timeout == 0 else timeout)
        except (OSError, ValueError, LimitError) as error:
            return ExecuteResponse(output=f"wentle: the command cannot start: {error}", exit_code=126)
        output, truncated = with_limit(result.stdout, result), result.status.limit == "output"
        return ExecuteResponse(output=output, exit_code=shell_code(result), truncated=truncated)

    def upload_files(self, files: list[tuple[str, bytes]]) -> list[FileUploadResponse]:
        return [self._upload(path, content) for path, content in files]

    def download_files(self, paths: list[str]) -> list[FileDownloadResponse]:
        return [self._download(path) for path in paths]

    def close(self) -> None:
        """Kills its processes, and discards its files."""
        self.sandbox.close()

    def _upload(self, path: str, content: bytes) -> FileUploadResponse:
        try:
            self.sandbox.files.makedirs(_absolute(path).parent)
            self.sandbox.files.write_bytes(path, content)
        except (OSError, ValueError) as error:
            return FileUploadResponse(path=path, error=ERRORS.get(type(error), str(error)))
        return FileUploadResponse(path=path)

    def _download(self, path: str) -> FileDownloadResponse:
        try:
            return FileDownloadResponse(path=path, content=self.sandbox.files.read_bytes(_absolute(path)))
        except (OSError, ValueError) as error:
            return FileDownloadResponse(path=path, error=ERRORS.get(type(error), str(error)))


def _absolute(path: str) -> PurePosixPath:
    if not path.startswith("/"):
        raise ValueError(f"{path!r} is not absolute")
    return PurePosixPath(path)
