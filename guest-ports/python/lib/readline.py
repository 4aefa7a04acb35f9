"""Line editing, history and completion for `input`, done by the editor of Python's own prompt.

Many programs import this and never read from a terminal, so the editor is loaded when it is first needed.
Its keys are fixed, and Tab always completes.
"""

from __future__ import annotations

import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Path = str | os.PathLike[str]
    Completer = Callable[[str, int], str | None]

backend = "pyrepl"

_plain_input = builtins.input
_reader: Any = None
_history: list[str] = []
_history_length = -1
_adds_history = True
_completer: Completer | None = None
_delimiters = " \t\n`~!@#$%^&*()-=+[{]}\\|;:'\",<>/?"
_startup_hook: Callable[[], object] | None = None


def _is_on_terminal() -> bool:
    return sys.stdin is sys.__stdin__ and sys.stdout is sys.__stdout__ and os.isatty(0) and os.isatty(1)


def _new_reader() -> Any:
    # These import rlcompleter, which installs itself.
    completer = _completer
    from _pyrepl.readline import ReadlineAlikeReader, ReadlineConfig
    from _pyrepl.unix_console import UnixConsole

    set_completer(completer)
    reader = ReadlineAlikeReader(console=UnixConsole(0, 1, encoding="utf-8"), config=ReadlineConfig())
    reader.can_colorize = False
    return reader


def _input(prompt: object = "", /) -> str:
    global _reader
    if not _is_on_terminal() or os.environ.get("TERM") == "dumb":
        return _plain_input(prompt)
    sys.stdout.flush()
    sys.audit("builtins.input", prompt)
    # It holds what has been typed ahead, so it is kept.
    _reader = _reader or _new_reader()
    _reader.config.readline_completer = _completer
    _reader.config.completer_delims = frozenset(_delimiters)
    _reader.history = _history.copy()
    _reader.ps1 = str(prompt).replace("\001", "").replace("\002", "")
    line: str = _reader.readline(startup_hook=_startup_hook)
    if _adds_history and line and _history[-1:] != [line]:
        _history.append(line)
    return line


if _is_on_terminal():
    builtins.input = _input


def parse_and_bind(line: str, /) -> None:
    """Accept a line of settings. None of them changes the keys."""


def read_init_file(path: Path | None = None, /) -> None:
    """Fail if the file cannot be read. None of its settings changes the keys."""
    open(path or os.path.expanduser("~/.inputrc")).close()


def get_line_buffer() -> str:
    return "".join(_reader.buffer) if _reader else ""


def insert_text(text: str, /) -> None:
    if _reader:
        _reader.insert(text)


def redisplay() -> None:
    if _reader:
        _reader.dirty = True


def set_startup_hook(hook: Callable[[], object] | None = None, /) -> None:
    global _startup_hook
    _startup_hook = hook


set_pre_input_hook = set_startup_hook


def set_completer(completer: Completer | None = None, /) -> None:
    global _completer
    _completer = completer


def get_completer() -> Completer | None:
    return _completer


def set_completer_delims(delimiters: str, /) -> None:
    global _delimiters
    _delimiters = delimiters


def get_completer_delims() -> str:
    return _delimiters


def get_endidx() -> int:
    return int(_reader.pos) if _reader else 0


def get_begidx() -> int:
    before = get_line_buffer()[: get_endidx()]
    return max(map(before.rfind, _delimiters), default=-1) + 1


def add_history(line: str, /) -> None:
    _history.append(line)


def clear_history() -> None:
    _history.clear()


def set_auto_history(enabled: bool, /) -> None:
    global _adds_history
    _adds_history = enabled


def get_current_history_length() -> int:
    return len(_history)


def get_history_item(number: int, /) -> str | None:
    return _history[number - 1] if 1 <= number <= len(_history) else None


def remove_history_item(index: int, /) -> None:
    del _history[_checked(index)]


def replace_history_item(index: int, line: str, /) -> None:
    _history[_checked(index)] = line


def _checked(index: int) -> int:
    if not 0 <= index < len(_history):
        raise ValueError(f"No history item at position {index}")
    return index


def get_history_length() -> int:
    return _history_length


def set_history_length(length: int, /) -> None:
    global _history_length
    _history_length = length


def _history_file(path: Path | None) -> Path:
    return path or os.path.expanduser("~/.history")


def _load(path: Path | None) -> list[str]:
    with open(_history_file(path), encoding="utf-8", errors="surrogateescape") as file:
        return [line.removesuffix("\n") for line in file]


def _save(path: Path | None, lines: list[str]) -> None:
    first = 0 if _history_length < 0 else max(len(lines) - _history_length, 0)
    with open(_history_file(path), "w", encoding="utf-8", errors="surrogateescape") as file:
        file.writelines(f"{line}\n" for line in lines[first:])


def read_history_file(path: Path | None = None, /) -> None:
    _history.extend(_load(path))


def write_history_file(path: Path | None = None, /) -> None:
    _save(path, _history)


def append_history_file(count: int, path: Path | None = None, /) -> None:
    if count < 0:
        raise ValueError("nelements must be positive")
    _save(path, _load(path) + _history[max(len(_history) - count, 0) :])
