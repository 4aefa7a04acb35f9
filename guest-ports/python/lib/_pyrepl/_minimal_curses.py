"""The terminal's capabilities, for the interactive prompt. CPython's file of this name asks ncurses."""

import os
import re

# Every terminal in use understands these. `%1` stands for the first argument, and `%+1` for one more.
_CAPABILITIES = {
    "bel": b"\a",
    "civis": b"\x1b[?25l",
    "clear": b"\x1b[H\x1b[2J",
    "cnorm": b"\x1b[?25h",
    "cub": b"\x1b[%1D",
    "cub1": b"\b",
    "cud": b"\x1b[%1B",
    "cud1": b"\n",
    "cuf": b"\x1b[%1C",
    "cuf1": b"\x1b[C",
    "cup": b"\x1b[%+1;%+2H",
    "cuu": b"\x1b[%1A",
    "cuu1": b"\x1b[A",
    "dch": b"\x1b[%1P",
    "dch1": b"\x1b[P",
    "el": b"\x1b[K",
    "hpa": b"\x1b[%+1G",
    "ich": b"\x1b[%1@",
    "ind": b"\n",
    "ri": b"\x1bM",
    # The keypad is left in its normal mode, as the shell has it.
    "kcub1": b"\x1b[D",
    "kcud1": b"\x1b[B",
    "kcuf1": b"\x1b[C",
    "kcuu1": b"\x1b[A",
    "kdch1": b"\x1b[3~",
    "kend": b"\x1b[F",
    "kf1": b"\x1bOP",
    "kf2": b"\x1bOQ",
    "kf3": b"\x1bOR",
    "khome": b"\x1b[H",
    "kich1": b"\x1b[2~",
    "knp": b"\x1b[6~",
    "kpp": b"\x1b[5~",
}

_is_dumb = False


class error(Exception):
    """What ncurses would raise."""


def setupterm(name: str | None, fd: int) -> None:
    global _is_dumb
    _is_dumb = (name or os.environ.get("TERM")) == "dumb"


def tigetstr(capability: str) -> bytes | None:
    return None if _is_dumb else _CAPABILITIES.get(capability)


def tparm(template: bytes, *arguments: int) -> bytes:
    return re.sub(rb"%(\+?)(\d)", lambda it: b"%d" % (arguments[int(it[2]) - 1] + len(it[1])), template)
