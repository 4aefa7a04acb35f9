"""The package as it is installed: its command, its types and its manual."""

import os
import pty
import re
import select
import signal
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
import wentle
from conftest import PATIENCE

HERE = Path(__file__).parent
MANUAL = HERE.parents[2] / "docs/python.md"
SCRIPT = [str(Path(sys.executable).with_name("wentle"))]
MODULE = [sys.executable, "-m", "wentle"]


def test_the_version_is_the_wheels():
    assert wentle.__version__ == metadata.version("wentle")


def test_the_science_extra_is_of_the_same_version():
    [requirement] = [it for it in metadata.requires("wentle") if "science" in it]
    assert requirement.partition(";")[0].strip() == f"wentle-science=={wentle.__version__}"


@pytest.mark.parametrize("call", ["Sandbox()", "Runtime().precompile()", "__main__.main()"])
def test_an_installed_science_build_is_found_with_no_flag(call, tmp_path):
    (tmp_path / "wentle_science").mkdir()
    (tmp_path / "wentle_science/__init__.py").touch()
    (tmp_path / "wentle_science/science.pack").write_bytes(b"wentlpk1")
    args = [sys.executable, "-c", f"import wentle.__main__; wentle.{call}", "-c", "true"]
    result = subprocess.run(args, capture_output=True, text=True, cwd=tmp_path, timeout=PATIENCE)
    assert "wentle_science/science.pack is damaged or cut short" in result.stderr


@pytest.mark.parametrize("command", [SCRIPT, MODULE])
def test_the_command_runs_a_pipeline(command, tmp_path):
    args = [*command, "-c", 'tr a-z A-Z | sed "s/$/ $1/"; exit 3', "name", b"\xff"]
    result = subprocess.run(args, input=b"hello\n", capture_output=True, cwd=tmp_path, timeout=PATIENCE)
    assert (result.returncode, result.stdout) == (3, b"HELLO \xff\n")


def test_ctrl_c_reaches_the_commands_script():
    args = [*MODULE, "-c", "trap 'echo caught; exit 9' INT; echo up; while :; do sleep 0.01; done"]
    with subprocess.Popen(
        args,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"up\n"
        process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == (b"caught\n", 9)


def test_the_command_is_an_interactive_shell():
    master, slave = pty.openpty()

    def expect(text):
        seen = b""
        while text not in seen:
            assert select.select([master], [], [], PATIENCE)[0], seen
            seen += os.read(master, 4096)

    with subprocess.Popen(MODULE, stdin=slave, stdout=slave, stderr=slave, start_new_session=True) as process:
        expect(b"$ ")
        os.write(master, b"echo $((6 * 7)) | rev; exit 5\r")
        expect(b"24\r\n")
        assert process.wait(PATIENCE) == 5
    os.close(master)
    os.close(slave)


def test_a_python_test_runs_from_an_empty_folder(python):
    program = """
        import os, wentle
        assert "site-packages" in wentle.__file__ and not os.listdir()
        with wentle.Sandbox() as sandbox:
            sandbox.files.write_text("test_sum.py", "def test_sum(): assert sum([1, 2]) == 3")
            print(sandbox.run("pytest -q", check=True).stdout)
    """
    assert "1 passed" in python(program)


@pytest.mark.parametrize("module", ["deepagents", "inspect_ai", "minisweagent", "pydantic_ai"])
def test_an_adapter_without_its_framework_names_its_extra(python, module):
    program = f"""
        import sys
        sys.modules["{module}"] = None
        try:
            import wentle.{module}
        except ImportError as error:
            print(error)
    """
    [name] = re.findall(r"pip install 'wentle\[(.*)]'", python(program))
    assert name in metadata.metadata("wentle").get_all("Provides-Extra")


def test_the_stub_matches_the_native_module(tmp_path):
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "wentle._wentle"], cwd=tmp_path, check=True)


def test_a_type_checker_tells_the_twins_apart(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", HERE / "typed_use.py"], cwd=tmp_path, check=True
    )


EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)

# The manual's agent has no model of its own, and no test may call a real one.
SCRIPTED_MODEL = """
import agents, agents.testing as testing
from agents.models.multi_provider import MultiProvider
agents.set_tracing_disabled(True)
steps = [testing.function_call("exec_command", {"cmd": "seq 3"}, call_id="1"), testing.assistant_message("6")]
model = testing.ScriptedModel([[step] for step in steps])
MultiProvider.get_model = lambda provider, name: model
"""


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manuals_examples_print_what_they_say(python, tmp_path, monkeypatch, example):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    (tmp_path / "project").mkdir()
    (tmp_path / "project/notes.txt").write_text("teh end\n")
    prelude = SCRIPTED_MODEL if "wentle.agents" in example else "import wentle; sandbox = wentle.Sandbox()\n"
    promised = re.findall(r"print\(.*\)  # (.*)", example)
    assert python(prelude + example).split() == " ".join(promised).split()
