"""Judges, without running any of it, whether a wheel for Linux is of use without its compiled parts.

A module is lost if it is compiled and has no source beside it, or if it imports a lost module with no plan
for failure. A package with a fallback loses a module or two. One that is built on native code loses most.
"""

import ast
import re
from collections.abc import Iterator
from zipfile import ZipFile

_EXTENSION = re.compile(r"([\w/]+)\.(?:cpython-[^.]+|abi3)\.so")
_SOURCE = re.compile(r"([\w/]+)\.py")
# These say nothing about whether the package works.
_TESTS = re.compile(r"(^|/)tests?/")


def needs_native_code(path: str) -> bool:
    with ZipFile(path) as wheel:
        files = [name for name in wheel.namelist() if not _TESTS.search(name)]
        extensions = {it[1].replace("/", ".") for it in map(_EXTENSION.fullmatch, files) if it}
        if not extensions:
            # Then any native code is a program, or a library for ctypes.
            return any(_is_native(wheel, name) for name in files if not name.endswith(".py"))
        sources = {it[1].replace("/", "."): wheel.read(it[0]) for it in map(_SOURCE.fullmatch, files) if it}
    # mypyc keeps the source of all that it compiles, and adds helpers that only compiled modules load.
    lost = {name for name in extensions - sources.keys() if not name.endswith("__mypyc")}
    return any("." not in name for name in lost) or _loses_most(lost, sources)


def _is_native(wheel: ZipFile, name: str) -> bool:
    with wheel.open(name) as file:
        return file.read(4) == b"\x7fELF"


def _loses_most(lost: set[str], sources: dict[str, bytes]) -> bool:
    total, left, imports = len(lost) + len(sources), dict(sources), {}
    while lost and len(left) * 2 >= total:
        # Parsing is slow, and few files so much as mention a lost module.
        words = {name.rpartition(".")[2].encode() for name in lost}
        newly_lost = set()
        for name, source in list(left.items()):
            if name not in imports and any(word in source for word in words):
                imports[name] = set(_needed(_parse(source), package=name.split(".")[:-1]))
            if not lost.isdisjoint(imports.get(name, ())) or any(name.startswith(f"{it}.") for it in lost):
                newly_lost.add(name.removesuffix(".__init__"))
                del left[name]
        lost = newly_lost
    return len(left) * 2 < total


def _parse(source: bytes) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError):
        return []


def _needed(statements: list[ast.stmt], package: list[str]) -> Iterator[str]:
    """Yield the names that these statements import come what may, of which some are not modules."""
    for statement in statements:
        match statement:
            case ast.Import(names):
                yield from (it.name for it in names)
            case ast.ImportFrom(module, names, level):
                base = package[: len(package) + 1 - level] if level else []
                parent = ".".join([*base, module] if module else base)
                yield from (parent, *(f"{parent}.{it.name}" for it in names))
            case ast.Try(body, handlers) if all(isinstance(it.body[-1], ast.Raise) for it in handlers):
                yield from _needed(body, package)
