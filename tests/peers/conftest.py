"""Fixtures for the tests that hold Wentle against other people's programs. Run: `cargo xtask test-peers`."""

import os
from contextlib import ExitStack

import pytest
import servers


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
        yield lambda *flags, env=None: stack.enter_context(servers.wentle(wentle_binary, *flags, env=env))


@pytest.fixture(scope="session")
def open_terminal(tmp_path_factory):
    with servers.open_terminal(tmp_path_factory.mktemp("open-terminal")) as server:
        yield server
