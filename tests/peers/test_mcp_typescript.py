"""Runs `mcp.test.mjs`, which has the official TypeScript clients."""

import os
import subprocess
from pathlib import Path


def test_the_typescript_clients(wentle, wentle_binary):
    env = os.environ | {"WENTLE_BINARY": wentle_binary, "WENTLE_URL": wentle.url, "WENTLE_KEY": wentle.key}
    subprocess.run(["node", Path(__file__).with_name("mcp.test.mjs")], env=env, check=True)
