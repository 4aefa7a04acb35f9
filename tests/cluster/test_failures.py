"""What a client sees when a node, the store or Kubernetes fails."""

import http.client
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from nodes import KEY, output
from services import PATIENCE, free_port, request, until
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

CHAT = {"X-Session-Id": "chat"}
ONCE = CHAT | {"Idempotency-Key": "once"}


def test_a_node_is_killed(cluster):
    address = f"127.0.0.1:{free_port()}"
    (first,), (second,) = cluster.start(1, address=address), cluster.start(1)
    first.run("ann", "mkdir deep; echo kept > /tmp/note; : > .wentle-draft-0123456789abcdef")
    assert second.request("ann", "POST", "/files/cwd", {"path": "deep"}, CHAT).status == 200
    second.run("ann", "echo ran >> log", headers=ONCE)
    sleeper = second.execute("ann", "sleep 1000", wait=0).json["id"]
    name = second.request("ann", "POST", "/api/terminals").json["id"]
    url = f"ws://127.0.0.1:{second.port}/api/terminals/{name}?user_id=ann"
    with connect(url) as terminal, ThreadPoolExecutor() as pool:
        terminal.send(json.dumps({"type": "auth", "token": KEY}))
        terminal.recv(PATIENCE)
        waiting = pool.submit(second.execute, "ann", "sleep 1001")
        until(lambda: b"1001" in second.request("ann", "GET", "/execute").body)
        first.kill()
        assert waiting.result().status == 503 and "was lost" in waiting.result().json["detail"]
        with pytest.raises(ConnectionClosed, match=r"1012 .* was lost"):
            list(terminal)

    # As a restarted container does, this has the dead node's address.
    cluster.start(1, address=address)
    status = second.request("ann", "GET", f"/execute/{sleeper}/status")
    assert status.status == 410 and "was lost" in status.json["detail"]
    after = second.execute("ann", "pwd; cat log /tmp/note; ls -A ..", headers=CHAT)
    assert output(after) == "/workspace/deep\nran\nkept\ndeep\n" and "was lost" in after.json["notes"][0]
    assert second.execute("ann", "echo ran >> log", headers=ONCE).status == 410
    assert first.name not in cluster.kubernetes.leases()


def test_a_frozen_node_wakes_after_its_lease(cluster):
    first, second = cluster.start(2)
    first.run("ann", "echo old > file")
    first.execute("ann", "while sleep 0.1; do echo zombie > other; done", wait=0)
    with closing(http.client.HTTPConnection("127.0.0.1", first.port, timeout=PATIENCE)) as queued:
        queued.connect()
        first.freeze()
        queued.request("POST", "/files/write", '{"path": "file", "content": "stale"}', first.headers("ann"))
        until(lambda: second.write("ann", "file", "new").status == 200)
        second.run("ann", "rm -f other")
        first.thaw()
        with suppress(ConnectionError):
            assert queued.getresponse().status == 503
    assert first.process.wait(PATIENCE) == 125
    assert "has been replaced" in first.events()[-1]["message"]
    assert second.stop() == 0
    assert cluster.start(1)[0].run("ann", "ls; cat file") == "file\nnew"


def test_a_stopped_node_hands_its_sandboxes_over(cluster):
    (first,), (second,) = cluster.start(1, lease=120, drain=120), cluster.start(1, lease=120)
    first.run("idle", "echo kept > file")
    busy = first.execute("busy", "read line; echo $line > file", wait=0).json["id"]
    first.process.terminate()
    until(lambda: request(first.port, "GET", "/ready").status == 503 and first.metric("held_records") == 1)
    assert second.run("idle", "cat file; echo $NODE") == "kept\n1\n"
    assert second.request("busy", "POST", f"/execute/{busy}/input", {"input": "finished\\n"}).status == 200
    assert first.process.wait(PATIENCE) == 0
    assert first.name not in cluster.kubernetes.leases()
    assert second.run("busy", "cat file") == "finished\n"
    assert second.metric("takeovers_total") == 0

    endless = second.execute("busy", "echo unasked > file; sleep 1000", wait=0).json["id"]
    until(lambda: second.read("busy", "file") == b"unasked\n")
    assert second.stop() == 0
    (third,) = cluster.start(1)
    assert "was stopped" in third.request("busy", "GET", f"/execute/{endless}/status").json["detail"]
    assert third.read("busy", "file") == b"unasked\n"


def test_the_store_is_down(cluster):
    (node,) = cluster.start(1, lease=120, env={"AWS_TIMEOUT": "4s"})
    for user in ["reader", "writer", "runner"]:
        until(lambda user=user: node.write(user, "file", "before").status == 200)
    cluster.store.server.freeze()
    assert node.run("reader", "cat file") == "before"
    with ThreadPoolExecutor() as pool:
        write = pool.submit(node.write, "writer", "file", "during")
        command = pool.submit(node.execute, "runner", "printf during > file; echo done")
        new = pool.submit(node.execute, "newcomer", "true")
    for reply in [write.result(), command.result(), new.result()]:
        assert reply.status == 503 and "object store is unavailable" in reply.json["detail"]
    cluster.store.server.thaw()

    status = f"/execute/{command.result().json['detail'].split()[-1]}/status"
    assert (
        output(until(lambda: (it := node.request("runner", "GET", status)).status == 200 and it)) == "done\n"
    )
    assert node.stop() == 0
    (heir,) = cluster.start(1)
    assert [heir.read(user, "file") for user in ["writer", "runner"]] == [b"during"] * 2


def test_kubernetes_is_down_for_longer_than_a_lease(cluster):
    first, second = cluster.start(2)
    sleeper = first.execute("ann", "sleep 1000", wait=0).json["id"]
    cluster.kubernetes.server.freeze()
    until(lambda: min(node.metric("lease_failures_total") for node in cluster.nodes) >= 4)
    reads = first.metric("store_requests_total")
    assert second.run("ann", "echo $NODE") == "0\n"
    assert first.metric("store_requests_total") > reads, "without a Lease, only the store knows the owner"
    cluster.kubernetes.server.thaw()

    def renewals():
        leases = cluster.kubernetes.leases()
        return [leases[node.name]["spec"]["renewTime"] for node in cluster.nodes]

    for _ in range(2):
        before = renewals()
        until(lambda before=before: all(now != then for now, then in zip(renewals(), before, strict=True)))
    assert second.request("ann", "GET", f"/execute/{sleeper}/status").json["status"] == "running"


def test_a_second_server_without_kubernetes_replaces_the_first(cluster):
    flags = [f"--store={cluster.url}", "--lease-time=4s"]
    first = cluster.serve(*flags).wait_until_listening()
    first.run("ann", "echo kept > file")
    second = cluster.serve(*flags).wait_until_listening()
    assert first.process.wait(PATIENCE) == 125
    assert second.run("ann", "cat file") == "kept\n"
