"""Measures `wentle serve` beside open-terminal, and checks every reply. Run: `cargo xtask bench-server`.

The clients are bare sockets, since an HTTP library would take longer over a request than Wentle does.
"""

import argparse
import asyncio
import json
import os
import socket
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import servers
from servers import Server

# Each round measures both servers, so that a slow spell of the machine falls on both.
ROUNDS = 10
BINARY, TEXT, CLOSE = 2, 1, 8


def encode_request(server: Server, method: str, target: str, body: Any = None, user: str = "bench") -> bytes:
    content = b"" if body is None else json.dumps(body).encode()
    return (
        f"{method} {target} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {server.key}\r\n"
        f"X-User-Id: {user}\r\nContent-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
    ).encode() + content


def content_length(head: bytes) -> int:
    return int(head.lower().split(b"content-length:")[1].split(b"\r\n")[0])


def printed(reply: dict[str, Any]) -> str | None:
    """What a command printed, if it succeeded."""
    if (reply.get("status"), reply.get("exit_code")) != ("done", 0):
        return None
    return "".join(entry["data"] for entry in reply["output"])


class Connection:
    """One kept-alive connection, which can become a WebSocket."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.socket = socket.create_connection(("127.0.0.1", server.port), servers.PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")

    def read_head(self, status: int) -> bytes:
        head = b""
        while (line := self.reader.readline()).strip():
            head += line
        if not head.startswith(b"HTTP/1.1 %d" % status):
            sys.exit(f"Expected status {status}, got {head!r}")
        return head

    def call(self, method: str, target: str, body: Any = None) -> Any:
        self.socket.sendall(encode_request(self.server, method, target, body))
        return json.loads(self.reader.read(content_length(self.read_head(200))))

    def attach(self, terminal: str) -> None:
        self.socket.sendall(
            f"GET /api/terminals/{terminal} HTTP/1.1\r\nHost: 127.0.0.1\r\nX-User-Id: bench\r\n"
            "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
        )
        self.read_head(101)
        self.send_frame(TEXT, json.dumps({"type": "auth", "token": self.server.key}).encode())

    def send_frame(self, opcode: int, payload: bytes) -> None:
        """Sends up to 125 bytes, under a mask of zeros."""
        self.socket.sendall(bytes([0x80 | opcode, 0x80 | len(payload), 0, 0, 0, 0]) + payload)

    def read_frame(self) -> bytes | None:
        """The next payload, or `None` when the server closes."""
        first, length = self.reader.read(2)
        if length >= 126:
            length = int.from_bytes(self.reader.read(2 if length == 126 else 8), "big")
        payload = self.reader.read(length)
        return None if first & 0x0F == CLOSE else payload

    def read_until(self, *endings: bytes) -> None:
        seen = b""
        while not any(ending in seen for ending in endings):
            if (payload := self.read_frame()) is None:
                sys.exit(f"The terminal closed after {seen!r}")
            seen += payload

    def close(self) -> None:
        self.reader.close()
        self.socket.close()


def new_terminal(control: Connection) -> Connection:
    """Creates a terminal, attaches to it and waits for its prompt."""
    terminal = control.call("POST", "/api/terminals")["id"]
    screen = Connection(control.server)
    screen.attach(terminal)
    screen.read_until(b"$ ", b"# ")
    return screen


def close_terminal(screen: Connection) -> None:
    """Leaves the shell, and waits until the server has closed the WebSocket."""
    screen.send_frame(BINARY, b"\x15exit\n")
    while screen.read_frame() is not None:
        pass
    screen.close()


def time_echo_hello(control: Connection, count: int) -> list[float]:
    times = []
    for _ in range(count):
        start = time.perf_counter()
        reply = control.call("POST", "/execute?wait=5", {"command": "echo hello"})
        times.append(time.perf_counter() - start)
        if printed(reply) != "hello\r\n":
            sys.exit(f"echo hello gave {reply}")
    return times


def time_prompt(control: Connection, count: int) -> list[float]:
    times = []
    for _ in range(count):
        start = time.perf_counter()
        screen = new_terminal(control)
        times.append(time.perf_counter() - start)
        close_terminal(screen)
    return times


def time_keystroke(control: Connection, count: int) -> list[float]:
    screen, times = new_terminal(control), []
    for index in range(count):
        key = b"qz"[index % 2 :][:1]
        start = time.perf_counter()
        screen.send_frame(BINARY, key)
        screen.read_until(key)
        times.append(time.perf_counter() - start)
    close_terminal(screen)
    return times


def percentile_99(times: list[float]) -> float:
    return statistics.quantiles(times, n=100, method="inclusive")[98]


def side_by_side(
    title: str, measure: Callable[[Connection, int], list[float]], count: int, pair: list[Server]
) -> None:
    times: list[list[float]] = [[] for _ in pair]
    for warm in [False] + [True] * ROUNDS:
        for server, kept in zip(pair, times, strict=True):
            control = Connection(server)
            taken = measure(control, count)
            control.close()
            if warm:
                kept += taken
    medians = [statistics.median(kept) for kept in times]
    cells = [f"{statistics.median(kept) * 1e3:.2f} ({percentile_99(kept) * 1e3:.2f})" for kept in times]
    print(f"| {title} | {len(times[0])} | {' | '.join(cells)} | {medians[1] / medians[0]:.1f}x |", flush=True)


async def one_user(server: Server, user: str, commands: int, times: list[float]) -> int:
    """Counts the wrong replies. Each command adds to one file and prints it, so any loss or mix-up shows."""
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    expected, wrong = "", 0
    for number in range(commands):
        command = f"echo {user}:{number} >> journal; cat journal"
        expected += f"{user}:{number}\r\n"
        start = time.perf_counter()
        writer.write(encode_request(server, "POST", "/execute?wait=60", {"command": command}, user))
        head = await reader.readuntil(b"\r\n\r\n")
        reply = json.loads(await reader.readexactly(content_length(head)))
        times.append(time.perf_counter() - start)
        if printed(reply) != expected or reply["command"] != command:
            wrong += 1
            print(f"{user}, command {number}: {reply}", file=sys.stderr)
    writer.close()
    return wrong


async def crowd(server: Server, users: int, commands: int) -> int:
    times: list[float] = []
    start = time.perf_counter()
    runs = [one_user(server, f"user{number}", commands, times) for number in range(users)]
    wrong = sum(await asyncio.gather(*runs))
    seconds = time.perf_counter() - start
    print(
        f"\n{users} concurrent users, {commands} commands each: {len(times)} replies, {wrong} wrong, "
        f"in {seconds:.1f} s ({len(times) / seconds:.0f} a second); "
        f"median {statistics.median(times) * 1e3:.0f} ms, 99th percentile {percentile_99(times) * 1e3:.0f} ms"
    )
    return wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=200)
    parser.add_argument("--commands", type=int, default=50)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        servers.wentle(os.environ["WENTLE_BINARY"]) as wentle,
        servers.open_terminal(scratch) as peer,
    ):
        print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}. Median (99th percentile), in ms.\n")
        print("| Measure | Samples | Wentle | open-terminal | Faster by |\n|---|---|---|---|---|")
        side_by_side("`POST /execute?wait=5`, `echo hello`", time_echo_hello, 50, [wentle, peer])
        side_by_side("A new terminal, until its prompt", time_prompt, 10, [wentle, peer])
        side_by_side("A keystroke's echo", time_keystroke, 40, [wentle, peer])
        if asyncio.run(crowd(wentle, options.users, options.commands)):
            sys.exit("Some replies were wrong.")


if __name__ == "__main__":
    main()
