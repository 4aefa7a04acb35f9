"""Running commands: to their end, as streams, in windows and on terminals."""

import errno
import math
import pickle
import signal
import subprocess
from pathlib import PurePosixPath

import pytest
import wentle
from conftest import PATIENCE


def test_a_result_is_a_completed_process(sandbox):
    result = sandbox.run("echo out; echo err >&2; exit 3")
    assert isinstance(result, subprocess.CompletedProcess)
    assert (result.returncode, result.stdout, result.stderr) == (3, "out\n", "err\n")
    assert result.args == "echo out; echo err >&2; exit 3"
    assert result.status.limit is None and result.later is None


def test_a_list_is_run_with_no_shell(sandbox):
    assert sandbox.run(["echo", "$HOME;", PurePosixPath("a b")]).stdout == "$HOME; a b\n"


def test_every_byte_is_kept_and_the_text_is_safe(sandbox):
    data = bytes(range(256)) * 4096
    result = sandbox.run("cat", input=data)
    assert result.stdout_bytes == data
    assert result.stdout == data.decode(errors="replace")


def test_directory_and_variables(monkeypatch):
    monkeypatch.setenv("HOST_SECRET", "x")
    with wentle.Sandbox(cwd="/home", env={"A": "é", "B": "1"}) as sandbox:
        script = 'echo "$PWD $A $B ${HOST_SECRET-unset}"'
        assert (
            sandbox.run(script, cwd=PurePosixPath("user"), env={"B": "2"}).stdout == "/home/user é 2 unset\n"
        )


def test_merged_streams_stay_in_order(sandbox):
    assert sandbox.run("echo 1; echo 2 >&2; echo 3", merge_stderr=True).stdout == "1\n2\n3\n"


def test_a_signal_gives_a_negative_code(sandbox):
    assert sandbox.run("kill -TERM $$").returncode == -signal.SIGTERM


def test_check_raises_an_error_that_subprocess_users_catch(sandbox):
    with pytest.raises(subprocess.CalledProcessError, match=r"status 2\.\nwhy$") as caught:
        sandbox.run("echo why >&2; exit 2", check=True)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, wentle.Error)
    assert (copy.returncode, copy.stderr, copy.result.stderr_bytes) == (2, "why\n", b"why\n")


def test_a_timeout_raises_with_the_output_so_far():
    with wentle.Sandbox(timeout=1) as sandbox:
        with pytest.raises(subprocess.TimeoutExpired) as caught:
            sandbox.run("echo started; trap '' TERM; while :; do :; done")
        assert (caught.value.timeout, caught.value.stdout) == (1, "started\n")
        assert sandbox.usage().processes == 0
    with wentle.Sandbox(timeout=0) as sandbox:
        assert sandbox.run("sleep 0.05", timeout=math.inf).returncode == 0


@pytest.mark.parametrize(
    ("grants", "script", "limit"),
    [
        ({"cpu_time": 0.05}, "while :; do :; done", "cpu_time"),
        ({"memory": 16 << 20}, "x=a; while :; do x=$x$x; done", "memory"),
        ({"disk": 1 << 20}, "yes > big", "disk"),
        ({"max_processes": 2}, "sleep 1 | sleep 1 | sleep 1", "processes"),
        ({"max_descriptors": 4}, "paste /etc/hosts /etc/passwd /etc/group", "descriptors"),
    ],
)
def test_limits_are_named(grants, script, limit):
    with wentle.Sandbox(**grants) as sandbox:
        assert sandbox.run(script).status.limit == limit


def test_endless_output_is_cut(sandbox):
    result = sandbox.run("yes", max_output=1000)
    assert (result.stdout, result.returncode, result.status.limit) == ("y\n" * 500, -9, "output")


def test_what_the_background_writes_comes_later(sandbox):
    result = sandbox.run("mkfifo go done; { read < go; echo late; echo > done; } & echo early")
    assert result.stdout == "early\n"
    sandbox.run("echo > go; read < done")
    assert [result.later.read().output, result.later.read().output] == ["late\n", ""]


@pytest.mark.parametrize(
    ("command", "options", "error", "message"),
    [
        (["no-such"], {}, FileNotFoundError, "command not found: 'no-such'"),
        (["/etc/passwd"], {}, PermissionError, "/etc/passwd"),
        ("true", {"cwd": "/nowhere"}, FileNotFoundError, "/nowhere"),
        ([], {}, ValueError, "empty"),
        ("a\0b", {}, ValueError, "NUL"),
        (b"true", {}, TypeError, "not bytes"),
        (["echo", 1], {}, TypeError, "not int"),
        ("true", {"input": 5}, TypeError, "not int"),
        ("true", {"env": {"A=": ""}}, ValueError, "name of a variable"),
        ("true", {"timeout": -1}, ValueError, "timeout must be"),
        ("true", {"cpu_time": math.nan}, ValueError, "cpu_time must be"),
        ("true", {"max_output": -1}, ValueError, "max_output must be"),
    ],
)
def test_a_bad_command_is_named(sandbox, command, options, error, message):
    with pytest.raises(error, match=message):
        sandbox.run(command, **options)


def test_streams_lose_nothing(sandbox):
    with sandbox.popen("seq 200000") as process:
        assert process.stdout.readline() == b"1\n"
        assert process.stdout.read(2) == b"2\n"
        assert process.state == "running", "it waits for its reader"
        assert sum(int(line) for line in process.stdout) == sum(range(3, 200001))
        assert process.wait() == 0
    assert process.returncode == 0


def test_a_conversation_over_pipes(sandbox):
    with sandbox.popen('while read x; do echo "<$x>"; done; echo bye >&2', stdin=True) as process:
        print("é", file=process.stdin, flush=True)
        assert process.stdout.readline() == "<é>\n".encode()
        process.stdin.close()
        assert process.stderr.read_text() == "bye\n"


def test_an_endless_line_is_refused_and_can_still_be_read(sandbox):
    with sandbox.popen("cat /dev/zero") as process:
        with pytest.raises(wentle.LimitError, match="in pieces"):
            process.stdout.readline()
        assert process.stdout.read(3) == bytes(3)
        with pytest.raises(AttributeError, match="stdin=True"):
            process.stdin.write("x")


def test_a_window_ends_at_a_prompt(sandbox):
    with sandbox.spawn("printf 'name? '; read name; echo hi $name; exit 4", stdin=True) as job:
        window = job.read(PATIENCE)
        assert (window.output, window.state, window.returncode) == ("name? ", "waiting_for_input", None)
        job.send("Ann\n")
        window = job.read(PATIENCE)
        assert (window.output, window.state, window.returncode) == ("hi Ann\n", "exited", 4)
        assert job.read(offset=0).output == "name? hi Ann\n"
        with pytest.raises(BrokenPipeError) as caught:
            job.send("more")
        assert caught.value.errno == errno.EPIPE


def test_a_character_is_not_split_between_windows(sandbox):
    with sandbox.spawn(r"printf 'h\303'; read; printf '\251llo \377\303'", stdin=True) as job:
        first = job.read(PATIENCE)
        job.close_stdin()
        second = job.read(PATIENCE)
    assert (first.output, second.output) == ("h", "éllo \ufffd\ufffd")
    assert first.output_bytes + second.output_bytes == b"h\xc3\xa9llo \xff\xc3"


def test_a_full_log_says_what_was_missed(sandbox):
    window = sandbox.spawn("printf 'aéééé'", log_capacity=5).read(PATIENCE)
    assert (window.output, window.missed, window.next_offset) == ("éé", 5, 9)
    assert wentle.excerpt("abcdefghij", 4) == "ab\n[6 bytes omitted]\nij"


def test_signals_and_waiting(sandbox):
    with sandbox.spawn(["sleep", "1000"]) as job:
        with pytest.raises(TimeoutError):
            job.wait(0.01)
        job.send_signal(signal.SIGSTOP)
        assert job.wait_for_input() == "stopped"
        job.send_signal(signal.SIGCONT)
        job.terminate()
        assert job.wait() == -signal.SIGTERM
        job.terminate()
        with pytest.raises(ValueError, match="not a signal"):
            job.send_signal(1000)
        with pytest.raises(ValueError, match="stdin=True"):
            job.send("x")


def test_leaving_the_block_kills_the_job(sandbox):
    with sandbox.spawn("trap '' TERM HUP; sleep 1000 & sleep 1000") as job:
        pass
    assert job.wait() == -signal.SIGKILL
    assert sandbox.usage().processes == 0


def test_a_terminal(sandbox):
    with sandbox.terminal(columns=40, rows=5, env={"PS1": "$ "}) as terminal:
        assert terminal.wait_for_input() == "waiting_for_input"
        terminal.resize(30, 6)
        terminal.send("clear; stty size; cat\r")
        terminal.wait_for_input()
        screen = terminal.screen()
        assert (str(screen), len(screen.rows), screen.cursor) == ("6 30", 6, (1, 0))
        terminal.send("\x03")
        terminal.wait_for_input()
        terminal.send("exit\r")
        assert terminal.wait() == 130


def test_a_session_keeps_its_state_through_failures(sandbox):
    with sandbox.session() as shell:
        shell.run("cd /tmp; x=1; f() { echo $PWD $x; }")
        assert shell.run("echo 'unclosed").returncode == 2
        with pytest.raises(wentle.TimeoutExpired):
            shell.run("sleep 1000", timeout=0.05)
        job = shell.spawn("read", stdin=True)
        assert job.wait_for_input() == "waiting_for_input"
        shell.interrupt()
        assert job.wait() != 0
        assert shell.popen("f").stdout.read() == b"/tmp 1\n"
        assert shell.run("cat", input="in").stdout == "in"
        with pytest.raises(TypeError, match="runs a script"):
            shell.run(["ls"])


def test_exit_ends_a_session(sandbox):
    shell = sandbox.session()
    assert shell.status is None
    assert shell.run("exit 7").status.ended_session
    with pytest.raises(wentle.SessionEndedError):
        shell.run("true")
    assert shell.status.returncode == 7
