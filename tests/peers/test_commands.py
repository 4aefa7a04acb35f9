"""The `/execute` routes, against open-terminal's. Each `test_differs_*` is a deliberate difference."""

import json
import time
from pathlib import Path

import pytest
from servers import PATIENCE

STATUS = "/execute/<job>/status"


def start(pair, command, ready=""):
    """Starts a command as `<job>`, and waits until it has printed `ready`."""
    pair.create("<job>", "/execute", json={"command": command})
    deadline = time.monotonic() + PATIENCE
    for side in pair.sides:
        while ready not in (side.reply("GET", STATUS, params={"wait": 0.02}).body["output"] or ""):
            assert time.monotonic() < deadline


def finish(pair):
    return pair.get(STATUS, wait=PATIENCE)


@pytest.mark.parametrize(
    "command, exit_code, output",
    [
        ("echo hello", 0, "hello\r\n"),
        ("echo START; sleep 0.2; echo END", 0, "START\r\nEND\r\n"),
        ("", 0, []),
        ("echo out; echo err >&2; echo out; exit 3", 3, "out\r\nerr\r\nout\r\n"),
        (r"printf '\033[1mé\377'", 0, "\x1b[1mé\ufffd"),
        ("no-such-command 2>/dev/null", 127, []),
        ("kill -9 $$", -9, []),
        ("test -t 0 && test -t 1 && test -t 2 && stty size", 0, "24 80\r\n"),
        ("cat <<END\n$((6 * 7))\nEND", 0, "42\r\n"),
        ("env | grep -c ^OPEN_TERMINAL_", 1, "0\r\n"),
    ],
)
def test_running(pair, command, exit_code, output):
    result = pair.same("POST", "/execute", params={"wait": PATIENCE}, json={"command": command})
    assert (result["status"], result["exit_code"], result["output"]) == ("done", exit_code, output)


def test_a_long_output(pair):
    assert pair.run("seq 50000").split() == [str(number) for number in range(1, 50_001)]


def test_directory_and_environment(pair):
    pair.post("/files/mkdir", path="a/b")
    pair.post("/files/cwd", path="a")
    pair.run("cd /")
    for cwd, expected in [(None, "<home>/a"), ("", "<home>/a"), ("b/", "<home>/a/b"), ("<home>", "<home>")]:
        # Open WebUI repeats the query's arguments in the body.
        body = {"command": 'pwd; echo "$A$HOME"', "cwd": cwd, "env": {"A": "é $b", "HOME": "/h"}, "wait": 0}
        result = pair.same("POST", "/execute", params={"wait": PATIENCE, "tail": "null"}, json=body)
        assert (result["cwd"], result["output"]) == (expected, f"{expected}\r\né $b/h\r\n")


def test_a_reply_before_the_end(pair):
    for params in [{}, {"wait": 0}, {"wait": 0.05}]:
        ours, theirs = pair.create("<job>", "/execute", params=params, json={"command": "read line"})
        assert ours == theirs
        assert (ours["status"], ours["exit_code"], ours["next_offset"]) == ("running", None, 0)
        pair.post("/execute/<job>/input", input="\n")
        assert finish(pair)["status"] == "done"
    assert [it["status"] for it in pair.get("/execute")] == ["done"] * 3


def test_offset_and_tail(pair):
    # Each answer is awaited before the next question, so that each is an entry of its own.
    start(pair, 'stty -echo; printf 0; while read line; do printf "$line"; done', ready="0")
    for side in pair.sides:
        for offset in [1, 2]:
            side.request("POST", "/execute/<job>/input", json={"input": f"{offset}\n"})
            while not side.reply("GET", STATUS, params={"offset": offset, "wait": 0.02}).body["output"]:
                pass
    pages = [({}, "012", False), ({"offset": 1}, "12", False), ({"offset": 99}, [], False)]
    pages += [({"tail": 1}, "2", True), ({"tail": 3}, "012", False), ({"offset": 1, "tail": 2}, "12", False)]
    for params, output, truncated in pages:
        page = pair.get(STATUS, **params)
        assert (page["output"], page["truncated"]) == (output, truncated)
        assert [side.request("GET", STATUS, params=params).json()["next_offset"] for side in pair.sides] == [
            3,
            3,
        ]
    pair.same("DELETE", "/execute/<job>")


def test_input_and_its_escapes(pair):
    start(pair, "stty -echo; echo ready; od -An -tx1", ready="ready")
    for keys in [r"a\tb\\n\'\"\a\b\f\v", r"\x41\101\u00e9\U0001F600\q", "é😀", r"\n", r"\x04"]:
        assert pair.post("/execute/<job>/input", input=keys, process_id="ignored") == {"status": "ok"}
    assert "41 41 c3 a9" in finish(pair)["output"]
    pair.post("/execute/<job>/input", 400, input="late")


def test_input_is_echoed(pair):
    start(pair, 'printf "Name: "; read name; echo "Hello, $name"', ready="Name: ")
    pair.post("/execute/<job>/input", input=r"Ada\n")
    assert finish(pair)["output"] == "Name: Ada\r\nHello, Ada\r\n"


@pytest.mark.parametrize("force, exit_code", [("False", -15), ("True", -9)])
def test_killing(pair, force, exit_code):
    start(pair, "echo ready; exec sleep 100", ready="ready")
    assert pair.same("DELETE", "/execute/<job>", params={"force": force}, json={}) == {"status": "killed"}
    assert [finish(pair)[key] for key in ("status", "exit_code")] == ["killed", exit_code]
    pair.get("/execute")


def test_killing_what_has_ended(pair):
    start(pair, "exit 4")
    finish(pair)
    pair.same("DELETE", "/execute/<job>")
    assert finish(pair)["status"] == "done"


@pytest.mark.parametrize("header", ["X-User-Id", "X-Session-Id"])
@pytest.mark.parametrize("value", ["stranger", None])
def test_ownership(pair, header, value):
    start(pair, "true")
    stranger = {"headers": {header: value}}
    assert pair.same("GET", "/execute", **stranger) == []
    pair.same("GET", STATUS, 404, **stranger)
    pair.same("POST", "/execute/<job>/input", 404, json={"input": ""}, **stranger)
    pair.same("DELETE", "/execute/<job>", 404, **stranger)


def test_the_default_wait(start_pair):
    pair = start_pair(EXECUTE_TIMEOUT=str(PATIENCE))
    assert pair.post("/execute", command="sleep 0.2; echo done")["output"] == "done\r\n"
    assert pair.same("POST", "/execute?wait=0", json={"command": "read line"})["status"] == "running"


def test_differs_the_log_is_a_route(pair):
    """Wentle writes no log on the host, so no output depends on one. The lines are the same."""
    start(pair, "printf hello")
    finish(pair)
    ours, theirs = [side.request("GET", STATUS).json()["log_path"] for side in pair.sides]
    logs = [pair.sides[0].request("GET", ours).text, Path(theirs).read_text()]
    ours, theirs = [[json.loads(line) | {"ts": 0, "pid": 0} for line in log.splitlines()] for log in logs]
    assert ours == theirs


def test_differs_characters_are_never_split(pair):
    """open-terminal decodes each read alone."""
    command = r"printf '\342\202'; sleep 0.5; printf '\254'"
    ours, theirs = pair.each("POST", "/execute", params={"wait": PATIENCE}, json={"command": command})
    assert ours.body["output"] == "€"
    # On a busy machine both writes can fall into one read.
    assert theirs.body["output"] in ["\ufffd\ufffd", "€"]


def test_differs_ctrl_c_interrupts(pair):
    """open-terminal's PTY is not the command's controlling terminal, so the key only shows."""
    start(pair, "echo ready; read line; echo survived", ready="ready")
    pair.post("/execute/<job>/input", input=r"\x03")
    pair.each("POST", "/execute/<job>/input", json={"input": "\n"})
    ours, theirs = pair.each("GET", STATUS, params={"wait": PATIENCE})
    assert ours.body["exit_code"] == -2
    # Where `sh` is bash, it takes the terminal for itself.
    assert "survived" in theirs.body["output"] or Path("/bin/sh").resolve().name == "bash"


def test_differs_a_kill_cannot_be_ignored(pair):
    """open-terminal would wait for ever, so it is only asked whether the command is still there."""
    start(pair, "trap '' TERM; echo ready; read line", ready="ready")
    pair.sides[0].request("DELETE", "/execute/<job>")
    assert [it.body["exit_code"] for it in pair.each("GET", STATUS)] == [-9, None]
    pair.same("DELETE", "/execute/<job>?force=true")


def test_differs_a_sleeper_in_the_background_holds_nobody_up(pair):
    """open-terminal reports the end only when every process has closed the terminal."""
    start(pair, "trap '' HUP; sleep 100 & echo started", ready="started")
    assert pair.sides[0].reply("GET", STATUS, params={"wait": PATIENCE}).body["status"] == "done"
    assert pair.sides[1].reply("GET", STATUS, params={"wait": 0.2}).body["status"] == "running"
    pair.same("DELETE", "/execute/<job>?force=true")


def test_differs_bad_input_is_explained(pair):
    """open-terminal answers 500 to each of these."""
    start(pair, "read line")
    requests = [
        ("/execute", {"command": "true", "cwd": "missing"}, "missing"),
        ("/execute", {"command": "a\0b"}, "NUL"),
        ("/execute", {"command": "true", "env": {"A=B": ""}}, "A=B"),
        ("/execute/<job>/input", {"input": "lone \\"}, "escape"),
        ("/execute/<job>/input", {"input": r"\x4"}, "escape"),
    ]
    for path, body, cause in requests:
        ours, theirs = pair.each("POST", path, json=body, headers={"Connection": "close"})
        assert (ours.status, theirs.status) == (400, 500)
        assert cause in ours.body["detail"]
    pair.same("DELETE", "/execute/<job>")


def test_differs_a_request_can_be_repeated_safely(pair):
    """open-terminal does not know `Idempotency-Key`."""
    request = {"json": {"command": "echo >> runs; wc -l < runs"}, "headers": {"Idempotency-Key": "k"}}
    for expected in [["1\r\n", "1\r\n"], ["1\r\n", "2\r\n"]]:
        replies = pair.each("POST", "/execute", params={"wait": PATIENCE}, **request)
        assert [it.body["output"] for it in replies] == expected


def test_differs_users_have_files_of_their_own(pair):
    """open-terminal's users share all files, unless it may create accounts on its host."""
    pair.run("echo private > diary")
    replies = pair.each("GET", "/files/read?path=diary", headers={"X-User-Id": "stranger"})
    assert [it.status for it in replies] == [404, 200]
