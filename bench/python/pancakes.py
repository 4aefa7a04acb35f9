"""Lists and slices: the most flips that any stack of nine pancakes takes."""

from itertools import permutations


def flips(stack: list[int]) -> int:
    count = 0
    while top := stack[0]:
        stack[: top + 1] = stack[top::-1]
        count += 1
    return count


print(max(flips(list(stack)) for stack in permutations(range(9))))
