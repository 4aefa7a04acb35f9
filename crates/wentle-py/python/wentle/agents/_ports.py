"""Ports of the host's, on loopback, that lead to servers in a session's sandbox."""

from __future__ import annotations

import asyncio
import socket
import struct
from collections.abc import Callable

from .. import AsyncReader, AsyncSandbox, AsyncWriter, Error

HOST = "127.0.0.1"
CHUNK = 1 << 16

# As for `--publish`. Further clients of a port wait.
MAX_CLIENTS = 256


class ExposedPorts:
    def __init__(self, sandbox: Callable[[], AsyncSandbox]) -> None:
        """`sandbox` gives the present one, since restoring a session replaces it."""
        self._sandbox = sandbox
        self._listeners: dict[int, socket.socket] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def expose(self, port: int) -> int:
        """The host's port that leads to `port`. It stays the same until `close`."""
        if port not in self._listeners:
            listener = self._listeners[port] = socket.create_server((HOST, 0))
            listener.setblocking(False)
            self._keep(asyncio.create_task(self._accept(listener, port)))
        return int(self._listeners[port].getsockname()[1])

    async def close(self) -> None:
        """Frees the host's ports, and hangs up on their clients."""
        tasks, listeners, self._listeners = list(self._tasks), self._listeners, {}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for listener in listeners.values():
            listener.close()

    def _keep(self, task: asyncio.Task[None]) -> asyncio.Task[None]:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _accept(self, listener: socket.socket, port: int) -> None:
        places = asyncio.Semaphore(MAX_CLIENTS)
        while await places.acquire():
            try:
                client, _ = await asyncio.get_running_loop().sock_accept(listener)
            except OSError:
                # This process is out of descriptors, or the client has gone.
                places.release()
                await asyncio.sleep(0.1)
                continue

            def finish(_: object, client: socket.socket = client) -> None:
                client.close()
                places.release()

            self._keep(asyncio.create_task(self._serve(client, port))).add_done_callback(finish)

    async def _serve(self, client: socket.socket, port: int) -> None:
        # Until the response is whole, closing resets the connection. A plain close would pass for its end.
        _reset_on_close(client, True)
        try:
            reader, writer = self._sandbox().connect(port)
        except (OSError, Error):
            return
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        async with reader, writer:
            upload = asyncio.create_task(_upload(client, writer))
            try:
                await _download(reader, client)
                _reset_on_close(client, False)
                await upload
            except (OSError, Error):
                pass
            finally:
                upload.cancel()
                await asyncio.gather(upload, return_exceptions=True)


async def _upload(client: socket.socket, writer: AsyncWriter) -> None:
    async with writer:
        while data := await asyncio.get_running_loop().sock_recv(client, CHUNK):
            await writer.write(data)


async def _download(reader: AsyncReader, client: socket.socket) -> None:
    while data := await reader.read(CHUNK):
        await asyncio.get_running_loop().sock_sendall(client, data)
    client.shutdown(socket.SHUT_WR)


def _reset_on_close(client: socket.socket, resets: bool) -> None:
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", resets, 0))
