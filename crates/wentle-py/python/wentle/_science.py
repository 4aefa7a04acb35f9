"""Finds the science build, which the extra `wentle[science]` installs."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def installed_build() -> Path | None:
    spec = find_spec("wentle_science")
    return Path(spec.origin).with_name("science.pack") if spec and spec.origin else None
