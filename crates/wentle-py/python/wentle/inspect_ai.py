"""The sandbox type `wentle` for Inspect AI. It needs the package's `inspect-ai` extra."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal, overload

from . import AsyncFiles, AsyncSandbox, ClosedError, LimitError, TimeoutExpired
from ._adapters import extra, shell_code, with_limit, write_with_parents

with extra("inspect-ai"):
    from inspect_ai.util import (
        ExecResult,
        OutputLimitExceededError,
        SandboxEnvironment,
        SandboxEnvironmentConfigType,
        SandboxEnvironmentLimits,
        SandboxTimeoutError,
        SandboxUnavailableError,
        SandboxUserUnsupportedError,
        sandboxenv,
    )

    from ._config import WentleConfig

__all__ = ["WentleConfig", "WentleSandboxEnvironment"]

User = Literal["user", "root"]

USERS: dict[str, User] = {"user": "user", "1000": "user", "root": "root", "0": "root"}


@sandboxenv(name="wentle")
class WentleSandboxEnvironment(SandboxEnvironment):
    """One sample's sandbox. Its config is a `WentleConfig`, or the path of a JSON file that holds one."""

    def __init__(self, sandbox: AsyncSandbox) -> None:
        super().__init__()
        self.sandbox = sandbox
        """The sandbox itself, for a scorer that wants its `patch`."""

    @classmethod
    def config_deserialize(cls, config: dict[str, Any]) -> WentleConfig:
        return WentleConfig.model_validate(config)

    @classmethod
    async def task_init(cls, task_name: str, config: SandboxEnvironmentConfigType | None) -> None:
        # A mistake in the config is reported once, and not for each sample.
        _make_sandbox(config).close()

    @classmethod
    async def sample_init(
        cls, task_name: str, config: SandboxEnvironmentConfigType | None, metadata: dict[str, str]
    ) -> dict[str, SandboxEnvironment]:
        return {"default": cls(_make_sandbox(config))}

    @classmethod
    async def sample_cleanup(
        cls,
        task_name: str,
        config: SandboxEnvironmentConfigType | None,
        environments: dict[str, SandboxEnvironment],
        interrupted: bool,
    ) -> None:
        for environment in environments.values():
            environment.as_type(cls).sandbox.close()

    async def exec(
        self,
        cmd: list[str],
        input: str | bytes | None = None,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        user: str | None = None,
        timeout: int | None = None,
        timeout_retry: bool = True,
        concurrency: bool = True,
    ) -> ExecResult[str]:
        limit = SandboxEnvironmentLimits.MAX_EXEC_OUTPUT_SIZE
        try:
            result = await self.sandbox.run(
                cmd, input=input, cwd=cwd, env=env, user=_user(user), timeout=timeout, max_output=limit
            )
        except TimeoutExpired as expired:
            output = expired.result.stdout + expired.result.stderr
            raise SandboxTimeoutError(str(expired), truncated_output=output, reason="command") from None
        except ClosedError as error:
            raise SandboxUnavailableError(str(error)) from error
        except PermissionError:
            raise
        except (OSError, LimitError) as error:
            code = 127 if isinstance(error, FileNotFoundError) else 126
            return ExecResult(success=False, returncode=code, stdout="", stderr=f"{error}\n")
        if result.status.limit == "output":
            raise OutputLimitExceededError(
                SandboxEnvironmentLimits.MAX_EXEC_OUTPUT_SIZE_STR, result.stdout + result.stderr
            )
        code, stderr = shell_code(result), with_limit(result.stderr, result)
        return ExecResult(success=code == 0, returncode=code, stdout=result.stdout, stderr=stderr)

    async def write_file(self, file: str, contents: str | bytes, *, user: str | None = None) -> None:
        data = contents.encode() if isinstance(contents, str) else contents
        await write_with_parents(self._files(user), file, data)

    @overload
    async def read_file(self, file: str, text: Literal[True] = True, *, user: str | None = None) -> str: ...
    @overload
    async def read_file(self, file: str, text: Literal[False], *, user: str | None = None) -> bytes: ...
    async def read_file(self, file: str, text: bool = True, *, user: str | None = None) -> str | bytes:
        files = self._files(user)
        if (await files.stat(file)).size > SandboxEnvironmentLimits.MAX_READ_FILE_SIZE:
            raise OutputLimitExceededError(SandboxEnvironmentLimits.MAX_READ_FILE_SIZE_STR, None)
        return await (files.read_text(file) if text else files.read_bytes(file))

    def default_polling_interval(self) -> float:
        return 0.2

    def _files(self, name: str | None) -> AsyncFiles:
        user = _user(name)
        return self.sandbox.files if user is None else self.sandbox.files.as_user(user)


def _make_sandbox(config: SandboxEnvironmentConfigType | None) -> AsyncSandbox:
    if isinstance(config, str) and config.endswith(".json"):
        config = WentleConfig.model_validate_json(Path(config).read_text("utf-8-sig"))
    if not isinstance(config, WentleConfig | None):
        raise ValueError(f"the sandbox type wentle takes a WentleConfig or a .json file, not {config!r}")
    return AsyncSandbox(**(config or WentleConfig()).keywords())


def _user(name: str | None) -> User | None:
    if name is not None and name not in USERS:
        raise SandboxUserUnsupportedError(f"there is no user {name!r}: a sandbox has `user` and `root`")
    return None if name is None else USERS[name]
