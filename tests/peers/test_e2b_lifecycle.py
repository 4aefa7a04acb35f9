"""E2B's Python client, making and ending sandboxes: lists, pauses, forks, snapshots, limits and restarts."""

import uuid

import origin_server
import pytest
import servers
from e2b import (
    CommandExitException,
    RateLimitException,
    Sandbox,
    SandboxException,
    SandboxNotFoundException,
    SandboxQuery,
    SandboxState,
    Template,
    TimeoutException,
    Volume,
)


@pytest.fixture(scope="module", params=["memory", "data folder"])
def with_each_storage(request, wentle_binary, tmp_path_factory):
    flags = [] if request.param == "memory" else ["--data-dir", tmp_path_factory.mktemp("data")]
    with servers.wentle(wentle_binary, *flags) as server:
        yield server


@pytest.fixture
def sandbox(with_each_storage, use_for_e2b):
    use_for_e2b(with_each_storage)
    with Sandbox.create(envs={"A": "1"}, metadata={"name": "first"}) as sandbox:
        sandbox.files.write("labelled", "", metadata={"label": "stays"})
        sandbox.commands.run("echo kept > file; echo too > /tmp/file")
        yield sandbox


@pytest.fixture
def start(start_wentle, use_for_e2b):
    return lambda *flags: use_for_e2b(start_wentle(*flags))


def contents(sandbox):
    assert sandbox.files.get_info("labelled").metadata == {"label": "stays"}
    return sandbox.commands.run("cat file /tmp/file; echo $A").stdout.split()


def ids(**query):
    pages, found = Sandbox.list(SandboxQuery(**query), limit=2), []
    while pages.has_next:
        found += [info.sandbox_id for info in pages.next_items()]
    return found


def test_sandboxes_are_listed_in_pages_newest_first(sandbox):
    metadata = {"a key & more": f"100% {uuid.uuid4()}"}
    made = [Sandbox.create(metadata=metadata) for _ in range(5)]
    made[1].pause()
    made.pop().kill()
    assert ids(metadata=metadata) == [it.sandbox_id for it in reversed(made)]
    assert ids(metadata=metadata, state=[SandboxState.PAUSED]) == [made[1].sandbox_id]
    assert all(it.kill() for it in made)


def test_a_kill_ends_its_commands_and_all_of_it(sandbox):
    command = sandbox.commands.run("sleep 1000", background=True)
    assert sandbox.kill()
    with pytest.raises(TimeoutException, match="killed"):
        command.wait()
    assert (sandbox.is_running(), sandbox.kill()) == (False, False)
    with pytest.raises(SandboxNotFoundException):
        Sandbox.connect(sandbox.sandbox_id)


def test_a_pause_keeps_the_files_and_ends_the_processes(sandbox):
    sandbox.commands.run("sleep 1000", background=True)
    with pytest.raises(SandboxException, match="not its memory"):
        sandbox.pause(mode="full")
    assert [sandbox.pause(), sandbox.pause(), sandbox.is_running()] == [True, False, False]
    assert sandbox.get_info().state == SandboxState.PAUSED
    resumed = Sandbox.connect(sandbox.sandbox_id)
    assert (contents(resumed), resumed.commands.list()) == (["kept", "too", "1"], [])


def test_forks_start_alike_and_then_part(sandbox):
    first, second = sandbox.fork(count=2)
    with first, second:
        first.files.write("file", "changed\n")
        assert [contents(it)[0] for it in (sandbox, first, second)] == ["kept", "changed", "kept"]
        assert (contents(second)[2], second.get_info().metadata) == ("1", {"name": "first"})
        assert len({it._envd_access_token for it in (sandbox, first, second)}) == 3


def test_a_snapshot_is_a_template_until_it_is_deleted(sandbox):
    unnamed, named = sandbox.create_snapshot(), sandbox.create_snapshot("My-Template")
    assert {it.snapshot_id for it in sandbox.list_snapshots().next_items()} == {
        unnamed.snapshot_id,
        "my-template",
    }
    sandbox.kill()
    for template in unnamed.snapshot_id, named.names[0]:
        with Sandbox.create(template) as made:
            assert Template.exists(template) and Sandbox.delete_snapshot(template)
            assert contents(made) == ["kept", "too"]
        assert not Template.exists(template) and not Sandbox.delete_snapshot(template)
        with pytest.raises(SandboxException, match="not found"):
            Sandbox.create(template)


def test_at_its_deadline_a_sandbox_is_killed_or_paused(sandbox):
    with Sandbox.create(lifecycle={"on_timeout": "pause", "auto_resume": True}) as sleeper:
        sleeper.files.write("file", "kept")
        commands = [it.commands.run("sleep 1000", background=True) for it in (sandbox, sleeper)]
        sandbox.set_timeout(1)
        sleeper.set_timeout(1)
        for command in commands:
            with pytest.raises(SandboxException):
                command.wait()
        assert not sandbox.is_running()
        assert (sleeper.files.read("file"), sleeper.commands.list()) == ("kept", [])


def test_a_repeated_request_makes_one_sandbox(sandbox):
    key = str(uuid.uuid4())
    with Sandbox.create(idempotency_key=key) as first:
        assert Sandbox.create(idempotency_key=key).sandbox_id == first.sandbox_id
        with pytest.raises(SandboxException, match="different request"):
            Sandbox.create(idempotency_key=key, timeout=5)


def test_all_that_was_acknowledged_survives_the_servers_death(start, tmp_path):
    server = start("--data-dir", tmp_path)
    running, paused = (Sandbox.create(envs={"A": name}, memory_mb=64) for name in ("running", "paused"))
    for sandbox in running, paused:
        sandbox.files.write("file", "written\n")
        sandbox.files.write("labelled", "", metadata={"label": "stays"})
        sandbox.commands.run("echo run > /tmp/file")
    paused.create_snapshot("saved")
    paused.pause()
    server.process.kill()
    server.process.wait()

    start("--data-dir", tmp_path)
    assert ids(state=[SandboxState.PAUSED]) == [paused.sandbox_id]
    for old, name in (running, "running"), (paused, "paused"):
        with Sandbox.connect(old.sandbox_id) as new:
            assert (contents(new), new._envd_access_token) == (
                ["written", "run", name],
                old._envd_access_token,
            )
            assert new.get_metrics()[0].mem_total == 64 << 20
    assert not list((tmp_path / "wentle-managed/sandboxes").iterdir())

    start("--template", f"base={tmp_path}/wentle-managed/snapshots/saved/files")
    with Sandbox.create() as made:
        assert contents(made) == ["written", "run"]
        with pytest.raises(SandboxException, match="is the server's"):
            made.create_snapshot("base")


def test_limits_can_be_lowered_and_not_raised(start):
    start("--memory", "128M", "--timeout", "1s", "--max-users", "2")
    with pytest.raises(SandboxException, match="at most 128 MiB"):
        Sandbox.create(memory_mb=129)
    small = Sandbox.create(memory_mb=16)
    [fork] = small.fork()
    with pytest.raises(CommandExitException) as failed:
        fork.commands.run("text=$(head -c 32M /dev/zero | tr '\\0' x)")
    assert "memory limit" in failed.value.error
    with pytest.raises(CommandExitException) as failed:
        small.commands.run("sleep 1000", timeout=0)
    assert "time limit" in failed.value.error
    with pytest.raises(RateLimitException):
        Sandbox.create(retries=0)


def test_the_network_can_be_narrowed_and_not_widened(start):
    def reaches(sandbox):
        return sandbox.commands.run(f"curl -s {url}/ > /dev/null; echo $?").stdout == "0\n"

    with origin_server.serve() as origin:
        url = origin.url
        start("--allow-net", url)
        assert reaches(Sandbox.create())
        closed = Sandbox.create(allow_internet_access=False)
        closed.pause()
        assert not reaches(closed.connect()) and not reaches(closed.fork()[0])
        closed.update_network({"deny_out": ["0.0.0.0/0"], "allow_out": ["127.0.0.1"]})
        assert reaches(closed)
        with pytest.raises(SandboxException, match="not granted"):
            closed.update_network({"deny_out": ["0.0.0.0/0"], "allow_out": ["other.invalid"]})
        closed.update_network({"allow_internet_access": False})
        assert not reaches(closed)


@pytest.mark.parametrize(
    ("attempt", "lacking"),
    [
        (lambda: Sandbox.create(volume_mounts={"/data": "name"}), "the option volumeMounts"),
        (
            lambda: Sandbox.create(network={"egress_proxy": {"address": "a.invalid:1"}}),
            "the option egressProxy",
        ),
        (lambda: Sandbox.create(network={"deny_out": ["192.0.2.0/24"]}), "denyOut other than"),
        (lambda: Volume.create("name"), "POST /volumes"),
    ],
)
def test_what_we_lack_is_named(wentle, use_for_e2b, attempt, lacking):
    use_for_e2b(wentle)
    with pytest.raises(Exception, match=f"Wentle does not support {lacking}"):
        attempt()
