"""The expression graph behind a `Real`, and its value as an enclosure.

Graphs can be deep (a sum of a million masses), so nothing here recurses.
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple, cast

from flint import arb, ctx, fmpq, nmod

from montmort.real import enclosure, special
from montmort.real.enclosure import NOTHING, ONE, ZERO, Enclosure
from montmort.real.exact import Rational, exact_power, not_rational

_FOLDED_BITS = 2**12
_LINEAR_NODES = 8
_EXACT = 2**29  # More bits than are ever asked for.


class Primitive(NamedTuple):
    """An operation's meaning on enclosures and on exact rationals."""

    enclose: Callable[..., Enclosure]
    exact: Callable[..., fmpq]
    cost: int = 1  # Roughly, in long products.


def _rational_only_at(argument: fmpq, value: fmpq) -> Callable[[fmpq], fmpq]:
    def exact(x: fmpq) -> fmpq:
        if x != argument:
            raise not_rational()
        return value

    return exact


def _exact_inverse(x: fmpq) -> fmpq:
    if not x:
        raise ZeroDivisionError("division by zero")
    return ONE / x


PRIMITIVES = {
    "add": Primitive(enclosure.add, operator.add),
    "multiply": Primitive(enclosure.multiply, operator.mul),
    "invert": Primitive(enclosure.invert, _exact_inverse),
    "power": Primitive(enclosure.power, exact_power, 64),
    "abs": Primitive(enclosure.absolute, abs),
    "exp": Primitive(enclosure.exp, _rational_only_at(ZERO, ONE), 64),
    "log": Primitive(enclosure.log, _rational_only_at(ONE, ZERO), 64),
    "erfc": Primitive(special.erfc, _rational_only_at(ZERO, ONE), 2**15),
    "gamma": Primitive(special.gamma, special.exact_gamma, 2**15),
    "loggamma": Primitive(special.loggamma, special.exact_loggamma, 2**15),
}


class Kernel(NamedTuple):
    """A leaf computed elsewhere: see `certified`."""

    ball: Callable[..., arb | Enclosure]
    arguments: tuple[Any, ...] = ()
    exact: Callable[..., Rational | None] | None = None
    symbolic: Callable[..., Any] | None = None
    same_as: Callable[..., Any] | None = None
    residue: Callable[..., Any] | None = None

    def enclose(self) -> Enclosure:
        found = self.ball(*self.arguments)
        return found if isinstance(found, Enclosure) else Enclosure(ZERO, found)

    def expansion(self) -> "Node | None":
        value = self.same_as(*self.arguments) if self.same_as else None
        return None if value is None else value._node


class Node(Enclosure):
    """A constant, a kernel, or a primitive (by name) applied to operands.

    Once evaluated, it is also the enclosure of its value that was found with `bits` bits.
    """

    __slots__ = ("bits", "head", "operands")

    def __init__(self, head: fmpq | Kernel | str, operands: tuple["Node", ...] = ()) -> None:
        self.head = head
        self.operands = operands
        self.bits = 0
        if type(head) is fmpq:
            self.anchor, self.rest, self.bits = head, NOTHING, _EXACT

    @property
    def constant(self) -> fmpq | None:
        return self.head if isinstance(self.head, fmpq) else None

    def over(self, replacements: "dict[Node, Node]") -> "Node":
        """This node with its operands replaced. It keeps its cache if they are unchanged."""
        operands = tuple(replacements[x] for x in self.operands)
        return self if operands == self.operands else Node(self.head, operands)


def apply(name: str, x: Node, y: Node | None = None) -> Node:
    """A primitive's node. Arithmetic on short constants is done at once."""
    a = x.head
    if y is None:
        if type(a) is fmpq and name in ("invert", "abs"):
            return Node(PRIMITIVES[name].exact(a))
        return Node(name, (x,))
    b = y.head
    if type(a) is fmpq and type(b) is fmpq:
        bits = a.height_bits() + b.height_bits()
        if name == "power":
            bits = bits * abs(int(b.p)) if b.q == 1 else _FOLDED_BITS
        if bits < _FOLDED_BITS:
            return Node(PRIMITIVES[name].exact(a, b))
    return Node(name, (x, y))


def negative(x: Node) -> Node:
    return Node(-x.head) if type(x.head) is fmpq else Node("multiply", (_MINUS_ONE, x))


def difference(x: Node, y: Node) -> Node:
    return apply("add", x, negative(y))


def quotient(x: Node, y: Node) -> Node:
    return apply("multiply", x, apply("invert", y))


def _sympy_pi() -> Any:
    import sympy

    return sympy.pi


_MINUS_ONE = Node(-ONE)
PI = Node(Kernel(arb.pi, symbolic=_sympy_pi))


def walk(root: Node, skip: Callable[[Node], bool] = lambda _: False) -> Iterator[Node]:
    """Each node once, operands first, without entering those that `skip` names."""
    seen: set[Node] = set()
    stack = [(root, False)]
    while stack:
        node, ready = stack.pop()
        if ready:
            yield node
        elif node not in seen and not skip(node):
            seen.add(node)
            stack.append((node, True))
            stack.extend([(operand, False) for operand in node.operands])


def substituted(root: Node, replacements: Mapping[Node, Node | None]) -> Node:
    """The graph with some nodes replaced. A node that is missing, or maps to None, stays."""
    rebuilt: dict[Node, Node] = {}
    for node in walk(root):
        rebuilt[node] = replacements.get(node) or node.over(rebuilt)
    return rebuilt[root]


def enclose(root: Node) -> Enclosure:
    """The value at the working precision, whose lock also guards the nodes' caches."""
    bits = ctx.prec
    stack = [root] if root.bits < bits else []
    while stack:
        node = stack[-1]
        for operand in node.operands:
            if operand.bits < bits:
                stack.append(operand)
                break
        else:
            head = stack.pop().head
            if isinstance(head, str):
                found = PRIMITIVES[head].enclose(*node.operands)
            else:
                found = cast(Kernel, head).enclose()
            node.anchor, node.rest, node.bits = found.anchor, found.rest, bits
    return root


def residue(root: Node, prime: int) -> Any:
    """The value modulo a prime, if it is built briefly from one kernel that knows its own."""
    nodes = list(islice(walk(root), _LINEAR_NODES + 1))
    kernels = [node.head for node in nodes if isinstance(node.head, Kernel)]
    if len(nodes) > _LINEAR_NODES or len(kernels) != 1 or not kernels[0].residue:
        return None
    values: dict[Node, Any] = {}
    for node in nodes:
        head = node.head
        if isinstance(head, Kernel):
            value = head.residue and head.residue(*head.arguments, prime=prime)
        elif isinstance(head, fmpq):
            value = nmod(head.p, prime) / head.q if head.q % prime else None
        elif head in ("add", "multiply"):
            value = PRIMITIVES[head].exact(*map(values.get, node.operands))
        else:
            return None
        if value is None:
            return None
        values[node] = value
    return values[root]


Listing = list[tuple[fmpq | Kernel | str, list[int]]]


def to_listing(root: Node) -> Listing:
    """The graph as a flat list, which pickles at any depth."""
    index = {node: place for place, node in enumerate(walk(root))}
    return [(node.head, [index[x] for x in node.operands]) for node in index]


def from_listing(listing: Listing) -> Node:
    nodes: list[Node] = []
    for head, places in listing:
        nodes.append(Node(head, tuple(nodes[place] for place in places)))
    return nodes[-1]
