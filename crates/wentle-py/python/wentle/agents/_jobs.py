"""The commands that a model looks in on, with `exec_command` and `write_stdin`."""

from __future__ import annotations

import asyncio
import contextlib
import time
from dataclasses import dataclass, field

from agents.sandbox.errors import PtySessionNotFoundError
from agents.sandbox.session import pty_types
from agents.sandbox.session.pty_types import PtyExecUpdate

from .. import AsyncJob, AsyncTerminal, Window

LOG_CAPACITY = 8 << 20


@dataclass
class _Entry:
    job: AsyncJob
    last_used: float = field(default_factory=time.monotonic)


class Jobs:
    """Jobs by the ids that the model knows. Output is taken only in the step that returns it."""

    def __init__(self) -> None:
        self._entries: dict[int, _Entry] = {}

    async def add(self, job: AsyncJob, wait: float | None, max_tokens: int | None) -> PtyExecUpdate:
        self._make_room()
        number = pty_types.allocate_pty_process_id(set(self._entries))
        self._entries[number] = _Entry(job)
        milliseconds = pty_types.clamp_pty_yield_time_ms(10_000 if wait is None else int(wait * 1000))
        try:
            return self._report(number, await job.read(milliseconds / 1000), max_tokens)
        except asyncio.CancelledError:
            # Nobody will ever learn its id.
            self._entries.pop(number, None)
            job.kill()
            raise

    async def write(
        self, number: int, keys: str, wait: float | None, max_tokens: int | None
    ) -> PtyExecUpdate:
        if number not in self._entries:
            raise PtySessionNotFoundError(session_id=number)
        entry = self._entries[number]
        entry.last_used, job = time.monotonic(), entry.job
        asked = 250 if wait is None else int(wait * 1000)
        wait = pty_types.resolve_pty_write_yield_time_ms(yield_time_ms=asked, input_empty=not keys) / 1000
        deadline = time.monotonic() + wait
        note = await _type(job, keys, wait) if keys else ""
        window = await job.read(max(0, deadline - time.monotonic()))
        if not (keys or window.output or window.missed or window.status):
            # It is still at the same prompt. Returning at once would have the model poll in a tight loop.
            with contextlib.suppress(TimeoutError):
                await job.wait(deadline - time.monotonic())
            window = await job.read()
        return self._report(number, window, max_tokens, note)

    async def kill_all(self) -> None:
        jobs = [entry.job for entry in self._entries.values()]
        self._entries.clear()
        for job in jobs:
            job.kill()
        for job in jobs:
            await job.wait()

    def _make_room(self) -> None:
        if len(self._entries) >= pty_types.PTY_PROCESSES_MAX:
            uses = [(number, it.last_used, it.job.state == "exited") for number, it in self._entries.items()]
            if (number := pty_types.process_id_to_prune_from_meta(uses)) is not None:
                self._entries.pop(number).job.close()

    def _report(self, number: int, window: Window, max_tokens: int | None, note: str = "") -> PtyExecUpdate:
        text = window.output + note
        if window.missed:
            text = f"[{window.missed} earlier bytes of output were dropped]\n{text}"
        if window.status:
            self._entries.pop(number, None)
            if window.status.limit:
                text += f"\n[the command reached the sandbox's {window.status.limit} limit]\n"
        text, original_tokens = pty_types.truncate_text_by_tokens(text, max_tokens)
        return PtyExecUpdate(
            None if window.status else number, text.encode(), window.returncode, original_tokens
        )


async def _type(job: AsyncJob, keys: str, wait: float) -> str:
    """Returns what the model must be told, if anything."""
    if not isinstance(job, AsyncTerminal):
        # The SDK looks for exactly these words.
        raise RuntimeError("stdin is not available for this process")
    try:
        await asyncio.wait_for(job.send(keys), wait)
    except BrokenPipeError:
        pass  # It has ended, as the window will say.
    except asyncio.TimeoutError:
        return "\n[the command is not reading its input, so only a part of it was sent]\n"
    return ""
