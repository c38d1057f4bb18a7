"""On programs made at random, merging the states of loops gives the law that every path gives."""

import contextlib
import random
import textwrap

import montmort as mm
from montmort.experiments.function import outcome_of
from montmort.experiments.replay.explorer import Explorer
from montmort.experiments.replay.loops import merged

FRAME = """
def program(rng):
    def inner(xs, ys, a):
        global G
        def bump():
            nonlocal c
            c = 1 - c
        b = c = i = j = 0
        fuel, peek = 3, lambda: c
        with Ignoring():
{body}
        return {result}
    global G
    G, xs, ys = 0, [0, 1], [[0], [0]]
    return inner(xs, ys, 0), xs, ys, G
"""
VALUES = ["a", "b", "c", "i", "j", "0", "xs[0]", "peek()", "G", *["rng.randrange(2)"] * 8]
STATEMENTS = [
    "a = {}",
    "b = {} ^ {}",
    "a, b = {}, {}",
    "c = {}",
    "bump()",
    "xs[{}] = {}",
    "xs = xs[::-1]",
    "xs = ys[{}] * 2",
    "ys[{}] = ys[0]",
    "ys[{}][0] = {}",
    "b = 1 // {}",
    "a = sum([{} for _ in 'x'])",
    "G = {}",
]
LOOPS = [
    "for i in range(2):\n{0}",
    "for j in xs:\n{0}",
    "for i, j in enumerate(xs):\n{0}\nelse:\n{1}",
    "for row in ys:\n    row[0] = {value}\n{0}",
    "for i in range(1 + {value}): b ^= {value}",
    "while fuel > 0 and {value}:\n    fuel -= 1\n{0}",
    "while True:\n    if (fuel := fuel - 1) < 0:\n        break\n{0}",
]
BLOCKS = [
    "if {value}:\n{0}\nelse:\n{1}",
    "try:\n{0}\nexcept ZeroDivisionError:\n{1}",
    "try:\n{0}\nfinally:\n    a ^= {value}",
    "with Ignoring():\n{0}",
]


class Ignoring:
    def __enter__(self):
        pass

    def __exit__(self, kind, *_):
        return kind is ZeroDivisionError


def block(rng, depth, in_loop=False):
    lines = []
    for _ in range(rng.randint(1, 2)):
        if depth and rng.random() < 0.8:
            form = rng.choice(LOOPS + BLOCKS)
            parts = block(rng, depth - 1, in_loop or form in LOOPS), block(rng, 0, in_loop)
            lines.append(form.format(*parts, value=rng.choice(VALUES)))
        elif in_loop and rng.random() < 0.25:
            lines.append(f"if {rng.choice(VALUES)}:\n    {rng.choice(['break', 'continue'])}")
        else:
            lines.append(rng.choice(STATEMENTS).format(*rng.choices(VALUES, k=2)))
    return textwrap.indent("\n".join(lines), "    ")


def source(seed):
    rng = random.Random(seed)
    body = textwrap.indent(block(rng, 3), " " * 8)
    result = ", ".join(rng.sample(["a", "b", "c", "i", "j", "peek()", "xs"], 2))
    return FRAME.format(body=body, result=result)


def is_compared(seed):
    """False if the program has too many paths, or no loop that can be seen into."""
    exec(source(seed), names := {"Ignoring": Ignoring})
    program = names["program"]
    with contextlib.suppress(mm.LimitExceeded):
        table = mm.law_of(program, like=random.Random, max_paths=300).table()
        with Explorer([program], random.Random, 10**4) as explorer:
            for found in merged(explorer, outcome_of(program), may_stop_early=False):
                assert found.chances == table, source(seed)
                return True
    return False


def test_random_programs():
    assert sum(map(is_compared, range(40))) >= 20
