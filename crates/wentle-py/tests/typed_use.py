"""What a type checker must make of the package. Under `--strict`, a needless `ignore` fails too."""

import wentle
from typing_extensions import assert_type


def plain(call: wentle.Call) -> bytes:
    return call.stdin.read()


async def coroutine(call: wentle.AsyncCall) -> str:
    return await call.files.read_text(call.args[0])


def blocking() -> None:
    with wentle.Sandbox(commands={"plain": plain, "coroutine": coroutine}) as sandbox:
        assert_type(sandbox.run("true", timeout=1).stdout, str)
        assert_type(sandbox.fork(), wentle.Sandbox)
        assert_type(sandbox.session().popen("true").stdout, wentle.Reader)
        assert_type(sandbox.terminal().read(1), wentle.Window)
        sandbox.run("true", timeout="1")  # type: ignore[arg-type]
        sandbox.run("true", no_such=True)  # type: ignore[call-arg]


async def with_asyncio() -> None:
    async with wentle.AsyncSandbox() as sandbox, sandbox.session() as shell:
        assert_type(shell, wentle.AsyncSession)
        assert_type(await shell.run("true"), wentle.CompletedProcess)
        assert_type(await sandbox.terminal(), wentle.AsyncTerminal)
        assert_type(await (await sandbox.files.open("f")).readline(), bytes)
        sandbox.run("true")  # type: ignore[unused-coroutine]
