"""E2B's Python client, which talks to another node than the one that has its sandbox."""

import os
from urllib.parse import urlsplit

import pytest
from e2b import NotFoundException, Sandbox, SandboxNotFoundException
from nodes import KEY
from services import request, until

NOISE = "head -c 3M /dev/urandom > noise; sha256sum noise"


@pytest.fixture
def via(monkeypatch):
    """Points the clients that are made from now on at a node. The domain keeps them from E2B's own hosts."""

    def use(node):
        url = f"http://127.0.0.1:{node.port}"
        variables = {"API_URL": url, "SANDBOX_URL": url, "API_KEY": KEY, "DOMAIN": "localhost"}
        for name, value in variables.items():
            monkeypatch.setenv(f"E2B_{name}", value)
        return Sandbox

    return use


def run(sandbox, command):
    return sandbox.commands.run(command, timeout=0).stdout


def test_a_sandbox_is_used_through_any_node(pair, via):
    first, second = pair.nodes
    name = via(first).create(secure=True).sandbox_id
    sandbox = via(second).connect(name)
    data = os.urandom(1 << 20)
    sandbox.files.write("/tmp/data", data)
    assert run(sandbox, "echo $NODE") == "0\n" and sandbox.files.read("/tmp/data", format="bytes") == data
    signed = urlsplit(sandbox.download_url("/tmp/data"))
    assert request(second.port, "GET", f"{signed.path}?{signed.query}").body == data
    assert request(second.port, "GET", f"{signed.path}?{signed.query.replace('data', 'other')}").status == 401
    assert name in [each.sandbox_id for each in Sandbox.list().next_items()]

    assert sandbox.kill()
    assert not pair.store.sizes(f"{pair.prefix}/records/sandboxes/{name}")
    with pytest.raises(SandboxNotFoundException):
        via(first).connect(name)


def test_forks_and_snapshots_share_their_chunks(pair, via):
    first, second = pair.nodes
    original = via(first).create()
    digest, stored = run(original, NOISE), pair.chunk_bytes()
    control = {"X-API-Key": KEY}
    forked = request(second.port, "POST", f"/sandboxes/{original.sandbox_id}/fork", {}, control).json
    taken = request(
        second.port, "POST", f"/sandboxes/{original.sandbox_id}/snapshots", {"name": "noisy"}, control
    )
    assert taken.status == 201, taken.body
    copy = via(second).create("noisy")
    assert pair.chunk_bytes() == stored

    original.kill()
    assert request(second.port, "DELETE", "/templates/noisy", headers=control).status == 204
    pair.collect()
    names = [forked[0]["sandbox"]["sandboxID"], copy.sandbox_id]
    for sandbox in [Sandbox.connect(name) for name in names]:
        sandbox.pause()
    assert [run(Sandbox.connect(name), "sha256sum noise") for name in names] == [digest] * 2


def test_a_sandbox_outlives_its_node(cluster, via):
    first, second = cluster.start(2, "--max-users=1")
    sandbox = via(first).create(envs={"KEPT": "yes"})
    spilled = via(first).create()
    assert [run(sandbox, "echo $NODE | tee file"), run(spilled, "echo $NODE")] == ["0\n", "1\n"]
    via(second).connect(spilled.sandbox_id).kill()
    sandbox.files.write("labelled", "", metadata={"label": "stays"})
    pid = sandbox.commands.run("sleep 1000", background=True, timeout=0).pid
    first.kill()
    until(lambda: first.name not in cluster.kubernetes.leases())
    sandbox = via(second).connect(sandbox.sandbox_id)
    with pytest.raises(NotFoundException, match="was lost"):
        sandbox.commands.connect(pid)
    assert run(sandbox, "cat file; echo $KEPT") == "0\nyes\n"
    assert sandbox.files.get_info("labelled").metadata == {"label": "stays"}


def test_sandboxes_and_snapshots_are_imported(cluster, via, tmp_path):
    old = cluster.serve(f"--data-dir={tmp_path}/data").wait_until_listening()
    sandbox = via(old).create()
    digest = run(sandbox, NOISE)
    path = f"/sandboxes/{sandbox.sandbox_id}/snapshots"
    assert request(old.port, "POST", path, {"name": "noisy"}, {"X-API-Key": KEY}).status == 201
    sandbox.pause()
    assert old.stop() == 0
    assert "copied 2;" in cluster.command("store", "import", tmp_path / "data", cluster.url).stderr

    (template,) = (tmp_path / "data").glob("*/snapshots/noisy/files")
    (node,) = cluster.start(1, f"--template=file={template}")
    stored = cluster.chunk_bytes()
    for each in [via(node).connect(sandbox.sandbox_id), Sandbox.create("noisy"), Sandbox.create("file")]:
        assert run(each, "sha256sum noise") == digest
    assert cluster.chunk_bytes() == stored
