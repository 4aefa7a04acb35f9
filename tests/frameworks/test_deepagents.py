"""LangChain's suite for deepagents' sandboxes, and an agent that has ours."""

import pytest
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_tests import integration_tests
from wentle.deepagents import WentleSandbox

pytestmark = pytest.mark.anyio

# Here the suite contradicts deepagents' own protocol, which its `BaseSandbox` implements for us.
RELATIVE_PATHS = "it expects relative paths, and deepagents needs absolute ones to apply its deny rules"
EXCEPTIONS = {
    "test_glob": RELATIVE_PATHS,
    "test_glob_basic_pattern": RELATIVE_PATHS,
    "test_glob_hidden_files_explicitly": RELATIVE_PATHS,
    "test_glob_with_character_class": RELATIVE_PATHS,
    "test_glob_with_question_mark": RELATIVE_PATHS,
    "test_glob_with_directories": "it expects directories, and deepagents' glob matches only files",
    "test_write_existing_file_fails": "it expects an error, and deepagents' write replaces the file",
}


@pytest.fixture(autouse=True)
def exceptions(request):
    if reason := EXCEPTIONS.get(request.node.originalname):
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError))


class TestConformance(integration_tests.SandboxIntegrationTests):
    @pytest.fixture(scope="class")
    @classmethod
    def sandbox(cls):
        with WentleSandbox() as sandbox:
            yield sandbox


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def test_the_manuals_example(check_example):
    call = {"name": "execute", "args": {"command": "sed -i s/teh/the/ notes.txt"}, "id": "1"}
    check_example("deepagents.md", ScriptedModel(messages=iter([AIMessage("", tool_calls=[call]), "Done."])))


def test_a_timeout_keeps_the_output_and_says_why():
    with WentleSandbox(timeout=0.5) as sandbox:
        result = sandbox.execute("echo out; printf err >&2; sleep 100")
    assert (result.exit_code, result.output) == (
        124,
        "out\nerr\nwentle: the command reached the time limit\n",
    )


def test_one_upload_that_fails_does_not_stop_the_others():
    with WentleSandbox(disk=1 << 20) as sandbox:
        files = [("/etc/new", b""), ("/tmp/big", bytes(2 << 20)), ("/tmp/a/b", b"fits")]
        denied, full, written = (response.error for response in sandbox.upload_files(files))
        assert (denied, written) == ("permission_denied", None)
        assert "No space left" in full
        assert sandbox.download_files(["/tmp/a/b"])[0].content == b"fits"
