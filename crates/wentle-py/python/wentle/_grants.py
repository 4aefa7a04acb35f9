"""What a sandbox can be given."""

from __future__ import annotations

import os
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from . import _wentle
from ._arguments import StrPath, strings
from ._runtime import Runtime


@dataclass(frozen=True)
class Mount:
    """Shows the host's folder `host` at the absolute path `guest`."""

    host: StrPath
    guest: StrPath = "/workspace"
    mode: Literal["ro", "rw", "cow"] = "ro"
    """Read-only, writable, or copy-on-write: the sandbox changes its own view, and the host's files stay."""


@dataclass(frozen=True)
class Network:
    """What a sandbox's programs may make HTTP requests to."""

    allow: Sequence[str]
    """Origins as `[SCHEME://]HOST[:PORT]`, where the host may be `*` or `*.DOMAIN`, and the port `*`."""
    secret_headers: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False, kw_only=True)
    """By origin, the headers that the host adds to each request. The sandbox never sees them."""

    def _describe(self) -> dict[str, object]:
        secrets = self.secret_headers.items()
        return {
            "allow": strings(self.allow),
            "secret_headers": [
                (origin, *header) for origin, headers in secrets for header in headers.items()
            ],
        }


class WasmProgram:
    """A wasip1 program, from a file or from bytes, that any number of sandboxes can have as a command."""

    def __init__(self, source: StrPath | bytes) -> None:
        self._name = "<bytes>" if isinstance(source, bytes) else ascii(os.fspath(source))
        self._wasm = source if isinstance(source, bytes) else Path(source).read_bytes()
        self._loaded: weakref.WeakKeyDictionary[Runtime, _wentle.WasmCommand] = weakref.WeakKeyDictionary()

    def _load(self, runtime: Runtime) -> _wentle.WasmCommand:
        if runtime not in self._loaded:
            self._loaded[runtime] = runtime._native.load_wasm(self._name, self._wasm)
        return self._loaded[runtime]

    def __repr__(self) -> str:
        return f"WasmProgram({self._name})"
