"""The compiler and a large pure library: parse, unparse and compile."""

import ast

function = """
def f{0}(a, b=2, *c):
    for i in range({0}):
        a += [x * b for x in c if x > i]
    return a
"""
source = "".join(map(function.format, range(1500)))
print(len(compile(ast.unparse(ast.parse(source)), "", "exec").co_names))
