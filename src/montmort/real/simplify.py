"""What no precision can show: that terms cancel, or that a value is exactly some rational.

These rewritings hold only where every part is defined: see `decide.require_defined`.
"""

from collections import defaultdict
from collections.abc import Hashable
from functools import reduce
from types import MethodType
from typing import cast

from flint import fmpq, fmpz

from montmort.errors import LimitExceeded, MontmortError, NotRational
from montmort.real.enclosure import ONE
from montmort.real.exact import not_rational, require_exact_size, to_fmpq
from montmort.real.expression import PRIMITIVES, Kernel, Node, apply, substituted, walk

# An exact step on b bits costs about b^1.3; this allows three steps of the largest size.
_EXACT_WORK = 2.0**34
QUICK_WORK = 2.0**24
_UNIT = Node(ONE)
_MAX_REOPENED_TERMS = 16
_MAX_LOGARITHMS = 200
_COEFFICIENT_BITS = 2**18


def cancel(root: Node) -> Node:
    """An equal expression in which like terms are collected, so that x - x is the constant 0."""
    nodes = list(walk(root))
    wanted = {root} | {x for node in nodes if not _is_linear(node) for x in node.operands}
    known: dict[Hashable, Node] = {}
    simplest: dict[Node, Node] = {}
    # A recurrence would have each step's long sum written out again in every later step.
    long_sums: set[Node] = set()
    for node in nodes:
        if not _is_linear(node):
            rebuilt = node.over(simplest)
            if rebuilt.head == "log" and rebuilt.operands[0].head == "exp":
                simplest[node] = rebuilt.operands[0].operands[0]
            else:
                simplest[node] = known.setdefault(_identity(rebuilt), rebuilt)
        elif node in wanted:
            terms = _terms(node, simplest, set() if node is root else long_sums)
            if len(terms) > _MAX_REOPENED_TERMS:
                long_sums.add(node)
            simplest[node] = known.setdefault(frozenset(terms.items()), _sum(terms))
    return simplest[root]


def _is_linear(node: Node) -> bool:
    if not isinstance(node.head, str):
        return node.constant is not None
    scaled = node.head == "multiply" and any(map(_is_coefficient, node.operands))
    return scaled or node.head == "add"


def _is_coefficient(node: Node) -> bool:
    """Longer fractions are multiplied only by `fold`, which counts the work."""
    return node.constant is not None and node.constant.height_bits() < _COEFFICIENT_BITS


def _identity(node: Node) -> Hashable:
    """Equal for nodes that are the same function of the same things."""
    if not isinstance(node.head, Kernel):
        return node.head, frozenset(node.operands) if node.head == "multiply" else node.operands
    function = node.head.ball
    parts = (function.__func__, function.__self__) if type(function) is MethodType else (function,)
    identity = tuple(getattr(part, "_node", part) for part in (*parts, *node.head.arguments))
    try:
        hash(identity)
    except TypeError:
        return node
    return identity


def _terms(root: Node, simplest: dict[Node, Node], closed: set[Node]) -> dict[Node, fmpq]:
    """The coefficient of each non-linear part in a linear expression, and of each `closed` sum."""
    weights: dict[Node, fmpq] = defaultdict(fmpq, {root: ONE})
    terms: dict[Node, fmpq] = defaultdict(fmpq)
    for node in reversed(
        list(walk(root, skip=lambda node: node in closed or not _is_linear(node)))
    ):
        weight = weights.pop(node)
        if node.constant is not None:
            terms[_UNIT] += weight * node.constant
        elif node.head == "add":
            for operand in node.operands:
                weights[operand] += weight
        else:
            factor, operand = sorted(node.operands, key=lambda x: x.constant is None)
            weights[operand] += weight * cast(fmpq, factor.head)
            weights[factor] += 0
    for node, weight in weights.items():
        terms[simplest[node]] += weight
    return {node: weight for node, weight in terms.items() if weight}


def _sum(terms: dict[Node, fmpq]) -> Node:
    parts = [_times(weight, node) for node, weight in terms.items()]
    return reduce(lambda x, y: apply("add", x, y), parts) if parts else Node(fmpq(0))


def _times(weight: fmpq, node: Node) -> Node:
    if node is _UNIT:
        return Node(weight)
    return node if weight == 1 else apply("multiply", Node(weight), node)


def expand(root: Node) -> Node:
    """An equal expression, with like terms collected after each kernel is written out."""
    written = {x: x.head.expansion() for x in walk(root) if isinstance(x.head, Kernel)}
    return cancel(substituted(root, written))


def fold(root: Node, allowed: float = _EXACT_WORK) -> tuple[Node, MontmortError | None]:
    """An equal expression with its rational parts made constants, and why any part was not."""
    folded: dict[Node, Node] = {}
    obstacle: MontmortError | None = None
    work = 0.0
    for node in walk(root):
        folded[node] = node.over(folded)
        if node.constant is None and all(folded[x].constant is not None for x in node.operands):
            try:
                if work > allowed:
                    raise LimitExceeded("the exact value takes too many long steps; ask for digits")
                value = _exact_value(folded[node])
            except (NotRational, LimitExceeded) as error:
                obstacle = obstacle if isinstance(obstacle, LimitExceeded) else error
            else:
                folded[node] = Node(value)
                work += value.height_bits() ** 1.3
    return folded[root], obstacle


def _exact_value(node: Node) -> fmpq:
    if isinstance(node.head, Kernel):
        value = node.head.exact(*node.head.arguments) if node.head.exact else None
        if value is None:
            raise not_rational()
        return to_fmpq(value)
    values = [x.head for x in node.operands if isinstance(x.head, fmpq)]
    require_exact_size(max(value.height_bits() for value in values))
    return PRIMITIVES[str(node.head)].exact(*values)


def exact_form(root: Node, allowed: float = _EXACT_WORK) -> tuple[Node, MontmortError | None]:
    """The simplest equal expression: a constant if one can be found, or else with the obstacle."""
    node, obstacle = fold(cancel(root), allowed)
    if obstacle is not None:
        node = _divide_out(cancel(_split_logarithms(expand(node))))
    if sum(not _is_linear(x) for x in walk(node)) > 1:  # Or else algebra has nothing to combine.
        from montmort.real.symbolic import rational_by_algebra

        if (reduced := rational_by_algebra(node)) is not node:
            node = fold(cancel(reduced), QUICK_WORK)[0]
    return node, obstacle


def _split_logarithms(root: Node) -> Node:
    """Write the logs of fractions, and of their powers, in logs of coprime whole numbers.

    Those are independent over the rationals, so every linear relation among the logs now cancels.
    """
    nodes = list(walk(root))
    powers = {x: power for x in nodes if x.head == "log" and (power := _as_power(x.operands[0]))}
    if not 0 < len(powers) <= _MAX_LOGARITHMS:
        return root
    factors = _coprime([part for base, _ in powers.values() for part in (base.p, base.q)])
    split: dict[Node, Node] = {}
    for node in nodes:
        split[node] = node.over(split)
        if node in powers:
            base, exponent = powers[node]
            times = {f: _times_in(f, base.p) - _times_in(f, base.q) for f in factors}
            logs = {apply("log", Node(fmpq(f))): fmpq(n) for f, n in times.items() if n}
            split[node] = apply("multiply", split.get(exponent, exponent), _sum(logs))
    return split[root]


def _as_power(node: Node) -> tuple[fmpq, Node] | None:
    base, exponent = node.operands if node.head == "power" else (node, _UNIT)
    value = base.constant
    return (value, exponent) if value and value > 0 and value.height_bits() < 2**12 else None


def _coprime(numbers: list[fmpz]) -> list[fmpz]:
    """Coprime numbers above 1, such that each of `numbers` is a product of their powers."""
    found: list[fmpz] = []
    while numbers:
        n = numbers.pop()
        if shared := next((f for f in found if f.gcd(n) > 1), None):
            found.remove(shared)
            common = shared.gcd(n)
            numbers += [common, shared // common, n // common]
        elif n > 1:
            found.append(n)
    return found


def _times_in(factor: fmpz, n: fmpz) -> int:
    times = 0
    while n % factor == 0:
        n, times = n // factor, times + 1
    return times


def _divide_out(root: Node) -> Node:
    """With like terms collected: replace x/y by the constant c wherever x is c·y term by term."""
    same = {node: node for node in walk(root)}
    divided: dict[Node, Node] = {}
    for node in same:
        if node.head == "multiply" and node.operands[1].head == "invert":
            sides = node.operands[0], node.operands[1].operands[0]
            top, bottom = (_terms(side, same, set()) for side in sides)
            ratios = {top[x] / bottom[x] for x in top} if top.keys() == bottom.keys() else ()
            if len(ratios) == 1:
                divided[node] = Node(min(ratios))
    return fold(cancel(substituted(root, divided)), QUICK_WORK)[0] if divided else root
