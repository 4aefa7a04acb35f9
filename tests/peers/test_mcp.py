"""The official Python client against `wentle mcp` and `/mcp`, and the life of the stdio server."""

import asyncio
import base64
import json
import os
import signal
import subprocess
import uuid
from contextlib import asynccontextmanager, contextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from servers import PATIENCE

UNTIL_READY = "until [ -e /tmp/ready ]; do sleep 0.01; done"


@pytest.fixture(params=["stdio", "http"])
def transport(request):
    return request.param


@pytest.fixture(params=["legacy", "auto"])
def connect(request, transport, wentle_binary):
    """Connects with the `initialize` handshake, or as the latest protocol does."""

    @asynccontextmanager
    async def over_http(server):
        headers = {"Authorization": f"Bearer {server.key}", "X-User-Id": uuid.uuid4().hex}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=PATIENCE, trust_env=False) as http,
            Client(
                streamable_http_client(f"{server.url}/mcp", http_client=http), mode=request.param
            ) as client,
        ):
            yield client

    if transport == "http":
        return lambda: over_http(request.getfixturevalue("wentle"))
    command = StdioServerParameters(command=wentle_binary, args=["mcp"], env=dict(os.environ))
    return lambda: Client(command, mode=request.param)


def run(connect, exchange):
    async def main():
        async with asyncio.timeout(PATIENCE), connect() as client:
            await exchange(client)

    asyncio.run(main())


async def text(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    return result.content[0].text


async def chunk(client, tool, **arguments):
    """The client checks this against the tool's output schema."""
    return (await client.call_tool(tool, arguments | {"yield_time_ms": 30_000})).structured_content


def test_an_interactive_exchange(connect):
    async def exchange(client):
        assert "/workspace" in client.instructions
        script = 'read -p "Name? " name; echo "Hello, $name"; cat\n'
        await text(client, "write_file", path="greet.sh", content=script)
        await text(client, "edit_file", path="greet.sh", old_string="Hello", new_string="Grüß dich")

        asked = await chunk(client, "exec_command", cmd="bash greet.sh", tty=True)
        assert (asked["output"], asked["waiting_for_input"]) == ("Name? ", True)
        answered = await chunk(client, "write_stdin", session_id=asked["session_id"], chars="世界\n")
        assert (answered["output"], answered["waiting_for_input"]) == ("世界\r\nGrüß dich, 世界\r\n", True)
        ended = await chunk(client, "write_stdin", session_id=asked["session_id"], chars="\x03")
        assert ended["exit_code"] == 130

        await text(client, "bash", command="cd /tmp; word=kept")
        await text(client, "bash", command="echo $word > note")
        assert await text(client, "read_file", path="/tmp/note") == "kept\n"
        assert (await client.call_tool("read_file", {"path": "missing"})).is_error

    run(connect, exchange)


def test_a_cancelled_call_loses_no_output(connect):
    async def exchange(client):
        call = asyncio.create_task(text(client, "bash", command="echo one; echo > /tmp/ready; sleep 1000"))
        await chunk(client, "exec_command", cmd=UNTIL_READY)
        call.cancel()
        assert (
            await text(client, "bash", command="echo two")
            == "one\n[the previous command was cancelled here]\ntwo\n"
        )

    run(connect, exchange)


def test_no_result_is_too_large_for_the_client(connect):
    async def exchange(client):
        flood, most = "head -c 2000000 /dev/zero | tr '\\0' '\\1' | tee file", {"max_output_tokens": 262144}
        assert (await chunk(client, "exec_command", cmd=flood, **most))["original_token_count"] == 500_000
        assert "tokens truncated" in await text(client, "bash", command=flood, **most)
        assert "tokens truncated" in await text(client, "read_file", path="file", **most)

        await text(client, "bash", command=r"printf '\211PNG' >image; truncate -s 720K image")
        [image] = (await client.call_tool("read_file", {"path": "image"})).content
        assert (image.mime_type, len(base64.b64decode(image.data))) == ("image/png", 720 << 10)

    run(connect, exchange)


def test_a_long_call_sends_progress(connect):
    async def exchange(client):
        progressed = asyncio.Event()

        async def on_progress(*_):
            progressed.set()

        call = asyncio.create_task(
            client.call_tool("bash", {"command": UNTIL_READY}, progress_callback=on_progress)
        )
        await progressed.wait()
        await text(client, "write_file", path="/tmp/ready", content="")
        assert not (await call).is_error

    run(connect, exchange)


def test_the_file_tools_follow_the_shell(connect):
    async def exchange(client):
        await text(client, "bash", command="mkdir sub; cd sub")
        await text(client, "write_file", path="file", content="here")
        assert await text(client, "bash", command="cat /workspace/sub/file") == "here"

    run(connect, exchange)


def test_every_line_that_is_a_request_is_answered(wentle_binary):
    lines = [
        b'{"jsonrpc": "2.0", "id": "a", "method": "ping", "params": {"x": "\xff"}}',
        b'{"id": "b", "method": "ping"}',
        b'{"method": "notifications/progress", "params": "\\ud800"}',
        b"",
        b"{not JSON",
        b'\xef\xbb\xbf{"jsonrpc": "2.0", "id": "c", "method": "ping"}\r',
    ]
    with stdio_server(wentle_binary) as (process, _):
        process.stdin.buffer.write(b"\n".join(lines))
        process.stdin.close()
        answers = [json.loads(line) for line in process.stdout]
    codes = sorted((it.get("id", ""), it.get("error", {}).get("code")) for it in answers)
    assert codes == [("", -32700), ("a", -32600), ("b", -32600), ("c", None)]


@contextmanager
def stdio_server(binary, *flags):
    """`wentle mcp` after its handshake, and a function that runs a command in it."""
    pipe = subprocess.PIPE
    with subprocess.Popen([binary, "mcp", *flags], stdin=pipe, stdout=pipe, text=True, bufsize=1) as process:

        def request(method, **params):
            print(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                file=process.stdin,
            )
            return json.loads(process.stdout.readline())["result"]

        try:
            client = {"name": "test", "version": "0"}
            request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=process.stdin)
            yield process, lambda command: request("tools/call", name="bash", arguments={"command": command})
        finally:
            process.kill()


@pytest.fixture
def project(tmp_path):
    """The flags that mount a small project, whose patch goes to `tmp_path/changes.patch`."""
    (tmp_path / "project").mkdir()
    (tmp_path / "project/file").write_text("old\n")
    return ["--mount", f"{tmp_path}/project:/workspace:cow", "--diff", tmp_path / "changes.patch"]


@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_every_ending_is_clean_and_leaves_the_patch(wentle_binary, project, tmp_path, ending):
    with stdio_server(wentle_binary, *project) as (process, bash):
        bash("echo new > file; echo noise >&2; sleep 1000 &")
        if ending:
            process.send_signal(ending)
        else:
            process.stdin.close()
        assert (process.wait(PATIENCE), process.stdout.read()) == (0, "")
    assert (tmp_path / "changes.patch").read_text().endswith("-old\n+new\n")
    assert (tmp_path / "project/file").read_text() == "old\n"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["changes.patch", "project"]


def test_work_survives_a_kill_and_a_restart(wentle_binary, project, tmp_path):
    with stdio_server(wentle_binary, *project, "--mount", f"{tmp_path}:/host") as (_, bash):
        bash("echo new > file")
        assert not bash("until grep -q new /host/changes.patch; do sleep 0.01; done")["isError"]
    for _ in range(2):
        subprocess.run(
            [wentle_binary, "mcp", *project], stdin=subprocess.DEVNULL, check=True, timeout=PATIENCE
        )
    assert [path.name for path in tmp_path.glob("*~")] == ["changes.patch.~1~"]
    assert (tmp_path / "changes.patch.~1~").read_text().endswith("-old\n+new\n")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--diff", "unused"], "needs a copy-on-write mount"), (["--cwd", "/nowhere"], "/nowhere")],
)
def test_a_mistake_in_the_flags_shows_at_once(wentle_binary, flags, cause):
    done = subprocess.run(
        [wentle_binary, "mcp", *flags], input="", capture_output=True, text=True, timeout=PATIENCE
    )
    assert (done.returncode, done.stdout) == (125, "")
    assert cause in done.stderr
