"""Fixtures for the tests of the adapters for agent frameworks. Run: `cargo xtask test-python`."""

import os
import re
import tempfile
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"

# The frameworks read these as they are imported.
_scratch = tempfile.TemporaryDirectory()
os.environ |= {
    "INSPECT_DISPLAY": "none",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "MSWEA_GLOBAL_CONFIG_DIR": _scratch.name,
    "MSWEA_SILENT_STARTUP": "1",
    "XDG_DATA_HOME": _scratch.name,
}


def pytest_unconfigure():
    _scratch.cleanup()


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture
def check_example(tmp_path, monkeypatch, capsys):
    """Runs a page's example with a scripted `model`, and checks that it prints what its comments say."""

    def check(page, model):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "project").mkdir()
        (tmp_path / "project/notes.txt").write_text("teh end\n")
        [example] = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
        exec(compile(example, page, "exec"), {"__name__": "example", "model": model})
        promised = re.findall(r"print\(.*\)  # (.*)", example)
        assert promised
        assert capsys.readouterr().out.split() == " ".join(promised).split()
        assert (tmp_path / "project/notes.txt").read_text() == "teh end\n"

    return check
