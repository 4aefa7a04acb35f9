"""Inspect's own checks for sandboxes, and an evaluation that has ours."""

import pytest
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.util import OutputLimitExceededError, SandboxEnvironmentSpec
from inspect_ai.util._sandbox.limits import override_max_exec_output_size
from inspect_ai.util._sandbox.self_check import *  # noqa: F403
from wentle import Mount
from wentle.inspect_ai import WentleConfig, WentleSandboxEnvironment

pytestmark = pytest.mark.anyio

NO_THIRD_USER = "a sandbox has no `adduser`, and the host can act only as `user` or `root`"
EXCEPTIONS = dict.fromkeys(
    ["test_exec_as_user", "test_read_file_as_user", "test_write_file_as_user"], NO_THIRD_USER
)


async def start(config=None):
    return (await WentleSandboxEnvironment.sample_init("task", config, {}))["default"]


@pytest.fixture
async def sandbox_env(request):
    if reason := EXCEPTIONS.get(request.node.originalname):
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError))
    environment = await start()
    yield environment
    await WentleSandboxEnvironment.sample_cleanup("task", None, {"default": environment}, False)


def test_the_manuals_example(check_example):
    def answer(messages, *_):
        if messages[-1].role == "tool":
            output = ModelOutput.from_content("mock", messages[-1].text)
        else:
            output = ModelOutput.for_tool_call("mock", "bash", {"command": "wc -l < data.txt"})
        # Without this, Inspect downloads a tokenizer.
        output.usage = ModelUsage()
        return output

    check_example("inspect-ai.md", get_model("mockllm/model", custom_outputs=answer))


async def test_each_user_has_their_own_permissions(sandbox_env):
    await sandbox_env.write_file("/root/answer", "42", user="root")
    assert (await sandbox_env.exec(["cat", "/root/answer"], user="0")).stdout == "42"
    assert "Permission denied" in (await sandbox_env.exec(["cat", "/root/answer"])).stderr
    with pytest.raises(PermissionError):
        await sandbox_env.read_file("/root/answer")


async def test_a_missing_program_is_a_result_and_too_much_output_is_an_error(sandbox_env):
    result = await sandbox_env.exec(["no-such-program"])
    assert (result.returncode, "no-such-program" in result.stderr) == (127, True)
    with override_max_exec_output_size(1024), pytest.raises(OutputLimitExceededError):
        await sandbox_env.exec(["yes"])


async def test_a_config_comes_from_a_file_and_survives_a_log(tmp_path):
    config = WentleConfig(mounts=[Mount(tmp_path, "/data")], env={"A": "1"})
    logged = SandboxEnvironmentSpec("wentle", config).model_dump_json()
    (tmp_path / "wentle.json").write_text("\ufeff" + config.model_dump_json() + "\r\n")
    for given in SandboxEnvironmentSpec.model_validate_json(logged).config, str(tmp_path / "wentle.json"):
        result = await (await start(given)).exec(["bash", "-c", "echo $A /data/*"])
        assert result.stdout == "1 /data/wentle.json\n"
    with pytest.raises(ValueError, match="not 'Dockerfile'"):
        await start("Dockerfile")
