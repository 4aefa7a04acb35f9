"""Readies extension modules to be linked into the interpreter.

Usage: link.py OUTPUT PACKAGE...

Each PACKAGE is a directory like `site-packages`, whose `.so` files are Wasm object files. OUTPUT gets a copy
of each in which only its entry and constructors are visible, as in a shared library, and the table that
loader.c searches. The format is that of
https://github.com/WebAssembly/tool-conventions/blob/main/Linking.md.
"""

import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

HEADER_SIZE = 8
CUSTOM_SECTION, LINKING = 0, b"\x07linking\x02"
CONSTRUCTORS, COMDATS, SYMBOLS = 6, 7, 8
DATA, SECTION, TAG = 1, 3, 4
WEAK, LOCAL, UNDEFINED, EXPORTED, EXPLICIT_NAME, NO_STRIP = 0x1, 0x2, 0x10, 0x20, 0x40, 0x80


def read_number(stream: BytesIO) -> int:
    [byte] = stream.read(1)
    return byte if byte < 0x80 else byte & 0x7F | read_number(stream) << 7


def number(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + number(value >> 7)


def sized(contents: bytes) -> bytes:
    return number(len(contents)) + contents


def items(section: bytes) -> Iterator[BytesIO]:
    """Yields the stream once for each item of a vector, which the caller then reads."""
    stream = BytesIO(section or b"\0")
    return (stream for _ in range(read_number(stream)))


def sections(contents: bytes) -> Iterator[tuple[int, bytes]]:
    stream = BytesIO(contents)
    while kind := stream.read(1):
        yield kind[0], stream.read(read_number(stream))


class Symbol(NamedTuple):
    kind: int
    flags: int
    # Data has a place instead: its segment, offset and size.
    position: int
    name: bytes
    place: list[int]

    def __bytes__(self) -> bytes:
        numbers = [self.kind, self.flags] + ([] if self.kind == DATA else [self.position])
        name = sized(self.name) if has_name(self.kind, self.flags) else b""
        return b"".join([*map(number, numbers), name, *map(number, self.place)])


def has_name(kind: int, flags: int) -> bool:
    return kind == DATA or (kind != SECTION and (not flags & UNDEFINED or bool(flags & EXPLICIT_NAME)))


def read_symbols(table: bytes) -> Iterator[Symbol]:
    for stream in items(table):
        kind, flags = read_number(stream), read_number(stream)
        position = 0 if kind == DATA else read_number(stream)
        name = stream.read(read_number(stream)) if has_name(kind, flags) else b""
        place = [read_number(stream) for _ in range(3 if kind == DATA and not flags & UNDEFINED else 0)]
        yield Symbol(kind, flags, position, name, place)


def hide(symbol: Symbol) -> Symbol:
    # All modules share what exceptions are thrown with.
    if symbol.flags & UNDEFINED or symbol.kind == TAG or symbol.name == b"__wasm_lpad_context":
        return symbol
    return symbol._replace(flags=symbol.flags & ~(WEAK | EXPORTED | NO_STRIP) | LOCAL)


def constructors(table: bytes) -> list[int]:
    """Their symbols' positions, in the order of their priorities."""
    entries = [(read_number(it), read_number(it)) for it in items(table)]
    return [symbol for _, symbol in sorted(entries, key=lambda entry: entry[0])]


def isolate(module: bytes, entry: bytes, prefix: str) -> tuple[bytes, list[str]]:
    """Returns the new object file, and the names that it now has for its constructors and then its entry."""
    output, names = [module[:HEADER_SIZE]], []
    for kind, contents in sections(module[HEADER_SIZE:]):
        if kind == CUSTOM_SECTION and contents.startswith(LINKING):
            parts = dict(sections(contents.removeprefix(LINKING)))
            symbols = [hide(it) for it in read_symbols(parts[SYMBOLS])]
            entry_position = [it.name for it in symbols].index(entry)
            for position in [*constructors(parts.pop(CONSTRUCTORS, b"")), entry_position]:
                names.append(f"{prefix}_{position}")
                symbols[position] = symbols[position]._replace(name=names[-1].encode(), flags=0)
            parts[SYMBOLS] = number(len(symbols)) + b"".join(map(bytes, symbols))
            parts.pop(COMDATS, None)
            contents = LINKING + b"".join(number(part) + sized(body) for part, body in parts.items())
        output.append(number(kind) + sized(contents))
    return b"".join(output), names


def initializer(name: str, functions: list[str]) -> str:
    """C that runs a module's constructors when it is first imported, since they may call Python."""
    *first, entry = functions
    calls = "".join(f"void {it}(void); {it}(); " for it in first)
    once = f"static int is_loaded; if (!is_loaded) {{ is_loaded = 1; {calls}}}"
    return f"static void *{name}(void) {{ {once} void *{entry}(void); return {entry}(); }}\n"


def module_name(file: Path) -> str:
    """The name by which a file is imported, given its path inside `site-packages`."""
    return ".".join([*file.parent.parts, file.name.partition(".")[0]])


def main(output: Path, *packages: Path) -> None:
    files = {module_name(it.relative_to(top)): it for top in packages for it in sorted(top.rglob("*.so"))}
    initializers, rows = "", ""
    for index, (name, file) in enumerate(files.items()):
        entry, symbol = f"PyInit_{name.rpartition('.')[2]}".encode(), f"extension_{index}"
        contents, functions = isolate(file.read_bytes(), entry, symbol)
        (output / f"{name}.o").write_bytes(contents)
        initializers += initializer(symbol, functions)
        rows += f'{{"{name}", {symbol}}},\n'
    table = f"const struct extension linked_extensions[] = {{\n{rows}{{}}}};\n"
    (output / "table.c").write_text(f'#include "loader.h"\n{initializers}{table}')


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
