"""Servers in a sandbox."""

import pytest
import wentle
from conftest import PATIENCE


def test_a_server_is_listed_and_reached():
    with wentle.Sandbox() as sandbox:
        with pytest.raises(ConnectionRefusedError):
            sandbox.connect(80)
        with pytest.raises(TimeoutError, match="port 80"):
            sandbox.wait_for_port(80, timeout=0)
        sandbox.spawn("echo pong | nc -l 80 > heard")
        port = sandbox.wait_for_port(80, timeout=PATIENCE)
        assert sandbox.ports() == [port]
        assert (port.host, port.port, port.command) == ("0.0.0.0", 80, "nc")

        reader, writer = sandbox.connect(80)
        assert reader.readline() == b"pong\n"
        writer.write("ping")
        writer.close()
        assert reader.read() == b""
        assert sandbox.run("cat heard").stdout == "ping"


async def test_the_same_with_asyncio():
    async with wentle.AsyncSandbox() as sandbox:
        await sandbox.spawn("echo pong | nc -lN 80")
        await sandbox.wait_for_port(80)
        reader, _writer = sandbox.connect(80)
        assert await reader.read() == b"pong\n"
