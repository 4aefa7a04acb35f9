"""Prints the licences of the crates that `cargo metadata`, on standard input, lists."""

import json
import sys
from pathlib import Path

users: dict[str, list[str]] = {}
for crate in json.load(sys.stdin)["packages"]:
    name = f"{crate['name']} {crate['version']}"
    print(f"{name}: {crate['license']}")
    for file in sorted(Path(crate["manifest_path"]).parent.glob("LICEN*")):
        if file.is_file():
            users.setdefault(file.read_text().strip(), []).append(name)
for text, names in users.items():
    print(f"\n== {', '.join(names)} ==\n\n{text}")
