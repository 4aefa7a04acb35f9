"""E2B's clients, inside one sandbox: commands, terminals, files and ports."""

import asyncio
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from e2b import (
    AsyncSandbox,
    AuthenticationException,
    CommandExitException,
    FileNotFoundException,
    FileType,
    InvalidArgumentException,
    NotEnoughSpaceException,
    PtySize,
    Sandbox,
    SandboxException,
    TimeoutException,
)
from servers import PATIENCE

MANUAL = Path(__file__).parents[2] / "docs/e2b.md"

# Answers each request with its head, and with two cookies.
ECHO_SERVER = """
from http.server import BaseHTTPRequestHandler, HTTPServer
class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Set-Cookie", "own=1")
        self.send_header("Set-Cookie", "wide=1; Domain=localhost")
        self.end_headers()
        self.wfile.write(f"{self.path}\\n{self.headers}".encode())
server = HTTPServer(("127.0.0.1", 8080), Handler)
print("up", flush=True)
server.serve_forever()
"""


@pytest.fixture(autouse=True)
def server(wentle, use_for_e2b):
    return use_for_e2b(wentle)


@pytest.fixture
def sandbox(server):
    with Sandbox.create(envs={"GREETING": "hello"}) as sandbox:
        yield sandbox


def test_the_manuals_example():
    [example] = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    printed = subprocess.check_output([sys.executable, "-c", example], text=True, timeout=PATIENCE)
    assert printed.split() == " ".join(re.findall(r"print\(.*\)  # (.*)", example)).split() != []


def test_the_javascript_client():
    subprocess.run(["node", Path(__file__).with_name("e2b.test.mjs")], check=True)


def test_a_command_has_its_variables_directory_streams_and_status(sandbox):
    assert sandbox.commands.run("echo $GREETING $PWD; whoami").stdout == "hello /home/user\nuser\n"
    with pytest.raises(CommandExitException) as failed:
        sandbox.commands.run("echo $GREETING $PWD; echo no >&2; exit 3", envs={"GREETING": "hi"}, cwd="/tmp")
    assert (failed.value.stdout, failed.value.stderr, failed.value.exit_code) == ("hi /tmp\n", "no\n", 3)
    with pytest.raises(InvalidArgumentException, match="/missing"):
        sandbox.commands.run("true", cwd="/missing")


def test_no_output_is_lost(sandbox):
    assert sandbox.commands.run("seq 500000").stdout.split() == [str(n) for n in range(1, 500001)]


def test_input_arrives_in_order_by_either_call(sandbox):
    cat = sandbox.commands.run("cat > copy; wc -l < copy", background=True, stdin=True)
    cat.send_stdin("first\n")
    sandbox.commands.stream_input(cat.pid, (f"{n}\n" * 50000 for n in range(5)))
    cat.close_stdin()
    assert cat.wait().stdout == "250001\n"
    assert sandbox.commands.run("uniq copy").stdout.split() == ["first", "0", "1", "2", "3", "4"]


def test_a_command_outlives_its_client_but_not_its_timeout_or_a_kill(sandbox):
    first = sandbox.commands.run(
        "read -r line; echo got $line; sleep 1000 & wait", background=True, stdin=True
    )
    first.disconnect()
    assert [process.pid for process in sandbox.commands.list()] == [first.pid]
    second = sandbox.commands.connect(first.pid)
    second.send_stdin("it\n")
    assert next(iter(second))[0] == "got it\n"
    assert second.kill()
    with pytest.raises(TimeoutException):
        sandbox.commands.run("sleep 1000", timeout=0.3)
    sandbox.commands.run("while pgrep -x sleep; do :; done", timeout=PATIENCE)
    assert not sandbox.commands.kill(999999)


def test_what_a_command_leaves_in_the_background_can_still_write(sandbox):
    sandbox.commands.run("mkfifo go done; (read -r < go; seq 100000; echo $? > done) &")
    assert sandbox.commands.run("echo > go; cat done").stdout == "0\n"


def test_a_terminal_is_typed_on_and_resized(sandbox):
    terminal, shown = sandbox.pty.create(PtySize(rows=24, cols=80)), []
    sandbox.pty.resize(terminal.pid, PtySize(rows=30, cols=100))
    sandbox.pty.send_stdin(terminal.pid, b"stty size; exit\n")
    assert terminal.wait(on_pty=shown.append).exit_code == 0
    assert b"30 100\r\n" in b"".join(shown)


def test_root_needs_the_operators_leave(sandbox, start_wentle, use_for_e2b):
    for attempt in (
        lambda: sandbox.commands.run("id", user="root"),
        lambda: sandbox.files.read("x", user="root"),
    ):
        with pytest.raises(SandboxException, match="--allow-sudo"):
            attempt()
    with pytest.raises(InvalidArgumentException, match="no user"):
        sandbox.commands.run("id", user="ann")
    use_for_e2b(start_wentle("--allow-sudo"))
    with Sandbox.create() as other:
        assert other.files.write("secret", "42", user="root").path == "/root/secret"
        other.commands.run("cat secret > /etc/copy", user="root")
        assert (other.files.read("/etc/copy"), other.files.get_info("/etc/copy").owner) == ("42", "root")
        with pytest.raises(SandboxException, match="Permission denied"):
            other.files.read("/root/secret")


@pytest.mark.parametrize("options", [{}, {"use_octet_stream": True}, {"gzip": True}], ids=str)
def test_a_file_comes_back_as_it_went(sandbox, options):
    contents = os.urandom(1 << 20) + b"\r\n--\r\n"
    assert sandbox.files.write("~/a b/é.bin", io.BytesIO(contents), **options).path == "/home/user/a b/é.bin"
    assert sandbox.files.read("a b/é.bin", format="bytes") == contents


def test_a_write_that_fails_leaves_the_old_file(start_wentle, use_for_e2b):
    use_for_e2b(start_wentle("--disk", "1M"))
    with Sandbox.create() as sandbox:
        sandbox.files.write("file", "old")
        for options in {}, {"gzip": True}:
            with pytest.raises(NotEnoughSpaceException):
                sandbox.files.write("file", bytes(4 << 20), **options)
        for metadata, problem in ({"k" * 247: ""}, "246 bytes"), ({"key": "v" * 4096}, "4096 bytes"):
            with pytest.raises(InvalidArgumentException, match=problem):
                sandbox.files.write("file", "new", metadata=metadata)
        headers = {"Content-Encoding": "gzip"}
        assert httpx.post(sandbox.upload_url("file"), content=b"not gzip", headers=headers).status_code == 400
        assert sandbox.files.read("file") == "old"


@pytest.mark.parametrize("prepare", ["true", "ln file alias"], ids=["replaced", "written in place"])
def test_metadata_is_the_files_extended_attributes(sandbox, prepare):
    def python(code):
        return sandbox.commands.run(f'python3 -c "import os; {code}"').stdout.strip()

    assert sandbox.files.write("file", "old", metadata={"A": "1", "b": ""}).metadata == {"a": "1", "b": ""}
    sandbox.commands.run(prepare)
    python("os.setxattr('file', 'user.own', b'kept'); os.setxattr('file', 'user.e2b.b', b'2')")
    assert sandbox.files.list(".")[-1].metadata == {"a": "1", "b": "2"}
    sandbox.files.write("file", "new", metadata={"c": "3"})
    assert python("print(*os.listxattr('file'))") == "user.e2b.c user.own"
    sandbox.files.write("file", "newer")
    assert sandbox.files.rename("file", "moved").metadata is None
    assert python("print(os.getxattr('moved', 'user.own'))") == "b'kept'"


def test_a_mounted_file_takes_no_metadata(start_wentle, use_for_e2b, tmp_path):
    use_for_e2b(start_wentle("--mount", f"{tmp_path}:/data:cow"))
    with Sandbox.create() as sandbox:
        sandbox.files.write("/data/file", "old")
        with pytest.raises(InvalidArgumentException, match="in a mount"):
            sandbox.files.write("/data/file", "new", metadata={"author": "ann"})
        assert sandbox.files.read("/data/file") == "old"


def test_files_are_listed_moved_and_removed(sandbox):
    sandbox.files.write_files([{"path": "a/b/c", "data": "c"}, {"path": "a.txt", "data": ""}])
    sandbox.commands.run("ln -s a/b link; ln -s nowhere broken; touch -d @999999999999 a.txt")
    assert [sandbox.files.make_dir("d/e"), sandbox.files.make_dir("d/e")] == [True, False]
    assert sandbox.files.rename("a/b/c", "f/g").size == 1
    listed = {entry.path.removeprefix("/home/user/"): entry for entry in sandbox.files.list(".", depth=2)}
    assert list(listed) == ["a", "a/b", "a.txt", "broken", "d", "d/e", "f", "f/g", "link"]
    assert (listed["link"].symlink_target, listed["link"].symlink_target_type) == (
        "/home/user/a/b",
        FileType.DIR,
    )
    sandbox.files.remove("f")
    with pytest.raises(FileNotFoundException):
        sandbox.files.read("f/g")
    with pytest.raises(InvalidArgumentException, match="must stay"):
        sandbox.files.remove("")


def test_a_watcher_reports_each_kind_of_change(sandbox):
    sandbox.commands.run("mkdir -p top/sub; cd top; echo 1 > written; echo 22 > moved; touch gone mode")
    watcher = sandbox.files.watch_dir("top", recursive=True)
    sandbox.commands.run("echo 2 >> written; mv moved sub/there; rm gone; chmod 600 mode", cwd="top")
    assert {event.name: event.type.value for event in watcher.get_new_events()} == {
        "written": "write",
        "moved": "rename",
        "sub/there": "create",
        "gone": "remove",
        "mode": "chmod",
    }
    assert watcher.get_new_events() == []
    watcher.stop()


def test_the_asynchronous_client_streams_output_and_changes():
    async def main():
        async with await AsyncSandbox.create() as sandbox:
            events, lines = asyncio.Queue(), []
            watcher = await sandbox.files.watch_dir(".", events.put_nowait, include_entry=True)
            await sandbox.commands.run("echo hello; mkdir new", on_stdout=lines.append)
            event = await asyncio.wait_for(events.get(), PATIENCE)
            assert (lines, event.name, event.entry.type) == (["hello\n"], "new", FileType.DIR)
            await watcher.stop()

    asyncio.run(main())


def test_a_token_opens_its_own_sandbox_and_nothing_else(server, sandbox):
    def health(sandbox_id, token):
        headers = {"E2b-Sandbox-Id": sandbox_id, "X-Access-Token": token}
        return httpx.get(f"{server.url}/health", headers=headers).status_code

    token = sandbox._envd_access_token
    with Sandbox.create() as other:
        assert [health(other.sandbox_id, it) for it in (token, server.key, "")] == [401] * 3
    assert health(sandbox.sandbox_id, token) == 204
    with pytest.raises(AuthenticationException):
        Sandbox.create(api_key=token)
    assert httpx.get(f"{server.url}/ports", headers={"Authorization": f"Bearer {token}"}).status_code == 401


def test_a_signed_url_does_one_thing_to_one_file_for_a_time(sandbox):
    assert httpx.post(sandbox.upload_url("one"), files={"file": ("other", b"text")}).status_code == 200
    url = sandbox.download_url("one", use_signature_expiration=100)
    assert httpx.get(url).text == "text"
    refused = [
        httpx.post(url, content=b"new"),
        httpx.get(url.replace("path=one", "path=two")),
        httpx.get(url + "&username=root"),
        httpx.get(sandbox.download_url("one", use_signature_expiration=-100)),
    ]
    assert [reply.status_code for reply in refused] == [401] * 4


def serve_echoes(sandbox):
    sandbox.files.write("server.py", ECHO_SERVER)
    assert next(iter(sandbox.commands.run("python3 server.py", background=True)))[0] == "up\n"


def test_a_port_is_reached_by_its_host_name_or_by_headers(server, sandbox):
    serve_echoes(sandbox)
    host, credentials = sandbox.get_host(8080), {"Authorization": "Bearer for-the-app"}
    assert host == f"8080-{sandbox.sandbox_id}.localhost:{server.port}"
    named = httpx.get(f"{server.url}/health?a=1", headers={"Host": host} | credentials)
    assert named.text.startswith("/health?a=1\n") and "for-the-app" in named.text
    assert named.headers.get_list("set-cookie") == ["own=1"]
    foreign = httpx.get(server.url, headers={"Host": host, "Origin": "https://other.example"})
    assert foreign.status_code == 200 and "access-control-allow-origin" not in foreign.headers

    ours = {"E2b-Sandbox-Id": sandbox.sandbox_id, "E2b-Sandbox-Port": "8080", "X-API-Key": server.key}
    shared = httpx.get(server.url, headers=ours | credentials)
    assert shared.text.startswith("/\n") and not re.search(f"for-the-app|{server.key}", shared.text)
    assert "set-cookie" not in shared.headers
    closed = httpx.get(server.url, headers={"Host": sandbox.get_host(8081)})
    assert closed.status_code == 502 and "port is not open" in closed.text


def test_private_ports_need_their_token(server):
    with Sandbox.create(network={"allow_public_traffic": False}) as sandbox:
        serve_echoes(sandbox)
        host, token = {"Host": sandbox.get_host(8080)}, sandbox.traffic_access_token
        assert httpx.get(server.url, headers=host).status_code == 403
        reply = httpx.get(server.url, headers=host | {"E2b-Traffic-Access-Token": token})
        assert reply.status_code == 200 and token not in reply.text
