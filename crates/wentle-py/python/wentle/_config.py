"""A sandbox's grants as plain data, for frameworks that read them from files and write them to logs."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, PositiveFloat, PositiveInt

from ._grants import Mount, Network


class WentleConfig(BaseModel, frozen=True, extra="forbid"):
    """The keywords of `wentle.Sandbox` that can be written as JSON, with `allow_net` for the network."""

    mounts: tuple[Mount, ...] = ()
    hide: tuple[str, ...] = ()
    allow_net: tuple[str, ...] = ()
    cwd: str = "/workspace"
    env: dict[str, str] = {}
    user: Literal["user", "root"] = "user"
    allow_sudo: bool = False
    restore: Path | None = None
    timeout: PositiveFloat | None = None
    cpu_time: PositiveFloat | None = None
    memory: PositiveInt | None = None
    disk: PositiveInt | None = None
    max_processes: PositiveInt | None = None

    def keywords(self) -> dict[str, Any]:
        """The same, for `wentle.Sandbox`."""
        given = {name: value for name, value in self if value is not None}
        given["network"] = Network(given.pop("allow_net"))
        return given

    def __hash__(self) -> int:
        return hash(self.model_dump_json(exclude={"env"}))
