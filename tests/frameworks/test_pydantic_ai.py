"""PydanticAI's own suite for workspaces, and an agent that has ours."""

import pytest
from pydantic_ai import Agent, RunContext
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.workspaces import WorkspaceRef, WorkspaceUnavailableError, conformance
from wentle.pydantic_ai import WentleWorkspace


@pytest.fixture
def workspaces():
    with WentleWorkspace() as workspaces:
        yield workspaces


class TestConformance(conformance.WorkspaceBackendSuite):
    @pytest.fixture
    def backend(self, workspaces):
        return workspaces.backend()

    @pytest.fixture
    def fresh_backend(self, workspaces):
        return workspaces.backend

    @pytest.fixture
    def attach_backend(self, workspaces):
        return workspaces.backend

    @pytest.fixture
    def destroy_environment(self, workspaces):
        async def destroy(backend):
            workspaces.destroy(backend.ref)

        return destroy


def model_that_runs(script):
    """It calls the tool `bash` once, and answers with the result."""

    def answer(messages, info):
        last = messages[-1].parts[-1]
        if isinstance(last, ToolReturnPart):
            return ModelResponse(parts=[TextPart(last.content)])
        return ModelResponse(parts=[ToolCallPart("bash", {"script": script})])

    return FunctionModel(answer)


def test_the_manuals_example(check_example):
    check_example("pydantic-ai.md", model_that_runs("seq 3 | paste -sd+ | bc"))


def test_a_conversation_keeps_its_sandbox_and_another_gets_a_new_one(workspaces):
    agent = Agent(model_that_runs("echo x >> log; wc -l < log"), capabilities=[workspaces])

    @agent.tool
    async def bash(ctx: RunContext, script: str) -> str:
        return (await ctx.workspace.run(script, shell=True)).stdout

    first = agent.run_sync("Go.")
    second = agent.run_sync("Again.", message_history=first.all_messages())
    assert [first.output, second.output, agent.run_sync("Go.").output] == ["1\n", "2\n", "1\n"]


@pytest.mark.anyio
async def test_a_ref_from_elsewhere_gets_no_sandbox(workspaces):
    with pytest.raises(WorkspaceUnavailableError, match="made elsewhere"):
        await workspaces.backend(WorkspaceRef(provider="wentle", id="unknown")).exists("/")


@pytest.mark.anyio
async def test_a_limit_is_named():
    with WentleWorkspace(disk=1 << 20) as workspaces:
        result = await workspaces.backend().run("head -c 2M /dev/zero > big", shell=True)
    assert result.stderr.endswith("wentle: the command reached the disk limit\n")


def test_a_bad_keyword_is_refused_at_once():
    with pytest.raises(TypeError, match="memroy"):
        WentleWorkspace(memroy=1)
