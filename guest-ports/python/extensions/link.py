"""Readies extension modules to be linked into the interpreter.

Usage: link.py OUTPUT PACKAGE...

Each PACKAGE is a directory like `site-packages`, whose `.so` files are Wasm object files. OUTPUT gets a copy
of each in which only the entry point is visible, as in a shared library, and the table that loader.c
searches. The format is that of https://github.com/WebAssembly/tool-conventions/blob/main/Linking.md.
"""

import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

HEADER_SIZE = 8
CUSTOM_SECTION, LINKING = 0, b"\x07linking\x02"
COMDATS, SYMBOLS = 7, 8
DATA, SECTION, TAG = 1, 3, 4
WEAK, LOCAL, UNDEFINED, EXPORTED, EXPLICIT_NAME, NO_STRIP = 0x1, 0x2, 0x10, 0x20, 0x40, 0x80


def read_number(stream: BytesIO) -> int:
    [byte] = stream.read(1)
    return byte if byte < 0x80 else byte & 0x7F | read_number(stream) << 7


def number(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + number(value >> 7)


def sized(contents: bytes) -> bytes:
    return number(len(contents)) + contents


def sections(contents: bytes) -> Iterator[tuple[int, bytes]]:
    stream = BytesIO(contents)
    while kind := stream.read(1):
        yield kind[0], stream.read(read_number(stream))


def hide_symbols(table: bytes, entry: bytes, new_name: bytes) -> Iterator[bytes]:
    stream = BytesIO(table)
    count = read_number(stream)
    yield number(count)
    for _ in range(count):
        kind, flags = read_number(stream), read_number(stream)
        is_defined = not flags & UNDEFINED
        index = b"" if kind == DATA else number(read_number(stream))
        has_name = kind == DATA or (kind != SECTION and (is_defined or flags & EXPLICIT_NAME))
        name = stream.read(read_number(stream)) if has_name else b""
        place = [number(read_number(stream)) for _ in range(3 if kind == DATA and is_defined else 0)]
        if name == entry:
            name, flags = new_name, flags & ~EXPORTED
        # An exception is caught by its tag, so all modules share those.
        elif is_defined and kind != TAG:
            flags = flags & ~(WEAK | EXPORTED | NO_STRIP) | LOCAL
        yield b"".join([number(kind), number(flags), index, sized(name) if has_name else b"", *place])


def isolate(module: bytes, entry: bytes, new_name: bytes) -> Iterator[bytes]:
    yield module[:HEADER_SIZE]
    for kind, contents in sections(module[HEADER_SIZE:]):
        if kind == CUSTOM_SECTION and contents.startswith(LINKING):
            parts = dict(sections(contents.removeprefix(LINKING)))
            parts[SYMBOLS] = b"".join(hide_symbols(parts[SYMBOLS], entry, new_name))
            parts.pop(COMDATS, None)
            contents = LINKING + b"".join(number(part) + sized(body) for part, body in parts.items())
        yield number(kind) + sized(contents)


def module_name(file: Path) -> str:
    """The name by which a file is imported, given its path inside `site-packages`."""
    return ".".join([*file.parent.parts, file.name.partition(".")[0]])


def main(output: Path, *packages: Path) -> None:
    files = {module_name(it.relative_to(top)): it for top in packages for it in sorted(top.rglob("*.so"))}
    symbols = {name: f"extension_{index}" for index, name in enumerate(files)}
    for name, file in files.items():
        entry = f"PyInit_{name.rpartition('.')[2]}".encode()
        (output / f"{name}.o").write_bytes(
            b"".join(isolate(file.read_bytes(), entry, symbols[name].encode()))
        )
    declarations = "".join(f"void *{symbol}(void);\n" for symbol in symbols.values())
    rows = "".join(f'{{"{name}", {symbol}}},\n' for name, symbol in symbols.items())
    table = (
        f'#include "loader.h"\n{declarations}const struct extension linked_extensions[] = {{\n{rows}{{}}}};\n'
    )
    (output / "table.c").write_text(table)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
