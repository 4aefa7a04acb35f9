"""Times E2B's Python client against `wentle serve`, checking replies. Run: `cargo xtask bench-server`."""

import os
import statistics
import sys
import tempfile
import time

import servers
from e2b import Sandbox

WARM_UP, SAMPLES = 20, 300
STEPS = ["`Sandbox.create()`", "`commands.run` with `echo hello`", "`kill()`", "All three"]


def one_life() -> list[float]:
    """The seconds that each of the steps takes."""
    start = time.perf_counter()
    sandbox = Sandbox.create()
    created = time.perf_counter()
    printed = sandbox.commands.run("echo hello").stdout
    ran = time.perf_counter()
    was_killed = sandbox.kill()
    end = time.perf_counter()
    if printed != "hello\n" or not was_killed:
        sys.exit(f"The command printed {printed!r}, and kill() gave {was_killed}")
    return [created - start, ran - created, end - ran, end - start]


def column(*flags: str) -> list[str]:
    with servers.wentle(os.environ["WENTLE_BINARY"], *flags) as server:
        os.environ |= server.e2b_variables
        lives = [one_life() for _ in range(WARM_UP + SAMPLES)][WARM_UP:]
    return [
        f"{statistics.median(times) * 1e3:.2f} ms ({statistics.quantiles(times, n=100)[-1] * 1e3:.2f})"
        for times in zip(*lives, strict=True)
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as data:
        columns = column(), column("--data-dir", data)
    print(f"\nThrough E2B's client. Median (99th percentile) of {SAMPLES}.\n")
    print("| Step | In memory | With `--data-dir` |\n|---|---|---|")
    for row in zip(STEPS, *columns, strict=True):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
