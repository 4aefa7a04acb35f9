"""Fixtures for the tests that hold Wentle against other people's programs. Run: `cargo xtask test-peers`."""

import os
import shutil
import uuid
from contextlib import ExitStack, closing

import pytest
import servers

pytest.register_assert_rewrite("pair", "tab")

from pair import Pair  # noqa: E402
from tab import agent, browser, tab, user, visit  # noqa: E402, F401


@pytest.fixture(scope="session")
def wentle_binary():
    if "WENTLE_BINARY" not in os.environ:
        pytest.exit("Set WENTLE_BINARY to the path of wentle, or run `cargo xtask test-peers`.")
    return os.path.abspath(os.environ["WENTLE_BINARY"])


@pytest.fixture(scope="session")
def wentle(wentle_binary):
    """A `wentle serve` that all tests share. Send an `X-User-Id` of your own to be alone in it."""
    with servers.wentle(wentle_binary) as server:
        yield server


@pytest.fixture
def start_wentle(wentle_binary):
    """Starts a `wentle serve` for one test: `start_wentle("--mount", ..., env={...})`."""
    with ExitStack() as stack:
        yield lambda *flags, **options: stack.enter_context(servers.wentle(wentle_binary, *flags, **options))


@pytest.fixture
def use_for_e2b(monkeypatch):
    """Points E2B's clients at a server for one test, and returns the server."""

    def use(server):
        for name, value in server.e2b_variables.items():
            monkeypatch.setenv(name, value)
        return server

    return use


@pytest.fixture(scope="session")
def open_terminal_scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("open-terminal")


@pytest.fixture(scope="session")
def open_terminal(open_terminal_scratch):
    with servers.open_terminal(open_terminal_scratch) as server:
        yield server


@pytest.fixture
def pair(wentle, open_terminal, open_terminal_scratch):
    """Clients of both servers, as a new user with an empty home."""
    with closing(Pair(wentle, open_terminal, uuid.uuid4().hex)) as pair:
        yield pair
    # All of open-terminal's users share one home.
    for entry in os.scandir(open_terminal_scratch / "home"):
        shutil.rmtree(entry) if entry.is_dir(follow_symlinks=False) else os.unlink(entry)


@pytest.fixture
def start_pair(start_wentle, tmp_path):
    """Starts both servers for one test, with these `OPEN_TERMINAL_` settings."""
    with ExitStack() as stack:

        def start(**settings):
            env = {f"OPEN_TERMINAL_{name}": value for name, value in settings.items()}
            both = start_wentle(env=env), stack.enter_context(servers.open_terminal(tmp_path, env))
            return stack.enter_context(closing(Pair(*both, "someone")))

        yield start
