"""Threads, event loops, cancellation, Ctrl-C, `os.fork` and the interpreter's exit."""

import asyncio
import gc
import inspect
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import wentle
from conftest import PATIENCE


@pytest.mark.parametrize("name", [name for name in wentle.__all__ if name.startswith("Async")])
def test_twins_have_the_same_methods(name):
    def methods(cls):
        members = inspect.getmembers(cls, inspect.isfunction)
        return {name: it for name, it in members if not name.startswith("_") and name != "aclose"}

    blocking, twin = methods(getattr(wentle, name.removeprefix("Async"))), methods(getattr(wentle, name))
    assert blocking.keys() == twin.keys()
    for name, method in blocking.items():
        assert not inspect.iscoroutinefunction(method)
        # A twin returns the twins of what the other does.
        assert str(inspect.signature(method)) == str(inspect.signature(twin[name])).replace("Async", "")
        assert method.__doc__ and method.__doc__ == twin[name].__doc__


def test_threads_run_while_another_waits(sandbox):
    sandbox.run("mkfifo pipe")
    with ThreadPoolExecutor() as pool:
        reader = pool.submit(sandbox.run, "cat pipe")
        sandbox.run("echo across > pipe")
        assert reader.result(PATIENCE).stdout == "across\n"


def test_closing_wakes_a_thread_that_waits(sandbox):
    sandbox.run("mkfifo started")
    with ThreadPoolExecutor() as pool, sandbox.session() as shell:
        waiting = pool.submit(shell.run, "echo > started; sleep 1000")
        sandbox.run("cat started")
        shell.close()
        assert isinstance(waiting.exception(PATIENCE), wentle.ClosedError)


def test_several_loops_share_a_sandbox(async_sandbox):
    async def many(thread):
        results = await asyncio.gather(*(async_sandbox.run(f"echo {thread}.{n}") for n in range(40)))
        return [result.stdout for result in results]

    with ThreadPoolExecutor(4) as pool:
        outputs = list(pool.map(lambda thread: asyncio.run(many(thread)), range(4)))
    assert outputs == [[f"{thread}.{n}\n" for n in range(40)] for thread in range(4)]


def test_a_closed_loop_leaves_no_descriptor(async_sandbox):
    def descriptors():
        asyncio.run(async_sandbox.run("true"))
        gc.collect()
        return len(os.listdir("/proc/self/fd"))

    before = descriptors()
    assert min([descriptors() for _ in range(10)][-3:]) <= before


async def test_the_asyncio_forms():
    async with wentle.AsyncSandbox() as sandbox:
        async with sandbox.files.create("f") as file:
            await file.write("a\nb\n")
        async with sandbox.session() as shell, shell.popen("cat f") as process:
            assert [line async for line in process.stdout] == [b"a\n", b"b\n"]
        terminal = await asyncio.create_task(sandbox.terminal("printf hi; read"))
        assert await terminal.wait_for_input() == "waiting_for_input"
        assert str(terminal.screen()) == "hi"
        with pytest.raises(TimeoutError):
            await terminal.wait(0.01)
        await terminal.aclose()
        assert await terminal.wait() == -9


async def cancel(task):
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


async def test_cancelling_a_run_kills_all_of_it(async_sandbox):
    await async_sandbox.run("mkfifo held")
    task = asyncio.create_task(async_sandbox.run("exec > held; sleep 1000 & echo up; sleep 1000"))
    async with async_sandbox.popen("cat held") as watcher:
        assert await watcher.stdout.readline() == b"up\n"
        await cancel(task)
        assert await watcher.wait(PATIENCE) == 0, "no writer is left"


async def test_a_reader_that_never_has_to_wait_lets_the_loop_run(async_sandbox):
    async with async_sandbox.popen("yes") as process:
        await process.stdout.readline()
        others_ran = asyncio.Event()
        asyncio.get_running_loop().call_soon(others_ran.set)
        for _ in range(100):
            await process.stdout.read(0)
        assert others_ran.is_set()


async def test_a_session_survives_cancellation(async_sandbox):
    async with async_sandbox.session() as shell:
        await shell.run("mkfifo up; x=kept")
        task = asyncio.create_task(shell.run("echo > up; sleep 1000"))
        await async_sandbox.run("cat up")
        await cancel(task)
        assert (await shell.run("echo $x")).stdout == "kept\n"


@pytest.mark.parametrize("how", ["windows", "lines"])
async def test_reads_cancelled_at_any_step_lose_nothing(async_sandbox, how):
    script = r"for i in {1..300}; do printf 'h\303'; sleep 0.001; printf '\251llo %s\n' $i; done"
    job = await (async_sandbox.spawn(script) if how == "windows" else async_sandbox.popen(script))
    rng, text, cancelled, ended = random.Random(1), "", 0, False
    while not ended:
        task = asyncio.create_task(job.read(0.002) if how == "windows" else job.stdout.readline())
        for _ in range(rng.randrange(4)):
            await asyncio.sleep(rng.choice([0, 0.001, 0.003]))
        task.cancel()
        try:
            piece = await task
        except asyncio.CancelledError:
            cancelled += 1
            continue
        text += piece.output if how == "windows" else piece.decode()
        ended = piece.state == "exited" if how == "windows" else not piece
    assert cancelled and text == "".join(f"héllo {i}\n" for i in range(1, 301))


@pytest.mark.parametrize("form", ["blocking", "asyncio"])
def test_ctrl_c_interrupts_a_run_and_kills_it(python, form):
    program = """
        import asyncio, os, signal, sys, threading, wentle

        signal.signal(signal.SIGINT, signal.default_int_handler)
        ended = threading.Event()

        def ctrl_c(call):
            os.kill(os.getpid(), signal.SIGINT)
            call.ended.wait()
            ended.set()

        script, commands = "ctrl-c & while :; do :; done", {"ctrl-c": ctrl_c}
        try:
            if sys.argv[1] == "blocking":
                sandbox = wentle.Sandbox(commands=commands)
                sandbox.run(script)
            else:
                sandbox = wentle.AsyncSandbox(commands=commands)
                asyncio.run(sandbox.run(script))
        except KeyboardInterrupt:
            print("interrupted", ended.wait())
    """
    assert python(program, form) == "interrupted True\n"


def test_a_forked_child_is_refused_and_exits_cleanly(python):
    program = """
        import asyncio, gc, os, sys, wentle

        with wentle.Sandbox(commands={"f": lambda call: "parent"}) as sandbox, sandbox.session() as shell:
            busy, pipes = sandbox.spawn("while :; do f | cat; done"), sandbox.popen("yes")
            other = wentle.AsyncSandbox()
            uses = [
                lambda: sandbox.run("true"), lambda: shell.run("true"), sandbox.files.listdir, sandbox.fork,
                busy.read, busy.wait, busy.kill, pipes.stdout.readline,
                lambda: asyncio.run(other.run("true")), wentle.Sandbox, wentle.Runtime,
            ]
            for _ in range(5):
                if (child := os.fork()) == 0:
                    for use in uses:
                        try:
                            use()
                            sys.exit(f"{use} worked")
                        except wentle.ForkedError as error:
                            assert "spawn" in str(error)
                    del uses, use, busy, pipes, other
                    gc.collect()
                    sys.exit(0)
                assert os.waitpid(child, 0)[1] == 0
            print(shell.run("f").stdout, busy.state)
    """
    assert python(program) == "parent running\n"


def test_a_fork_before_the_first_sandbox_is_no_obstacle(python):
    program = """
        import os, wentle

        if os.fork():
            os.wait()
        print(wentle.Sandbox().run("echo ok").stdout, end="")
    """
    assert python(program) == "ok\nok\n"


def test_the_interpreter_exits_with_everything_running(python):
    program = """
        import asyncio, threading, time, wentle

        everyone = threading.Barrier(5)

        def stuck(call):
            everyone.wait()
            time.sleep(1000)

        def chatty(call):
            everyone.wait()
            while True:
                call.stdout.write("x")
                call.files.exists("missing")

        async def waiting(call):
            await asyncio.get_running_loop().run_in_executor(None, everyone.wait)
            await asyncio.Future()

        def forever():
            everyone.wait()
            while True:
                sandbox.run("quick")

        commands = {"stuck": stuck, "chatty": chatty, "waiting": waiting, "quick": lambda call: 0}
        sandbox = wentle.Sandbox(commands=commands)
        jobs = [sandbox.spawn(it) for it in ["stuck", "chatty", "waiting", "while :; do quick; done"]]
        terminal, shell = sandbox.terminal(), sandbox.session()
        threading.Thread(target=forever, daemon=True).start()
        everyone.wait()
        print("leaving")
    """
    for _ in range(5):
        assert python(program) == "leaving\n"
