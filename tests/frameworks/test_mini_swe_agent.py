"""The environment for mini-swe-agent, which ships no suite."""

import pytest
from minisweagent.environments import get_environment
from minisweagent.exceptions import Submitted
from minisweagent.models.test_models import DeterministicModel, make_output
from wentle.minisweagent import SUBMIT, WentleEnvironment


def test_the_manuals_example(check_example):
    commands = ["sed -i s/teh/the/ notes.txt", f"echo {SUBMIT}"]
    model = DeterministicModel(outputs=[make_output("", [{"command": it}], cost=0) for it in commands])
    check_example("mini-swe-agent.md", model)


def test_a_config_names_it_and_is_saved_with_the_trajectory(tmp_path, monkeypatch):
    monkeypatch.setenv("A_SECRET", "of the host's")
    (tmp_path / "file").write_text("text\n")
    name, mounts = (
        "wentle.minisweagent.WentleEnvironment",
        [{"host": str(tmp_path), "guest": "/data", "mode": "ro"}],
    )
    with get_environment({"environment_class": name, "mounts": mounts, "env": {"A": "1"}}) as environment:
        result = environment.execute({"command": "cat file; echo $A$A_SECRET >&2; exit 3"}, cwd="/data")
        assert result == {"output": "text\n1\n", "returncode": 3, "exception_info": ""}
        assert "A_SECRET" not in environment.get_template_vars()
        saved = environment.serialize()["info"]["config"]
        assert (saved["environment_type"], saved["environment"]["mounts"]) == (name, mounts)


def test_a_command_that_cannot_finish_or_start_is_a_result():
    with WentleEnvironment(timeout=0.5) as environment:
        result = environment.execute({"command": "echo so far; sleep 100"})
        assert (result["output"], result["returncode"]) == ("so far\n", -1)
        assert "time limit" in result["exception_info"]
        assert "/missing" in environment.execute({"command": "true"}, cwd="/missing")["exception_info"]


def test_only_a_command_that_succeeds_submits():
    with WentleEnvironment() as environment:
        assert environment.execute({"command": f"echo {SUBMIT}; false"})["returncode"] == 1
        with pytest.raises(Submitted) as submitted:
            environment.execute({"command": f"echo; echo {SUBMIT}; echo the patch"})
    assert submitted.value.messages[0]["extra"]["submission"] == "the patch\n"


def test_an_unknown_setting_is_refused():
    with pytest.raises(ValueError, match="image"):
        WentleEnvironment(image="python:3")
