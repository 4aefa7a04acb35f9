"""Any node answers any request. The sandbox is on the first node, and the client talks to the second."""

import json
import os
import socket
import ssl
import uuid

import pytest
from nodes import KEY
from services import PATIENCE, request, until
from websockets.sync.client import connect


@pytest.fixture
def user(pair):
    name = f"Zoë {uuid.uuid4().hex}".encode().decode("latin-1")
    assert pair.nodes[0].run(name, "echo $NODE") == "0\n"
    return name


@pytest.fixture
def other(pair):
    return pair.nodes[1]


def read_until(terminal, expected):
    seen = b""
    while expected not in seen:
        frame = terminal.recv(PATIENCE)
        seen += frame if isinstance(frame, bytes) else b""


def test_commands_and_files(other, user):
    assert other.run(user, "echo $NODE") == "0\n"
    started = other.execute(user, "read line; echo got $line", wait=0).json
    assert other.request(user, "POST", f"/execute/{started['id']}/input", {"input": "it\\n"}).status == 200
    assert b"got it" in other.request(user, "GET", f"/execute/{started['id']}/status?wait=60").body
    assert other.request(user, "GET", "/execute/none/status").status == 404

    data = os.urandom(3 << 20)
    parts = [
        b'--cut\r\nContent-Disposition: form-data; name="file"; filename="big"\r\n\r\n',
        data,
        b"\r\n--cut--\r\n",
    ]
    form = {"Content-Type": "multipart/form-data; boundary=cut"}
    for body in [b"".join(parts), iter(parts)]:
        assert other.request(user, "POST", "/files/upload?directory=/workspace", body, form).status == 200
        assert other.read(user, "/workspace/big") == data


def test_a_reply_shows_nothing_of_the_way_that_it_took(pair, user):
    origin = {"Origin": "https://example.com", "Wentle-Hops": "100", "Wentle-Inquiry": "1"}
    direct, forwarded = (node.request(user, "GET", "/files/cwd", headers=origin) for node in pair.nodes)
    del direct.headers["date"], forwarded.headers["date"]
    assert (forwarded.body, sorted(forwarded.headers.items())) == (
        direct.body,
        sorted(direct.headers.items()),
    )
    assert not any(name.startswith("wentle") for name in direct.headers)


def test_mcp(other, user):
    def bash(command):
        call = {"name": "bash", "arguments": {"command": command}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        return other.request(
            user, "POST", "/mcp", message, {"Accept": "application/json, text/event-stream"}
        ).body

    bash("kept=yes")
    assert b"yes on 0" in bash("echo $kept on $NODE")


def test_terminals_and_the_page(pair, other):
    user = uuid.uuid4().hex
    name = pair.nodes[0].request(user, "POST", "/api/terminals?shared=true").json["id"]
    with connect(f"ws://127.0.0.1:{other.port}/api/terminals/{name}?user_id={user}") as terminal:
        terminal.send(json.dumps({"type": "auth", "token": KEY}))
        terminal.send(b"seq 30000; echo on node $NODE\n")
        read_until(terminal, b"30000\r\non node 0")
    with connect(f"ws://127.0.0.1:{other.port}/page/api/socket?user_id={user}") as page:
        page.send(json.dumps({"key": KEY, "user": user, "id": name, "viewer": "v", "typed": 0}))
        assert json.loads(page.recv(PATIENCE))["type"] == "welcome"
    assert name in other.request(user, "GET", "/page/api/overview").body.decode()


def test_ports_and_their_links(other, user):
    other.execute(user, "echo served > index.html; python3 -m http.server 8080", wait=0)
    until(lambda: other.request(user, "GET", "/proxy/8080/").body == b"served\n")
    link = other.request(user, "POST", "/page/api/ports/8080").json["link"]
    assert request(other.port, "GET", link.removeprefix(".")).body == b"served\n"


def test_a_request_without_the_key_makes_no_record(pair, other):
    assert request(other.port, "GET", "/files/list", headers={"X-User-Id": "stranger"}).status == 401
    upgrade = {
        "Connection": "upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "a",
    }
    assert request(other.port, "GET", "/api/terminals/a?user_id=stranger", headers=upgrade).status == 403
    assert not pair.store.sizes(f"{pair.prefix}/records/users/stranger")


def test_the_port_for_nodes_answers_nobody_else(pair, other):
    port = int(
        pair.kubernetes.leases()[other.name]["metadata"]["annotations"]["wentle/address"].split(":")[1]
    )
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as plain:
        plain.sendall(f"GET /health HTTP/1.1\r\nAuthorization: Bearer {KEY}\r\n\r\n".encode())
        assert not plain.recv(100).startswith(b"HTTP")
    anyone = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    anyone.check_hostname, anyone.verify_mode = False, ssl.CERT_NONE
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as plain, pytest.raises(ssl.SSLError):
        anyone.wrap_socket(plain, server_hostname=other.name)


def test_metrics(pair, other, user):
    before = other.metric("forwarded_total")
    other.run(user, "true")
    assert other.metric("forwarded_total") == before + 1
    assert request(other.port, "GET", "/metrics").status == 401
    unkeyed = request(int(pair.nodes[0].metrics_port), "GET", "/metrics").body.decode()
    assert 'wentle_store_requests_total{operation="put",outcome="ok"}' in unkeyed and unkeyed.endswith(
        "# EOF\n"
    )
    assert request(int(pair.nodes[0].metrics_port), "GET", "/files/list").status == 404


@pytest.mark.parametrize("limit", ["--max-users=1", "--full-at=1M"])
def test_a_full_node_sends_new_sandboxes_elsewhere(cluster, limit):
    first, second = cluster.start(2, limit)
    fill = "head -c 2M /dev/zero > file; echo $NODE"
    assert first.run("one", fill) == "0\n"
    assert first.metric("fullness") >= 1
    assert first.run("two", fill) == "1\n"
    assert second.metric("fullness") >= 1
    assert first.execute("three", "true").status == 429
    assert second.run("one", "echo $NODE") == "0\n"
