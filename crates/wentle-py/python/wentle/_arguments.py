"""Arguments as the native half takes them. Text is UTF-8, whatever the host's locale is."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = str | bytes | bytearray | memoryview


def encode(data: Data) -> bytes:
    if isinstance(data, str):
        return data.encode("utf-8", "surrogateescape")
    if isinstance(data, bytes | bytearray | memoryview):
        return bytes(data)
    raise TypeError(f"expected str or bytes, not {type(data).__name__}")


def encode_name(name: StrPath) -> bytes:
    """A path, an argument or a variable's value."""
    return encode(os.fspath(name))


def encode_env(env: Mapping[str, StrPath] | None) -> list[tuple[bytes, bytes]]:
    return [(encode(name), encode_name(value)) for name, value in (env or {}).items()]


def check_count(name: str, value: int, bits: int = 64) -> int:
    if not isinstance(value, int) or not 0 <= value < 1 << bits:
        raise ValueError(f"{name} must be a whole number from 0 to {(1 << bits) - 1}, not {value!r}")
    return value


def check_seconds(name: str, value: float | None) -> float:
    """`None` means no limit."""
    if not isinstance(value, int | float | None):
        raise TypeError(f"{name} must be a number of seconds, not {value!r}")
    return math.inf if value is None else value


def strings(values: Iterable[str]) -> list[str]:
    """A string alone counts as one, not as its characters."""
    return [values] if isinstance(values, str) else list(values)


def decode_name(name: bytes) -> str:
    """As `os.fsdecode` does, this gives a string that encodes to the same bytes again."""
    return name.decode("utf-8", "surrogateescape")


def decode_output(output: bytes) -> str:
    """This gives a string that is safe to print or to put in JSON."""
    return output.decode("utf-8", "replace")
