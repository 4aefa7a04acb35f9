"""Generators and sets: place ten queens."""

from collections.abc import Iterator


def boards(placed: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    row = len(placed)
    if row == 10:
        yield placed
    attacked = {column + side * (row - at) for at, column in enumerate(placed) for side in (-1, 0, 1)}
    for column in range(10):
        if column not in attacked:
            yield from boards((*placed, column))


print(sum(1 for _ in range(3) for _ in boards(())))
