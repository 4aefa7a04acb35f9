"""Makes the wheel `wentle-science` beside the science build, given that file and Wentle's version."""

import sys
from base64 import urlsafe_b64encode
from hashlib import sha256
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile


def record_line(name: str, contents: bytes) -> str:
    return (
        f"{name},sha256={urlsafe_b64encode(sha256(contents).digest()).decode().rstrip('=')},{len(contents)}\n"
    )


def main(pack: Path, version: str) -> None:
    name = f"wentle_science-{version}"
    summary = "numpy, pandas, matplotlib and Pillow for Wentle's sandboxes"
    metadata = f"Metadata-Version: 2.1\nName: wentle-science\nVersion: {version}\nSummary: {summary}\n"
    files = {
        "wentle_science/__init__.py": b"",
        "wentle_science/science.pack": pack.read_bytes(),
        f"{name}.dist-info/METADATA": metadata.encode(),
        f"{name}.dist-info/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = f"{name}.dist-info/RECORD"
    files[record] = ("".join(record_line(*file) for file in files.items()) + f"{record},,\n").encode()
    path = pack.with_name(f"{name}-py3-none-any.whl")
    with ZipFile(path, "w", ZIP_DEFLATED) as wheel:
        for file in files.items():
            wheel.writestr(*file)
    print(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
