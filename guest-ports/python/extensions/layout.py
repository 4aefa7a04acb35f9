"""Lays out packages as a sandbox sees them. Only what has changed is written again."""

import py_compile
import re
from collections.abc import Iterator
from email.parser import BytesHeaderParser
from importlib.util import cache_from_source
from pathlib import Path

from link import module_name

LIBRARY = Path("usr/lib/python3.13")
# Every environment sees these, after its own.
LINKED = LIBRARY / "linked-packages"
SUFFIX = ".cpython-313-wasm32-linux-musl.so"
WHEEL = b"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: cp313-cp313-linux_wasm32\n"

Files = Iterator[tuple[Path, bytes]]


def tree(source: Path, destination: Path, left_out: set[str]) -> Files:
    for entry in source.iterdir():
        # pip's launchers are for Windows.
        if entry.name in left_out or entry.suffix == ".exe":
            continue
        if entry.is_dir():
            yield from tree(entry, destination / entry.name, left_out)
        else:
            yield destination / entry.name, entry.read_bytes()


def linked_package(package: Path) -> Files:
    """What a recipe has put in `package`, as if pip had installed it."""
    metadata = dict(tree(package / "metadata", Path(), set()))
    fields = BytesHeaderParser().parsebytes(metadata[Path("METADATA")])
    name = re.sub(r"[-_.]+", "_", fields["Name"]).lower()
    info = Path(f"{name}-{fields['Version']}.dist-info")
    files = {info / path: contents for path, contents in metadata.items()} | {info / "WHEEL": WHEEL}
    for path, contents in tree(package, Path(), {"__pycache__"}):
        if path.suffix == ".so":
            files[path.with_name(path.name.partition(".")[0] + SUFFIX)] = module_name(path).encode()
        elif path.parts[0] != "metadata" and path.suffix not in (".a", ".c"):
            files[path] = contents
    record = "".join(f'"{path}",,\n' for path in sorted([*files, info / "RECORD"]))
    yield from ((LINKED / path, contents) for path, contents in files.items())
    yield LINKED / info / "RECORD", record.encode()
    licences = [contents for path, contents in sorted(metadata.items()) if path.parts[0] == "licenses"]
    yield Path("usr/share/doc", name, "copyright"), b"\n".join(licences)


def install(root: Path, wanted: dict[Path, bytes]) -> None:
    stale = {path for path in root.rglob("*") if path.is_file()}
    for name, contents in wanted.items():
        path = root / name
        bytecode = Path(cache_from_source(path))
        if path not in stale or path.read_bytes() != contents:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
            path.chmod(0o755 if path.parent.name in ("bin", "libexec") else 0o644)
            bytecode.unlink(missing_ok=True)
        # pytest compiles tests for itself.
        if path.suffix == ".py" and "tests" not in name.parts and not bytecode.exists():
            # The source cannot change, so an import need not look at it.
            mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
            py_compile.compile(str(path), dfile=f"/{name}", doraise=True, invalidation_mode=mode)
        stale -= {path, bytecode}
    for path in stale:
        path.unlink()
