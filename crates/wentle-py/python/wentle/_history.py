"""The git repositories in a sandbox's mounts: the work that leaves them, and those that are concealed."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from . import _wentle
from ._arguments import StrPath, decode_name
from ._changes import with_paths


@dataclass(frozen=True, kw_only=True)
class Bundle:
    """The work in one repository that the host's copy lacks. `bytes` gives the file, for `git fetch`."""

    path: PurePosixPath
    """The folder that holds `.git`, or a submodule's folder in `.git/modules`."""
    host_path: Path
    """The same on the host, where it may not exist yet."""
    refs: list[str]
    """Branches and tags by their full names, `refs/stashes/ID` and `refs/detached/ID`."""
    namespace: str
    """Where `fetch_command` puts them, in place of `refs`."""
    _native: _wentle.Bundle = field(repr=False, compare=False)

    def __bytes__(self) -> bytes:
        return self._native.data()

    def fetch_command(self, file: StrPath) -> str:
        """A shell command that takes it all into the host's repository, once it is saved as `file`.

        The command makes that repository if there is none, and changes no branch, tag, stash or file in it.
        """
        return self._native.fetch_command(os.fspath(file))


@dataclass(frozen=True, kw_only=True)
class BundleFailure:
    """A repository whose work could not be put in a bundle."""

    path: PurePosixPath
    host_path: Path
    reason: str


@dataclass(frozen=True, kw_only=True)
class Bundles:
    """What `Sandbox.bundles` found, in order of path."""

    bundles: list[Bundle]
    """One for each repository with new work."""
    failures: list[BundleFailure]
    """The repositories that may have some, and could not be read."""


@dataclass(frozen=True, kw_only=True)
class HiddenHistory:
    """A repository that is concealed, lest a hidden file be read there."""

    path: PurePosixPath
    """Its `.git`, or the bare repository."""
    host_path: Path
    hidden_file: PurePosixPath | None
    """A hidden file of which it holds a copy. `None` if it could not be read, and so might hold any."""
    explanation: str
    """All of that, in one line."""


def bundles(natives: list[_wentle.Bundle], failures: list[dict[str, Any]]) -> Bundles:
    return Bundles(
        bundles=[Bundle(_native=native, **with_paths(native.describe())) for native in natives],
        failures=[BundleFailure(**with_paths(failure)) for failure in failures],
    )


def hidden_history(native: dict[str, Any]) -> HiddenHistory:
    fields = with_paths(native)
    if fields["hidden_file"] is not None:
        fields["hidden_file"] = PurePosixPath(decode_name(fields["hidden_file"]))
    return HiddenHistory(**fields)
