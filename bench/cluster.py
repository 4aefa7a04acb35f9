"""Counts what nodes ask of a store with many paused sandboxes. Run: `cargo xtask bench-cluster [-- COUNT]`.

A hundred sandboxes are made through E2B's API. The rest are copies of one's record under new ids, of which a
sample is resumed and read. The store and the nodes share one machine, so requests say more than times would.
"""

import base64
import http.client
import json
import os
import random
import re
import struct
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from nodes import KEY, Cluster, Node
from services import BUCKET, Kubernetes, Store, Tap, request, round_trips, until

MADE = 100
SAMPLE = 20
WRITERS = 8

# Requests that are sent together must be seen to overlap.
DELAY = 0.5

Sandbox = dict[str, Any]


def control(node: Node, path: str, body: dict[str, Any] | None = None) -> Any:
    reply = request(node.port, "POST", path, body or {}, {"X-API-Key": KEY})
    assert reply.status < 300, reply.body
    return reply.body and reply.json


def create(node: Node) -> Sandbox:
    return control(node, "/v2/sandboxes", {"templateID": "base", "timeout": 3600})


def act(node: Node, sandbox: Sandbox, action: str) -> Any:
    return control(
        node, f"/sandboxes/{sandbox['sandboxID']}/{action}", {"timeout": 3600} if action == "connect" else {}
    )


def run(node: Node, sandbox: Sandbox, script: str) -> str:
    message = json.dumps({"process": {"cmd": "/bin/bash", "args": ["-ec", f"{script}; echo -n ."]}}).encode()
    headers = {"E2b-Sandbox-Id": sandbox["sandboxID"], "X-Access-Token": sandbox["envdAccessToken"]}
    headers["Content-Type"] = "application/connect+json"
    body = struct.pack(">BI", 0, len(message)) + message
    events = request(node.port, "POST", "/process.Process/Start", body, headers).body
    text = b"".join(map(base64.b64decode, re.findall(rb'"stdout":"(.*?)"', events))).decode()
    assert text.endswith(".") and b'"end"' in events, events
    return text[:-1]


def resident_mib(node: Node) -> float:
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{node.process.pid}/status").read_text())[1]) / 1024


def cpu_seconds(node: Node) -> float:
    user, system = Path(f"/proc/{node.process.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def until_released(*nodes: Node) -> None:
    until(lambda: not any(node.metric("held_records") for node in nodes), "releases")


def copy_record(cluster: Cluster, original: Sandbox, count: int) -> list[str]:
    folder, name = f"{cluster.prefix}/records/sandboxes", original["sandboxID"]
    text = until(
        lambda: b'"owner":null' in (it := cluster.store.request("GET", f"{folder}/{name}").body) and it
    )
    identity, names = json.loads(text)["id"], [name[:14] + os.urandom(13).hex() for _ in range(count)]

    def write(share: list[str]) -> None:
        with closing(http.client.HTTPConnection("127.0.0.1", cluster.store.port)) as connection:
            for new in share:
                record = text.decode().replace(name, new).replace(identity, os.urandom(8).hex())
                connection.request("PUT", f"/{BUCKET}/{folder}/{new}", record.encode())
                reply = connection.getresponse()
                assert reply.status == 200 and not reply.read()

    with ThreadPoolExecutor(WRITERS) as pool:
        list(pool.map(write, [names[start::WRITERS] for start in range(WRITERS)]))
    return names


def fill(cluster: Cluster, first: Node, second: Node, count: int) -> None:
    made = [create(first) for _ in range(MADE)]
    for sandbox in made:
        run(first, sandbox, "echo kept > file")
    print(f"A node that runs {MADE} small sandboxes: {resident_mib(first):.0f} MiB")
    for sandbox in made:
        act(first, sandbox, "pause")
    until_released(first)
    names = copy_record(cluster, made[0], count - MADE)
    sizes = cluster.store.sizes(f"{cluster.prefix}/records/sandboxes/")
    print(
        f"Paused sandboxes in the store: {len(sizes)}, of {sum(sizes.values()) / len(sizes):.0f} bytes each"
    )
    print(f"A node that has used none of them: {resident_mib(second):.0f} MiB")
    for name in random.sample(names, min(SAMPLE, len(names))):
        sandbox = act(second, {"sandboxID": name}, "connect")
        assert run(second, sandbox, "cat file") == "kept\n"
        act(second, sandbox, "pause")
    until_released(second)


def measure(tap: Tap, first: Node, second: Node, third: Node) -> None:
    @contextmanager
    def counting(what: str) -> Iterator[None]:
        tap.take()
        tap.delay = DELAY
        yield
        tap.delay, seen = 0, tap.take()
        sent = sum(it.sent for it in seen)
        requests = ", ".join(
            f"{n} {method}" for method, n in sorted(Counter(it.method for it in seen).items())
        )
        print(f"| {what} | {requests or 0} | {round_trips(seen)} | {sent / 1024:.1f} KiB |")

    print("\n| Operation | Requests | Round trips | Uploaded |\n|---|---|---|---|")
    with counting("Create a sandbox"):
        sandbox = create(first)
    with counting("A command that writes one small file"):
        run(first, sandbox, "echo hello > small")
    with counting("A command that writes 1,000 files of 4 KiB"):
        run(
            first,
            sandbox,
            "mkdir d{0..9}; for d in d?; do head -c 400K /dev/urandom | split -b 4K - $d/; done",
        )
    with counting("A command that changes one of them"):
        digest = run(first, sandbox, "echo more >> d5/aa; cat d?/* | sha256sum")
    with counting("A command that reads them all"):
        run(first, sandbox, "cat d?/* | wc")
    with counting("The same through another node, the first time"):
        run(second, sandbox, "cat d?/* | wc")
    with counting("The same again"):
        run(second, sandbox, "cat d?/* | wc")
    with counting("Fork"):
        fork = act(first, sandbox, "fork")[0]["sandbox"]
    act(first, fork, "pause")
    until(lambda: first.metric("held_records") == 1 and tap.exchanges[-1].end < float("inf"))
    with counting("Pause, and the release that follows"):
        act(first, sandbox, "pause")
        until(lambda: not first.metric("held_records") and tap.exchanges[-1].end < float("inf"))
    # The second node would send it back to the first, where it last found it.
    with counting("Resume on another node, and read them all"):
        act(third, sandbox, "connect")
        assert run(third, sandbox, "cat d?/* | sha256sum; echo $NODE") == digest + "2\n"

    run(third, sandbox, "head -c 100M /dev/urandom > large")
    before = cpu_seconds(third)
    for _ in range(5):
        run(third, sandbox, "date >> small")
    print(f"\nCPU time for a small change in a sandbox of 100 MiB: {(cpu_seconds(third) - before) / 5:.2f} s")


def main(count: int) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        store = Store(folder)
        stack.callback(store.stop)
        tap = stack.enter_context(Tap(store))
        cluster = stack.enter_context(closing(Cluster(folder, store, Kubernetes(folder, stack))))
        first, second, third = cluster.start(3, lease=120, tap=tap)
        fill(cluster, first, second, count)
        measure(tap, first, second, third)


if __name__ == "__main__":
    main(max(MADE, int(sys.argv[1])) if sys.argv[1:] else 100_000)
