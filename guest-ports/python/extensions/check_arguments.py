"""Fails if the function of an extension's method or property takes the wrong number of arguments.

Native code gets away with that, but Wasm traps at the call. The arguments are the object files to look in.
"""

import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from link import CUSTOM_SECTION, HEADER_SIZE, LINKING, SYMBOLS, items, read_number, read_symbols, sections

TYPES, IMPORTS, FUNCTIONS, DATA = 1, 2, 3, 11
# The kinds of relocation that data has: a pointer to a function, and one to other data.
TO_FUNCTION, TO_DATA = 2, 5
# The count of arguments for each convention in `PyMethodDef.ml_flags`, and the flags that do not change it.
CONVENTIONS = {0x01: 2, 0x03: 3, 0x04: 2, 0x08: 2, 0x80: 3, 0x82: 4, 0x282: 5}
BINDINGS = 0x70
GETTER, SETTER = 2, 3
# Of a `PyMethodDef` and a `PyGetSetDef`.
METHOD_SIZE, PROPERTY_SIZE = 16, 20


def read_bytes(stream: BytesIO) -> bytes:
    return stream.read(read_number(stream))


def argument_counts(parts: dict[int, bytes]) -> Iterator[int]:
    """For each function, by its index."""
    types = [(it.read(1), read_bytes(it), read_bytes(it))[1] for it in items(parts[TYPES])]
    for stream in items(parts[IMPORTS]):
        _, _, [kind] = read_bytes(stream), read_bytes(stream), stream.read(1)
        # A function has one number, and a table three. A memory, a global and a tag have two.
        numbers = [read_number(stream) for _ in range({0: 1, 1: 3}.get(kind, 2))]
        if kind == 0:
            yield len(types[numbers[0]])
    yield from (len(types[read_number(it)]) for it in items(parts[FUNCTIONS]))


def segment_starts(data: bytes) -> Iterator[int]:
    for stream in items(data):
        # Its flags, and an expression for its address.
        stream.read(2), read_number(stream), stream.read(1)
        size = len(read_bytes(stream))
        yield stream.tell() - size


def pointers(relocations: bytes) -> Iterator[tuple[int, int, int]]:
    """The kind of each pointer in the data, its offset and its symbol."""
    stream = BytesIO(relocations)
    read_number(stream)
    for entry in items(stream.read()):
        kind = read_number(entry)
        yield kind, read_number(entry), read_number(entry)
        if kind == TO_DATA:
            read_number(entry)


def calls(data: bytes, start: int, size: int, to_data: set[int]) -> Iterator[tuple[int, int]]:
    """If this is an array of definitions, where each of its functions is, and how many arguments it gets."""
    for length in (METHOD_SIZE, PROPERTY_SIZE):
        # Each definition starts with a name, and an empty one ends them.
        *records, last = range(start, start + max(size, 1), length)
        if size % length or last in to_data or not to_data.issuperset(records):
            continue
        for record in records:
            flags = int.from_bytes(data[record + 8 : record + 12], "little") & ~BINDINGS
            if length == PROPERTY_SIZE:
                yield from ((record + 4, GETTER), (record + 8, SETTER))
            elif flags in CONVENTIONS:
                yield record + 4, CONVENTIONS[flags]


def mismatches(module: bytes) -> Iterator[str]:
    found = list(sections(module[HEADER_SIZE:]))

    def custom(start: bytes) -> bytes:
        named = (body for kind, body in found if kind == CUSTOM_SECTION and body.startswith(start))
        return next(named).removeprefix(start)

    parts, relocations = dict(found), list(pointers(custom(b"\x0areloc.DATA")))
    symbols = list(read_symbols(dict(sections(custom(LINKING)))[SYMBOLS]))
    counts, starts = list(argument_counts(parts)), list(segment_starts(parts[DATA]))
    functions = {offset: symbols[symbol] for kind, offset, symbol in relocations if kind == TO_FUNCTION}
    to_data = {offset for kind, offset, _ in relocations if kind == TO_DATA}
    for segment, offset, size in (it.place for it in symbols if it.place):
        for place, given in calls(parts[DATA], starts[segment] + offset, size, to_data):
            if (function := functions.get(place)) and (taken := counts[function.position]) != given:
                yield f"{function.name.decode()} is given {given} arguments, but takes {taken}"


if __name__ == "__main__":
    problems = [f"{file}: {it}" for file in sys.argv[1:] for it in mismatches(Path(file).read_bytes())]
    sys.exit("\n".join(problems) or None)
