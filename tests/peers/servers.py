"""Starts Wentle's server and the real open-terminal, each on a free loopback port."""

import os
import re
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

KEY = "a-key-for-tests"

# How long anything may take on a busy machine, in seconds. Nothing waits this long unless it fails.
PATIENCE = 120

ANNOUNCEMENT = re.compile(r"http://127\.0\.0\.1:([1-9]\d*)")


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    key: str = KEY

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def e2b_variables(self):
        """What points E2B's clients at it. The domain is there so that nothing can ever reach E2B's hosts."""
        urls = {"E2B_API_URL": self.url, "E2B_SANDBOX_URL": self.url}
        return urls | {"E2B_API_KEY": self.key, "E2B_DOMAIN": "localhost"}


def wentle(binary, *flags, env=None, port=0):
    """A context in which `wentle serve` runs, with further flags and variables."""
    return _running([binary, "serve", "--port", str(port), "--api-key", KEY, *flags], env or {})


def open_terminal(scratch, env=None):
    """A context in which open-terminal runs. Its home is `scratch/home`, and it writes only in `scratch`.

    It has no sandbox: it runs whatever it is sent, as you.
    """
    home = Path(scratch).resolve() / "home"
    home.mkdir()
    settings = {
        "HOME": str(home),
        "SHELL": "/bin/bash",
        "XDG_CONFIG_HOME": str(Path(scratch) / "config"),
        "OPEN_TERMINAL_LOG_DIR": str(Path(scratch) / "logs"),
        "OPEN_TERMINAL_ENABLE_NOTEBOOKS": "false",
    }
    flags = ["--host", "127.0.0.1", "--port", "0", "--api-key", KEY, "--cwd", str(home)]
    return _running([sys.executable, "-m", "open_terminal", "run", *flags], settings | (env or {}))


@contextmanager
def _running(command, env):
    is_setting = re.compile("OPEN_TERMINAL_.*|TERM").fullmatch
    inherited = {name: value for name, value in os.environ.items() if not is_setting(name)}
    process = subprocess.Popen(
        command,
        env=inherited | env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    port = Future()
    threading.Thread(target=_watch, args=(process, port), daemon=True).start()
    try:
        yield Server(process, port.result(PATIENCE))
    finally:
        process.terminate()
        try:
            process.wait(PATIENCE)
        finally:
            process.kill()


def _watch(process, port):
    """Learns the port from what the server prints, and then keeps its pipe from filling."""
    said = []
    with process.stdout as output:
        for line in output:
            said.append(line)
            if found := ANNOUNCEMENT.search(line):
                port.set_result(int(found[1]))
                break
        else:
            port.set_exception(RuntimeError("The server ended before it listened:\n" + "".join(said)))
        while output.buffer.read1():
            pass
