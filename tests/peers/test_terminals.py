"""The terminal routes, against open-terminal's. Each `test_differs_*` is a deliberate difference."""

import json
from contextlib import ExitStack

import pytest
from servers import KEY, PATIENCE
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

TERMINAL = "/api/terminals/<terminal>"
AUTH = json.dumps({"type": "auth", "token": KEY, "unknown": True})


@pytest.fixture
def attach(pair):
    """Makes `<terminal>` on both servers, and gives a function that opens a WebSocket to one side's."""
    ours, theirs = pair.create("<terminal>", "/api/terminals")
    assert ours == theirs == {"id": "<id>", "created_at": "<created_at>", "pid": "<pid>"}
    with ExitStack() as stack:

        def attach(side, first=AUTH, path=TERMINAL, headers=None):
            headers = side.headers | {"Authorization": None} | (headers or {})
            headers = {name: value for name, value in headers.items() if value is not None}
            url = f"ws://127.0.0.1:{side.server.port}{side.fill(path)}"
            socket = stack.enter_context(
                connect(url, additional_headers=headers, proxy=None, open_timeout=PATIENCE)
            )
            socket.send(first)
            return socket

        yield attach
    pair.each("DELETE", TERMINAL)


def read_until(socket, *endings):
    seen = b""
    while not any(ending in seen for ending in endings):
        # A text frame would not add to bytes.
        seen += socket.recv(PATIENCE)
    return seen


def at_prompt(socket):
    read_until(socket, b"$ ", b"# ")
    return socket


def farewell(socket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            socket.recv(PATIENCE)
    return closed.value.rcvd.code, closed.value.rcvd.reason


def test_managing(pair, attach):
    assert pair.get("/api/terminals") == [pair.get(TERMINAL)]
    for header in ["X-User-Id", "X-Session-Id"]:
        stranger = {"headers": {header: "stranger"}}
        assert pair.same("GET", "/api/terminals", **stranger) == []
        for method in ["GET", "DELETE"]:
            assert pair.same(method, TERMINAL, 404, **stranger) == {"error": "Session not found"}
    assert pair.same("DELETE", TERMINAL) == {"status": "deleted"}
    pair.get(TERMINAL, 404)
    assert pair.get("/api/terminals") == []


def test_typing_resizing_and_leaving(pair, attach):
    for side in pair.sides:
        socket = at_prompt(attach(side))
        socket.send(b"echo $TERM $(stty size) $((6 * 7))\n")
        read_until(socket, b"xterm-256color 24 80 42\r\n")
        for frame, size in [({"cols": 120, "rows": 40}, b"40 120"), ({"rows": 30}, b"30 80")]:
            for text in [json.dumps({"type": "resize", **frame}), '{"type": "ping"}', "not json"]:
                socket.send(text)
            socket.send(b"stty size\n")
            assert b"json" not in read_until(socket, size)
        socket.send(b"exit\n")
        assert farewell(socket) == (1000, "")
    pair.get(TERMINAL, 404)


def test_a_terminal_starts_in_the_sessions_directory(pair, attach):
    pair.same("DELETE", TERMINAL)
    pair.post("/files/mkdir", path="project")
    pair.post("/files/cwd", path="project")
    pair.create("<terminal>", "/api/terminals")
    for side in pair.sides:
        socket = at_prompt(attach(side))
        socket.send(b'echo "[$PWD]"\n')
        read_until(socket, side.fill("[<home>/project]").encode())


@pytest.mark.parametrize(
    "options, code",
    [
        ({"first": json.dumps({"type": "auth", "token": "wrong"})}, 4001),
        ({"first": json.dumps({"type": "auth", "token": 1})}, 4001),
        ({"first": json.dumps({"type": "resize", "token": KEY})}, 4001),
        ({"first": "[]"}, 4001),
        ({"first": "not json"}, 4001),
        ({"first": AUTH.encode()}, 4001),
        ({"headers": {"X-User-Id": "stranger"}}, 4004),
        ({"headers": {"X-User-Id": None}}, 4004),
        ({"headers": {"X-Session-Id": "stranger"}}, 4004),
        (
            {
                "first": json.dumps({"type": "auth", "token": KEY, "chat_id": "x"}),
                "headers": {"X-Session-Id": None},
            },
            4004,
        ),
    ],
)
def test_refused_attachments(pair, attach, options, code):
    ours, theirs = [farewell(attach(side, **options)) for side in pair.sides]
    assert ours == theirs
    assert ours[0] == code
    pair.get(TERMINAL)


@pytest.mark.parametrize("path", ["/api/terminals/00000000", "/execute"])
def test_refused_handshakes(pair, attach, path):
    for side in pair.sides:
        with pytest.raises(InvalidStatus, match="403"):
            attach(side, path=path)


def test_one_client_whose_leaving_ends_it(pair, attach):
    refusals = []
    for side in pair.sides:
        auth = json.dumps({"type": "auth", "token": KEY, "chat_id": side.headers["X-Session-Id"]})
        first = at_prompt(attach(side, auth, headers={"X-Session-Id": None}))
        refusals.append(farewell(attach(side)))
        first.close()
        while side.reply("GET", TERMINAL).status == 200:
            pass
    assert refusals == [(4009, "Session already connected")] * 2


def test_a_model_at_the_users_terminal(pair, attach):
    pair.get("/api/terminals/user/output", 404)
    pair.post("/api/terminals/user/input", 404, input="")
    sockets = [at_prompt(attach(side)) for side in pair.sides]
    pair.post("/api/terminals/user/input", input="echo 'a\\tb' $((6 * 7))\n")
    for socket in sockets:
        read_until(socket, b"a\\tb 42\r\n")
    for reply in pair.each("GET", "/api/terminals/user/output"):
        assert reply.body.keys() == {"output"}
        assert "a\\tb 42\r\n" in reply.body["output"]
    pair.same("GET", "/api/terminals/user/output", 404, headers={"X-Session-Id": "stranger"})


def test_settings(start_pair):
    pair = start_pair(MAX_SESSIONS="1")
    pair.post("/api/terminals")
    pair.post("/api/terminals", 429)


def test_differs_the_user_can_be_named_in_the_query(pair, attach):
    """Some versions of Open WebUI name it only there, and name no chat."""
    path = f"{TERMINAL}?user_id={pair.sides[0].headers['X-User-Id']}"
    ours, theirs = [
        attach(side, path=path, headers={"X-User-Id": None, "X-Session-Id": None}) for side in pair.sides
    ]
    at_prompt(ours)
    assert farewell(theirs)[0] == 4004


def test_differs_a_terminal_can_be_shared(pair, attach):
    """open-terminal ignores the option."""
    pair.same("DELETE", TERMINAL)
    pair.create("<terminal>", "/api/terminals?shared=true")
    for side in pair.sides:
        at_prompt(attach(side))
    ours, theirs = map(attach, pair.sides)
    at_prompt(ours)
    assert farewell(theirs)[0] == 4009
