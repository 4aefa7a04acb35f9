"""Method calls and allocation: build expression trees, then evaluate them."""


class Leaf:
    def __init__(self, value: int) -> None:
        self.value = value

    def evaluate(self) -> int:
        return self.value


class Sum(Leaf):
    def __init__(self, left: Leaf, right: Leaf) -> None:
        super().__init__(1)
        self.left, self.right = left, right

    def evaluate(self) -> int:
        return self.value + self.left.evaluate() + self.right.evaluate()


def tree(depth: int) -> Leaf:
    return Sum(tree(depth - 1), tree(depth - 1)) if depth else Leaf(2)


print(sum(tree(12).evaluate() for _ in range(120)))
