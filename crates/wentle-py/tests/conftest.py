"""Fixtures for the package's tests."""

import asyncio
import faulthandler
import inspect
import subprocess
import sys
import textwrap

import pytest
import wentle

# Long enough for a loaded machine. Nothing waits this long unless it is broken.
PATIENCE = 120


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Runs each `async def` test on a loop of its own."""
    if inspect.iscoroutinefunction(pyfuncitem.obj):
        names = inspect.signature(pyfuncitem.obj).parameters
        asyncio.run(pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names}))
        return True
    return None


@pytest.fixture(autouse=True)
def watchdog():
    """Turns a hang into a failure that shows every thread."""
    faulthandler.dump_traceback_later(5 * PATIENCE, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture
def sandbox():
    with wentle.Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def async_sandbox():
    sandbox = wentle.AsyncSandbox()
    yield sandbox
    sandbox.close()


@pytest.fixture
def python(tmp_path):
    """Runs a program in a new interpreter, which must succeed without complaint, and gives its output."""

    def run(program, *args):
        command = [sys.executable, "-Wignore::DeprecationWarning", "-c", textwrap.dedent(program), *args]
        result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, cwd=tmp_path)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    return run
