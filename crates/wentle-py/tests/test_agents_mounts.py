"""What becomes of a session's grants and copy-on-write changes when the Agents SDK resumes or deletes it."""

import io
import json
import tarfile

import pytest
import wentle
from agents.sandbox import Manifest, SandboxPathGrant, errors
from agents.sandbox.entries import File
from agents.sandbox.snapshot import LocalSnapshotSpec, NoopSnapshotSpec
from test_agents import run_agent, started
from wentle.agents import WentleSandboxClient

LINES = "".join(f"{number}\n" for number in range(1, 21))


@pytest.fixture
def host(tmp_path):
    (tmp_path / "host").mkdir()
    (tmp_path / "host/notes").write_text(LINES)
    return tmp_path / "host"


@pytest.fixture
def snapshot(tmp_path):
    return LocalSnapshotSpec(base_path=tmp_path / "saved")


def stored(client, session):
    return client.deserialize_session_state(
        json.loads(json.dumps(client.serialize_session_state(session.state)))
    )


async def stdout(session, script):
    return (await session.exec(script)).stdout.decode()


@pytest.mark.parametrize("is_saved", [False, True])
async def test_a_resumed_session_has_the_grants_that_it_is_given_now(host, tmp_path, snapshot, is_saved):
    def granting(folder, read_only):
        grant = SandboxPathGrant(path="/data", host_path=str(folder), read_only=read_only)
        return Manifest(root="/app", extra_path_grants=(grant,))

    client = WentleSandboxClient(mounts=[wentle.Mount(host, "/view", "cow")])
    (tmp_path / "first").mkdir()
    manifest = granting(tmp_path / "first", False)
    async with await client.create(manifest=manifest, snapshot=snapshot if is_saved else None) as session:
        await session.exec("echo kept | tee f /tmp/f /view/f /data/f")

    state = stored(client, session).rebind_persisted_path_grants(granting(tmp_path / "first", True))
    async with await client.resume(state) as session:
        assert await stdout(session, "ls -A; cat f /tmp/f /view/f /data/f") == "f\n" + 4 * "kept\n"
        assert b"Read-only" in (await session.exec("touch /data/new")).stderr
    assert [path.name for path in (tmp_path / "first").iterdir()] == ["f"]

    with pytest.raises(FileNotFoundError):
        await client.resume(state.model_copy(update={"manifest": granting(tmp_path / "absent", True)}))
    async with await client.resume(state.model_copy(update={"manifest": Manifest(root="/app")})) as session:
        assert await stdout(session, "cat f /tmp/f /view/f /data/f") == 3 * "kept\n"


@pytest.mark.parametrize("guest", ["/workspace", "/workspace/deep/view", "/elsewhere"])
@pytest.mark.parametrize("is_deleted", [False, True])
async def test_a_views_changes_are_restored_over_the_hosts_present_files(host, snapshot, guest, is_deleted):
    client = WentleSandboxClient(mounts=[wentle.Mount(host, guest, "cow")])
    async with await client.create(snapshot=snapshot) as session:
        await session.exec(f"echo own > /workspace/own; sed -i 1s/.*/agent/ {guest}/notes")
    if is_deleted:
        await client.delete(session)
    (host / "notes").write_text(LINES.replace("20", "owner"))
    (host / "newer").write_text("newer")
    async with await client.resume(stored(client, session)) as session:
        assert await stdout(session, "cat own") == "own\n"
        await client.sandbox(session).apply_changes()
    assert (host / "notes").read_text() == LINES.replace("20", "owner").replace("1", "agent", 1)
    assert (host / "newer").exists()


async def test_changes_whose_mount_is_missing_are_not_dropped_unasked(host, snapshot):
    client = WentleSandboxClient(mounts=[wentle.Mount(host, "/elsewhere", "cow")])
    async with started(client, snapshot=snapshot) as session:
        await session.exec("touch own /elsewhere/made")
    with pytest.raises(errors.WorkspaceArchiveWriteError, match="changes in /elsewhere"):
        await (await WentleSandboxClient().resume(stored(client, session))).start()
    async with await WentleSandboxClient(drop_unmounted_changes=True).resume(
        stored(client, session)
    ) as session:
        assert await stdout(session, "ls") == "own\n"


async def test_a_view_in_the_root_is_restored_as_plain_files_without_its_mount(host, snapshot):
    client = WentleSandboxClient(mounts=[wentle.Mount(host, "/workspace", "cow")])
    async with started(client, snapshot=snapshot) as session:
        await session.exec("touch made")
    async with await WentleSandboxClient().resume(stored(client, session)) as session:
        assert await stdout(session, "ls -A") == "made\nnotes\n"


async def test_ephemeral_files_in_a_view_are_not_saved(host):
    entries = {name: File(content=b"hunter2", ephemeral=True) for name in ("token", "notes")}
    client = WentleSandboxClient(mounts=[wentle.Mount(host, "/workspace", "cow")])
    async with started(client, manifest=Manifest(entries=entries)) as session:
        assert await stdout(session, "touch made; cat token notes") == 2 * "hunter2"
        archive = (await session.persist_workspace()).read()
    assert b"hunter2" not in archive
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        assert tar.getnames() == [".wentle-changes", ".", "./made"]


async def test_a_runners_changes_are_handed_over_before_its_session_is_deleted(host, caplog):
    mounts, steps = [wentle.Mount(host, "/workspace", "cow")], [{"cmd": "echo done > made"}]
    await run_agent(steps, client=WentleSandboxClient(mounts=mounts), snapshot=NoopSnapshotSpec())
    assert "discards 1 changes in copy-on-write mounts, such as '/workspace/made'" in caplog.text

    client = WentleSandboxClient(mounts=mounts, on_changes=lambda sandbox: sandbox.apply_changes())
    await run_agent(steps, client=client, snapshot=NoopSnapshotSpec())
    assert (host / "made").read_text() == "done\n"
