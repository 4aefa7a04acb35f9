"""Python functions as commands."""

import asyncio
import gc
import logging
import queue
import sys
import threading
import weakref

import pytest
import wentle
from conftest import PATIENCE


def upper(call):
    for line in call.stdin:
        call.stdout.write(line.upper())


async def async_upper(call):
    async for line in call.stdin:
        await call.stdout.write(line.upper())


both_kinds = pytest.mark.parametrize("function", [upper, async_upper])


def run(script, **commands):
    with wentle.Sandbox(commands=commands) as sandbox:
        return sandbox.run(script)


@both_kinds
def test_a_function_is_a_stage_of_a_pipeline(function):
    result = run("yes abc | upper | head -2; echo ${PIPESTATUS[1]}", upper=function)
    assert (result.stdout, result.stderr) == ("ABC\nABC\n141\n", "")


@both_kinds
def test_the_kernel_knows_when_a_function_wants_input(function):
    with wentle.Sandbox(commands={"upper": function}) as sandbox:
        job = sandbox.spawn("upper", stdin=True)
        job.send("a\n")
        window = job.read(PATIENCE)
        assert (window.output, window.state) == ("A\n", "waiting_for_input")


def test_what_a_call_is_given():
    def show(call):
        call.files.write_text("made", "here")
        print(call.name, call.args, call.env["X"], call.cwd, call.stdout.isatty(), file=call.stdout)
        return 3

    result = run("cd /tmp; X=é show 'a b' c; echo $? $(cat /tmp/made)", show=show)
    assert result.stdout == "show ['a b', 'c'] é /tmp False\n3 here\n"


def test_a_function_that_reads_nothing_takes_nothing():
    result = run("seq 3 | while read n; do say $n; done", say=lambda call: f"<{call.args[0]}>")
    assert result.stdout == "<1><2><3>"


def test_binary_data_passes_whole():
    script = "head -c 3000000 /dev/urandom > f; copy < f | cmp - f"
    assert run(script, copy=lambda call: call.stdin.read()).returncode == 0


def test_more_calls_at_once_than_the_queue_holds():
    everyone = threading.Barrier(100, timeout=PATIENCE)
    result = run("for i in {1..100}; do meet & done; wait", meet=lambda call: f"{everyone.wait()}\n")
    assert sorted(map(int, result.stdout.split())) == list(range(100))


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (lambda: int("x"), 1, "f: ValueError: invalid literal for int() with base 10: 'x'\n"),
        (lambda: sys.exit(5), 5, ""),
        (lambda: sys.exit("usage: f FILE"), 1, "f: usage: f FILE\n"),
        (lambda: True, 1, "f: TypeError: a command returns an exit code, its output or None, not bool\n"),
    ],
)
def test_a_failure_ends_only_that_command(is_async, body, status, message):
    async def coroutine_function(call):
        return body()

    result = run("f; echo $?", f=coroutine_function if is_async else lambda call: body())
    assert (result.stdout, result.stderr) == (f"{status}\n", message)


def test_the_traceback_goes_to_the_log(caplog):
    with caplog.at_level(logging.INFO, "wentle"):
        run("f", f=lambda call: 1 / 0)
    assert "Traceback" in caplog.text and "ZeroDivisionError" in caplog.text


def test_a_blocked_function_stalls_nothing_and_can_be_killed():
    calls, release = queue.Queue(), threading.Event()

    def stuck(call):
        calls.put(call)
        release.wait()

    commands = {"stuck": stuck, "upper": upper}
    with wentle.Sandbox(commands=commands, runtime=wentle.Runtime(threads=1)) as sandbox:
        job = sandbox.spawn("stuck")
        call = calls.get(timeout=PATIENCE)
        assert sandbox.run("echo a | upper").stdout == "A\n"
        job.kill()
        assert job.wait() == -9
        assert call.ended.wait(PATIENCE)
        with pytest.raises(BrokenPipeError):
            call.stdout.write("late")
        with pytest.raises(wentle.ClosedError):
            call.files.write_text("late", "")
    release.set()


def test_killed_calls_cannot_pile_up_threads():
    release = threading.Event()

    def stuck(call):
        call.stdout.write("in\n")
        release.wait()

    with wentle.Sandbox(commands={"stuck": stuck}, max_processes=3) as sandbox:
        for _ in range(3):
            with sandbox.popen(["stuck"]) as process:
                assert process.stdout.readline() == b"in\n"
            process.wait()
        assert "too many calls" in sandbox.run(["stuck"]).stderr
    release.set()


def test_a_function_may_use_its_own_sandbox():
    sandbox = wentle.Sandbox(commands={"inner": lambda call: sandbox.run(call.args).stdout})
    assert sandbox.run("inner inner echo deep").stdout == "deep\n"


async def test_a_coroutine_runs_on_the_callers_loop_and_is_cancelled_by_a_kill():
    started, cancelled = asyncio.Queue(), asyncio.Event()

    async def wait(call):
        started.put_nowait(asyncio.get_running_loop())
        try:
            await asyncio.Future()
        finally:
            cancelled.set()

    async with wentle.AsyncSandbox(commands={"forever": wait}) as sandbox, sandbox.spawn("forever") as job:
        assert await started.get() is asyncio.get_running_loop()
        job.kill()
        await cancelled.wait()


def test_coroutines_follow_a_sandbox_from_loop_to_loop():
    sandbox = wentle.AsyncSandbox(commands={"upper": async_upper})
    for _ in range(2):
        assert asyncio.run(sandbox.run("upper", input="a")).stdout == "A"


def test_functions_live_as_long_as_a_sandbox_or_its_fork():
    class Function:
        def __call__(self, call):
            return "alive"

    function = Function()
    function.sandbox = wentle.Sandbox(commands={"f": function})
    fork, alive = function.sandbox.fork(), weakref.ref(function)
    del function
    gc.collect()
    assert alive() is not None
    del fork
    gc.collect()
    assert alive() is None, "a cycle through a sandbox is collected"
    assert wentle.Sandbox(commands={"f": Function()}).fork().run("f").stdout == "alive"
