"""asyncio: a tree of tasks."""

import asyncio


async def branch(depth: int) -> int:
    if not depth:
        await asyncio.sleep(0)
        return 1
    return sum(await asyncio.gather(*(branch(depth - 1) for _ in range(6))))


print(sum(asyncio.run(branch(5)) for _ in range(4)))
