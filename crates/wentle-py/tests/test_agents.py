"""The backend for the OpenAI Agents SDK, with the real SDK and a scripted model."""

import asyncio
import io
import json
import re
import tarfile
from contextlib import asynccontextmanager, closing
from pathlib import Path

import agents
import pytest
import wentle
from agents.run_config import SandboxRunConfig
from agents.sandbox import Manifest, SandboxAgent, SandboxPathGrant, errors
from agents.sandbox.entries import Dir, File, GitRepo, InContainerMountStrategy, RcloneMountPattern, S3Mount
from agents.sandbox.manifest import Environment
from agents.sandbox.snapshot import LocalSnapshotSpec
from agents.sandbox.types import Group, User
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from openai.types.responses import ResponseCustomToolCall
from wentle.agents import WentleSandboxClient, WentleSandboxClientOptions

agents.set_tracing_disabled(True)

LONG = 30

PATCH = """*** Begin Patch
*** Update File: greet.sh
*** Move to: bin/greet.sh
@@
-echo "hello $name"
+echo "héllo $name"
*** Add File: notes/todo.md
+- ship it
*** End Patch
"""


def scripted(*steps):
    """A model that makes these calls, and the list of what they gave. Keys go to the latest process."""
    replies = []

    def respond(number, call):
        if number:
            replies.append(call.input[-1]["output"])
        if number == len(steps):
            return [assistant_message("done")]
        step, call_id = steps[number], f"call-{number}"
        if isinstance(step, str):
            return [
                ResponseCustomToolCall(
                    type="custom_tool_call", name="apply_patch", input=step, call_id=call_id
                )
            ]
        step = {**step, "yield_time_ms": LONG * 1000}
        if "cmd" in step:
            return [function_call("exec_command", step, call_id=call_id)]
        session_id = int(re.search(r"session ID (\d+)", replies[-1])[1])
        return [function_call("write_stdin", {**step, "session_id": session_id}, call_id=call_id)]

    model = ScriptedModel(
        ModelStep(responder=lambda call, n=n: respond(n, call)) for n in range(len(steps) + 1)
    )
    return model, replies


async def run_agent(steps, **config):
    model, replies = scripted(*steps)
    run_config = agents.RunConfig(sandbox=SandboxRunConfig(**config), tracing_disabled=True)
    result = await agents.Runner.run(SandboxAgent(name="coder", model=model), "go", run_config=run_config)
    assert result.final_output == "done"
    return replies


def output(reply):
    return reply.split("Output:\n", 1)[1]


@asynccontextmanager
async def started(client=None, **arguments):
    client = client or WentleSandboxClient()
    session = await client.create(**arguments)
    async with session:
        yield session
    await client.delete(session)


async def test_a_run_edits_answers_interrupts_stops_and_resumes(tmp_path, python):
    script = b'read -p "Name? " name\necho "hello $name"\n'
    entries = {"greet.sh": File(content=script), "token": File(content=b"t", ephemeral=True)}
    manifest = Manifest(entries=entries, environment=Environment(value={"STAGE": "test"}))
    client = WentleSandboxClient()
    async with started(client, manifest=manifest, snapshot=LocalSnapshotSpec(base_path=tmp_path)) as session:
        steps = [
            PATCH,
            {"cmd": "bash bin/greet.sh | tee greeting", "tty": True},
            {"chars": "wörld\n"},
            {"cmd": "trap 'echo interrupted > log; exit 130' INT; cat; echo no", "tty": True},
            {"chars": "\x03"},
            {"cmd": "echo $STAGE; cat todo.md; echo changed > ../token; exit 3", "workdir": "notes"},
            {"cmd": "cat", "tty": True},
        ]
        _, prompt, answer, running, interrupted, last, _ = await run_agent(steps, session=session)
    assert "Process running" in prompt and output(prompt) == "Name? "
    assert "exited with code 0" in answer and output(answer) == "wörld\r\nhéllo wörld\r\n"
    assert "Process running" in running
    assert "exited with code 130" in interrupted and output(interrupted) == "^C"
    assert "exited with code 3" in last and output(last).startswith("test\n- ship it")
    assert not await session.running()

    resume = """
        import asyncio, json, sys
        sys.path.insert(0, sys.argv[1])
        from test_agents import WentleSandboxClient, output, run_agent

        client = WentleSandboxClient()
        state = client.deserialize_session_state(json.loads(sys.argv[2]))
        steps = [{"cmd": "ls; cat greeting log token; echo $STAGE"}]
        print(output(asyncio.run(run_agent(steps, client=client, session_state=state))[0]), end="")
    """
    state = json.dumps(client.serialize_session_state(session.state))
    expected = "bin\ngreeting\nlog\nnotes\ntoken\nhéllo wörld\ninterrupted\nttest\n"
    assert python(resume, str(Path(__file__).parent), state) == expected


@pytest.mark.parametrize("tty", [False, True])
@pytest.mark.parametrize("cancelled", [False, True])
async def test_a_character_split_between_windows_arrives_whole(tty, cancelled):
    script = r"read < go; printf 'h\303'; echo > wrote; read < end; printf '\251llo w\303\266rld'"
    async with started() as session:
        await session.exec("mkfifo go wrote end")
        first = await session.pty_exec_start(script, tty=tty, yield_time_s=0)
        await session.exec("echo > go; read < wrote")

        def collect(wait):
            return session.pty_write_stdin(session_id=first.process_id, chars="", yield_time_s=wait)

        if cancelled:
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(collect(LONG), 0.1)
            middle = b""
        else:
            middle = (await collect(0)).output
            assert middle == b"h"
        await session.exec("echo > end")
        last = await collect(LONG)
        assert (first.output + middle + last.output).decode() == "héllo wörld"
        assert (last.process_id, last.exit_code) == (None, 0)
        with pytest.raises(errors.PtySessionNotFoundError):
            await collect(0)


async def test_exec():
    async with started(manifest=Manifest(root="/app/src")) as session:
        result = await session.exec(r"pwd; ls -A; printf '\377' >&2; exit 2")
        assert (result.stdout, result.stderr, result.exit_code) == (b"/app/src\n", b"\xff", 2)
        assert (await session.exec("no-such", shell=False)).exit_code == 127
        assert (await session.pty_exec_start("no-such", shell=False)).exit_code == 127
        with pytest.raises(errors.ExecTimeoutError):
            await session.exec("sleep 1000", timeout=0.05)


async def test_the_model_is_told_what_was_cut():
    async with started(WentleSandboxClient(disk=1 << 20)) as session:
        update = await session.pty_exec_start("seq 10000", max_output_tokens=50)
        assert len(update.output) <= 200 and update.output.endswith(b"10000\n")
        assert update.original_token_count > 10000
        update = await session.pty_exec_start("yes | head -c 9000000")
        assert update.output.startswith(b"[611392 earlier bytes of output were dropped]\n")
        assert b"disk limit" in (await session.pty_exec_start("yes > big")).output


async def test_only_a_terminal_takes_input_and_old_jobs_make_room():
    async with started() as session:
        piped = await session.pty_exec_start("sleep 1000", yield_time_s=0)
        with pytest.raises(RuntimeError, match=r"^stdin is not available for this process$"):
            await session.pty_write_stdin(session_id=piped.process_id, chars="x")
        for _ in range(64):
            latest = await session.pty_exec_start("cat", tty=True)
        with pytest.raises(errors.PtySessionNotFoundError):
            await session.pty_write_stdin(session_id=piped.process_id, chars="")
        assert (await session.pty_write_stdin(session_id=latest.process_id, chars="\x04")).exit_code == 0
        await session.pty_terminate_all()
        assert b"cat" not in (await session.exec("ps")).stdout


async def test_files():
    async with started(
        manifest=Manifest(entries={"d": Dir(children={"a b": File(content=b"12345")})})
    ) as session:
        await session.write(Path("new/é.bin"), io.BytesIO(bytes(range(256)) * 10000))
        await session.mv("new/é.bin", "d/é.bin")
        assert [(it.path, it.size) for it in await session.ls("d")] == [
            ("/workspace/d/a b", 5),
            ("/workspace/d/é.bin", 2560000),
        ]
        assert await session.read_bounded(Path("d/a b"), max_bytes=3) == b"123"
        assert (await session.read(Path("d/é.bin"))).read() == bytes(range(256)) * 10000
        with pytest.raises(errors.ApplyPatchDiffError, match="already exists"):
            await session.apply_patch({"type": "create_file", "path": "d/a b", "diff": "+x\n"})
        with pytest.raises(errors.WorkspaceArchiveWriteError, match="Is a directory"):
            await session.write(Path("d"), io.BytesIO())
        await session.rm("d", recursive=True)
        with pytest.raises(errors.WorkspaceReadNotFoundError):
            await session.read(Path("d/a b"))
        with pytest.raises(errors.InvalidManifestPathError):
            await session.read(Path("../etc/passwd"))


async def test_an_archive_is_portable_and_cannot_escape():
    async with started() as session:
        await session.exec("mkdir sub; echo x | tee '[a]' a 'sub/[a]'; ln a hard; ln -s a soft")
        session.register_persist_workspace_skip_path("[a]")
        with tarfile.open(fileobj=await session.persist_workspace()) as tar:
            assert tar.getnames() == [".", "./a", "./hard", "./soft", "./sub", "./sub/[a]"]
            assert tar.getmember("./hard").isfile() and tar.getmember("./soft").issym()
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.addfile(tarfile.TarInfo("../tmp/escaped"))
        with pytest.raises(errors.WorkspaceArchiveWriteError):
            await session.hydrate_workspace(io.BytesIO(archive.getvalue()))
        assert (await session.exec("ls /tmp")).stdout == b""


async def test_resuming_returns_to_a_sandbox_until_it_is_deleted():
    client = WentleSandboxClient()
    async with await client.create(manifest=Manifest(entries={"f": File(content=b"first")})) as session:
        await session.exec("echo second > f; sleep 1000 &")
    async with await client.resume(session.state) as session:
        assert (await session.exec("cat f; ps | grep -c slee[p]")).stdout == b"second\n0\n"
    await client.delete(session)
    async with await client.resume(session.state) as session:
        assert (await session.exec("cat f")).stdout == b"first"


@pytest.mark.parametrize("guest", ["/workspace", "/workspace/deep/host"])
@pytest.mark.parametrize("mode", ["ro", "rw", "cow"])
async def test_resuming_never_touches_a_mounted_folder(tmp_path, guest, mode):
    host = tmp_path / "host"
    host.mkdir()
    (host / "old").write_text("old")
    client = WentleSandboxClient(mounts=[wentle.Mount(host, guest, mode)])
    async with started(client, snapshot=LocalSnapshotSpec(base_path=tmp_path / "saved")) as session:
        await session.exec(f"cd {guest}; touch made; rm old")
    (host / "newer").write_text("newer")
    before = sorted(path.name for path in host.iterdir())
    async with await client.resume(session.state) as session:
        seen = (await session.exec("ls", guest)).stdout.decode().split()
    assert sorted(path.name for path in host.iterdir()) == before
    assert seen == (["made", "newer"] if mode == "cow" else before)


@pytest.mark.parametrize("guest", ["/workspace", "/workspace/sub"])
async def test_a_snapshot_from_before_a_mount_is_not_restored_into_it(tmp_path, guest):
    async with started(snapshot=LocalSnapshotSpec(base_path=tmp_path / "saved")) as session:
        await session.exec("mkdir sub; touch sub/f")
    (tmp_path / "host").mkdir()
    client = WentleSandboxClient(mounts=[wentle.Mount(tmp_path / "host", guest, "rw")])
    async with await client.resume(session.state):
        assert not any((tmp_path / "host").iterdir())


async def test_a_path_grant_is_a_mount_that_a_stored_state_does_not_carry(tmp_path):
    (tmp_path / "data").write_text("granted")
    grant = SandboxPathGrant(path="/data", host_path=str(tmp_path), read_only=True)
    client = WentleSandboxClient()
    async with started(client, manifest=Manifest(extra_path_grants=(grant,))) as session:
        assert (await session.exec("cat /data/data; touch /data/x")).stdout == b"granted"
    assert not (tmp_path / "x").exists()
    stored = client.serialize_session_state(session.state)
    with pytest.raises(ValueError, match="must be rebound"):
        await client.resume(client.deserialize_session_state(stored))


REMOTE = S3Mount(bucket="b", mount_strategy=InContainerMountStrategy(pattern=RcloneMountPattern()))


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (Manifest(users=[User(name="ann")]), "has fixed users"),
        (Manifest(entries={"f": File(content=b"", group=Group(name="g", users=[]))}), "cannot have a group"),
        (Manifest(entries={"s3": REMOTE}), "remote storage"),
        (Manifest(root="/etc"), "cannot use /etc as its root"),
    ],
)
async def test_what_cannot_work_is_refused(manifest, message):
    with pytest.raises(errors.ConfigurationError, match=message):
        async with started(manifest=manifest):
            pass


async def test_an_exposed_port_leads_to_the_sandbox_until_it_shuts_down():
    async def talk(endpoint, message):
        reader, writer = await asyncio.open_connection(endpoint.host, endpoint.port)
        with closing(writer):
            if message:
                writer.write(message)
                writer.write_eof()
            return await reader.read()

    client = WentleSandboxClient()
    async with started(client, options=WentleSandboxClientOptions(exposed_ports=(80,))) as session:
        endpoint = await session.resolve_exposed_port(80)
        assert endpoint.host == "127.0.0.1" and endpoint == await session.resolve_exposed_port(80)
        with pytest.raises(ConnectionResetError):
            await talk(endpoint, b"")
        # Not `nc`, which as a listener ends as soon as its peer has.
        server = await client.sandbox(session).spawn("""python3 -c 'if True:
            import socket
            peer, _ = socket.create_server(("", 80)).accept()
            with open("heard", "wb") as heard: heard.write(peer.makefile("rb").read())
            peer.sendall(b"pong\\n" * 99999)'""")
        await client.sandbox(session).wait_for_port(80)
        assert len((await talk(endpoint, b"ping" * 100_000)).split()) == 99999
        await server.wait()
        assert (await session.exec("wc -c <heard")).stdout == b"400000\n"
    with pytest.raises(ConnectionRefusedError):
        await talk(endpoint, b"")


@pytest.mark.parametrize("ref", ["main", "v1", "commit"])
async def test_a_git_repo_is_cloned_by_the_sandboxs_git(ref):
    # The settings make a repository in the sandbox stand for the one on the web.
    upstream = """
        git config --global url.file:///tmp/.insteadOf https://github.com/
        git config --global user.name Ann; git config --global user.email ann@example.com
        git init -qb main /tmp/a/b.git; cd /tmp/a/b.git
        echo text > file; git add file; git commit -qm one; git tag v1; git rev-parse HEAD
    """
    async with started() as session:
        commit = (await session.exec(upstream)).stdout.decode().strip()
        entry = GitRepo(repo="a/b", ref=commit if ref == "commit" else ref)
        await entry.apply(session, Path("/workspace/r"), Path("/"))
        assert (await session.exec("cat r/file; git -C r log --format=%s")).stdout == b"text\none\n"


async def test_a_git_repo_needs_the_network():
    manifest = Manifest(entries={"d": Dir(children={"r": GitRepo(repo="a/b", ref="main")})})
    with pytest.raises(errors.GitCloneError) as failure:
        async with started(manifest=manifest):
            pass
    assert "--allow-net https://github.com" in failure.value.context["stderr"]


async def test_root_acts_when_asked_and_its_files_stay_its_own():
    async with started() as session:
        assert (await session.exec("whoami", user="root")).stdout == b"root\n"
        assert (await session.exec("sudo", "-u", "root", "--", "true", shell=False)).exit_code == 1
        await session.write(Path("roots"), io.BytesIO(b"x"), user=User(name="root"))
        await session.exec("chmod 600 roots", user="root")
        archive = await session.persist_workspace()
    async with started() as session:
        await session.hydrate_workspace(archive)
        assert (await session.exec("stat -c %U . roots")).stdout == b"user\nroot\n"


async def test_other_users_ports_and_keywords_are_refused():
    async with started() as session:
        with pytest.raises(errors.ConfigurationError, match="cannot act as 'ann'"):
            await session.exec("true", user="ann")
        with pytest.raises(errors.ExposedPortUnavailableError):
            await session.resolve_exposed_port(8080)
    with pytest.raises(TypeError, match="memroy"):
        WentleSandboxClient(memroy=1)
