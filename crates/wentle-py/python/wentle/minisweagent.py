"""An environment for mini-swe-agent. It needs the package's `mini-swe-agent` extra."""

from __future__ import annotations

from typing import Any

from . import LimitError, Sandbox
from ._adapters import extra, run_merged, shell_code, with_limit
from ._waiting import BlockingContext

with extra("mini-swe-agent"):
    from minisweagent.exceptions import Submitted

    from ._config import WentleConfig

__all__ = ["WentleEnvironment"]

# The first line of the output by which a model ends its run.
SUBMIT = "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"

# The seconds after which a command is killed, as in the agent's own environments.
DEFAULT_TIMEOUT = 30

# The names by which prompts ask for what `uname` prints.
UNAME = {"system": "-s", "node": "-n", "release": "-r", "version": "-v", "machine": "-m"}


class WentleEnvironment(BlockingContext):
    """Runs each of an agent's commands in a new shell of one sandbox. The keywords are `WentleConfig`'s."""

    def __init__(self, **settings: Any) -> None:
        self.config = WentleConfig.model_validate({"timeout": DEFAULT_TIMEOUT, **settings})
        self.sandbox = Sandbox(**self.config.keywords())
        """The sandbox itself, for its `patch` or a `snapshot`."""
        self._uname = {
            name: self.sandbox.run(["/usr/bin/uname", flag], check=True).stdout.strip()
            for name, flag in UNAME.items()
        }

    def execute(self, action: dict[str, Any], cwd: str = "", *, timeout: int | None = None) -> dict[str, Any]:
        """Runs `action["command"]`. Raises `Submitted` if that ends the run."""
        try:
            result = run_merged(
                self.sandbox, action.get("command", ""), cwd=cwd or None, timeout=timeout or None
            )
        except (OSError, ValueError, LimitError) as error:
            return {"output": "", "returncode": -1, "exception_info": f"The command cannot start: {error}"}
        first, _, submission = result.stdout.lstrip().partition("\n")
        if result.returncode == 0 and first.strip() == SUBMIT:
            details = {"exit_status": "Submitted", "submission": submission}
            raise Submitted({"role": "exit", "content": submission, "extra": details})
        code = -1 if result.status.limit == "timeout" else shell_code(result)
        return {"output": result.stdout, "returncode": code, "exception_info": with_limit("", result).strip()}

    def get_template_vars(self, **variables: Any) -> dict[str, Any]:
        """What prompts can use. None of the host's variables is among it."""
        return self.config.model_dump() | self._uname | variables

    def serialize(self) -> dict[str, Any]:
        """Its part of a trajectory."""
        name = f"{type(self).__module__}.{type(self).__name__}"
        return {
            "info": {"config": {"environment": self.config.model_dump(mode="json"), "environment_type": name}}
        }

    def close(self) -> None:
        """Kills its processes, and discards its files."""
        self.sandbox.close()
