"""To SymPy and back. Only imported on demand, since SymPy takes half a second to load."""

import operator
import sys
from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy
from flint import fmpq

from montmort.real.decide import require_defined
from montmort.real.enclosure import CLOSE
from montmort.real.expression import PI, Kernel, Node, apply, enclose, substituted, walk
from montmort.real.number import Real
from montmort.real.precision import working_precision
from montmort.real.simplify import cancel, expand, fold

# SymPy expands powers and factors radicands at sight, and recurses over what it is given.
_MAX_POWER = 1000
_MAX_ROOT = 12
_MAX_RADICAND_BITS = 256
_MAX_NODES = 400
# Python will not print a longer integer, and SymPy's gcd of one takes quadratic time.
_MAX_PRINTED = 10**sys.int_info.default_max_str_digits
_MAX_EXPANDED_NODES = 30
# evalf gives up on a form that cancels by much more than this.
_EVALF_BITS = 256

_FORMS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "multiply": operator.mul,
    "invert": lambda x: 1 / x,
    "power": operator.pow,
    "abs": sympy.Abs,
    "exp": sympy.exp,
    "log": sympy.log,
    "erfc": sympy.erfc,
    "gamma": sympy.gamma,
    "loggamma": sympy.loggamma,
}
_NAMES = {sympy.Add: "add", sympy.Mul: "multiply", sympy.Pow: "power"} | {
    _FORMS[name]: name for name in ("abs", "exp", "log", "erfc", "gamma", "loggamma")
}


class CertifiedNumber(sympy.AtomicExpr):  # type: ignore[misc]
    """A value with no closed form of a usable size. `evalf` gives any number of its digits."""

    __slots__ = ("value",)
    is_number = is_real = is_commutative = True
    value: Real

    def __new__(cls, value: Real) -> Any:
        number = super().__new__(cls)
        number.value = value
        return number

    def __getnewargs__(self) -> tuple[Real]:
        return (self.value,)

    def _hashable_content(self) -> tuple[int]:
        return (id(self.value._node),)

    def _eval_evalf(self, prec: int) -> Any:
        return sympy.Float(self.value._mpmath_(prec, "n"), precision=prec)

    def doit(self, **_: Any) -> Any:
        """The `Rational`, if only its length kept it from being one."""
        value = self.value._node.constant
        return self if value is None else _rational(value)

    def _sympystr(self, _: object) -> str:
        return repr(self.value)

    def _latex(self, _: object) -> str:
        return self.value._repr_latex_().strip("$")


def to_sympy(root: Node) -> Any:
    """A `Rational` if there is one; otherwise the closed form, as far as SymPy can hold it."""
    require_defined(root)
    node = fold(cancel(root))[0]
    # SymPy changes mpmath's precision while it looks at signs, so threads must take turns.
    with working_precision(_EVALF_BITS):
        form = _forms(node)[node]
        is_stable = form.is_Rational or enclose(expand(node)).ball().rel_accuracy_bits() > 0
    if not is_stable:
        return CertifiedNumber(Real(node))
    long = [x for x in form.atoms(sympy.Rational) if max(abs(x.p), x.q) >= _MAX_PRINTED]
    return form.xreplace({x: CertifiedNumber(Real(x)) for x in long})


def _forms(root: Node) -> dict[Node, Any]:
    if _written_size(root) > _MAX_NODES:
        return {root: CertifiedNumber(Real(root))}
    forms: dict[Node, Any] = {}
    for node in walk(root):
        head, operands = node.head, [forms[x] for x in node.operands]
        if isinstance(head, fmpq):
            form = _rational(head)
        elif isinstance(head, Kernel):
            form = _closed_form(head)
        else:
            form = _FORMS[head](*operands) if _is_tame(node, operands) else None
        forms[node] = CertifiedNumber(Real(node)) if form is None else sympy.sympify(form)
    return forms


def _written_size(root: Node) -> int:
    """The nodes, up to a little past the limit. SymPy visits a shared part each time it is used."""
    sizes: dict[Node, int] = {}
    for node in walk(root):
        sizes[node] = min(1 + sum(sizes[x] for x in node.operands), _MAX_NODES + 1)
    return sizes[root]


def _rational(value: fmpq) -> Any:
    if hasattr(sympy.Rational, "from_coprime_ints"):
        return sympy.Rational.from_coprime_ints(int(value.p), int(value.q))
    return sympy.Rational(int(value.p), int(value.q), 1)  # Before SymPy 1.14: their gcd is 1.


def _closed_form(kernel: Kernel) -> Any:
    if kernel.symbolic:
        return kernel.symbolic(*kernel.arguments)
    written = kernel.expansion()
    return None if written is None else _forms(written)[written]


def _is_tame(node: Node, operands: list[Any]) -> bool:
    """False where SymPy might expand a huge power (exp(n·log x) is one) or misjudge a sign."""
    name = node.head
    if name == "log" and not abs(enclose(node).ball()) > CLOSE:
        return False  # evalf gives 0 for the logarithm of a number close to 1.
    if name in ("erfc", "gamma", "loggamma"):  # SymPy multiplies factorials out.
        size = abs(enclose(node.operands[0]).ball())
        return bool(CLOSE**8 < size < _MAX_POWER) and not operands[0].is_Add
    if name == "power" or (name == "exp" and operands[0].has(sympy.log)):
        sizes = [max(abs(x.p), x.q).bit_length() for x in operands[0].atoms(sympy.Rational)]
        # A power of a power multiplies their exponents.
        outer = _coefficients(operands[-1])
        inner = [c for x in operands[0].atoms(sympy.Pow) for c in _coefficients(x.exp)] + [1]
        return max(sizes, default=0) <= _MAX_RADICAND_BITS and all(
            abs(a * b) <= _MAX_POWER and (a * b).q <= _MAX_ROOT for a in outer for b in inner
        )
    return not (name in ("log", "abs") and operands[0].has(sympy.Add))


def _coefficients(form: Any) -> list[Any]:
    return [term.as_coeff_Mul()[0] for term in sympy.Add.make_args(form)]


def rational_by_algebra(root: Node) -> Node:
    """An equal expression, with constants for parts such as sqrt(2)² and exp(log 3)."""
    with working_precision(_EVALF_BITS):
        forms = _forms(root)
        if _written_size(root) <= _MAX_EXPANDED_NODES:
            forms[root] = sympy.expand_mul(forms[root], deep=False)
    found = {x: form for x, form in forms.items() if form.is_Rational and x.constant is None}
    return substituted(root, {x: Node(fmpq(form.p, form.q)) for x, form in found.items()})


def from_sympy(expression: Any) -> Node | None:
    """An elementary constant expression as a graph; None for anything else."""
    if isinstance(expression, CertifiedNumber):
        return expression.value._node
    if expression is sympy.E:
        return apply("exp", Node(fmpq(1)))
    if expression is sympy.pi:
        return PI
    if getattr(expression, "is_Number", False):
        return Real(expression)._node if expression.is_finite else None
    if isinstance(expression, sympy.erf):
        return from_sympy(1 - sympy.erfc(*expression.args))
    name = _NAMES.get(type(expression))
    if name is None:
        return None
    operands = [x for x in map(from_sympy, expression.args) if x is not None]
    if len(operands) < len(expression.args):
        return None
    if len(operands) == 1:
        return apply(name, *operands)
    return reduce(lambda x, y: apply(name, x, y), operands)
