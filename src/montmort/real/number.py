"""`Real`: a lazy real number whose every answer is certified."""

import math
import numbers
import operator
import sys
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from flint import arb, ctx, fmpq

from montmort import parameters
from montmort.errors import LimitExceeded, MontmortError, Undecided
from montmort.real import decide as ask
from montmort.real import text
from montmort.real.convert import parse, to_node
from montmort.real.decide import decide, sign
from montmort.real.exact import not_rational, to_fraction
from montmort.real.expression import (
    Listing,
    Node,
    apply,
    difference,
    enclose,
    from_listing,
    negative,
    quotient,
    residue,
    to_listing,
)
from montmort.real.precision import working_precision
from montmort.real.simplify import exact_form

_MAX_BITS = 2**20
_SIDE_BITS = 30
_IN_SIGHT_BITS = 128


def derived(node: Node, origin: Any) -> "Real":
    """A `Real` that rests on the same computed float as `origin` does, if there is one."""
    value = object.__new__(Real)
    value._node, value.rests_on = node, getattr(origin, "rests_on", None)
    return value


def _stand_in(x: "Real") -> float:
    """A finite float on the same side of -1, 0 and 1, which is all that an infinity looks at."""
    size = min(max(abs(float(x)), sys.float_info.min), sys.float_info.max)
    if size == 1:
        size = 2.0 ** sign((abs(x) - 1)._node)
    return sign(x._node) * size


def _arithmetic(
    plain: Callable[[Any, Any], Any], build: Callable[[Node, Node], Node]
) -> tuple[Callable[["Real", Any], "Real"], Callable[["Real", Any], "Real"]]:
    """An operator and its reflection. With an infinity or a NaN the result is a float."""

    def method(order: int) -> Callable[["Real", Any], Any]:
        def operate(self: "Real", other: Any) -> Any:
            if plain is operator.pow and order < 0:
                other = _unrounded_base(other)
            try:
                node = other._node if type(other) is Real else to_node(other)
            except ValueError:
                result = plain(*(_stand_in(self), float(other))[::order])
                return self if plain is operator.mod and math.isfinite(result) else result
            if node is None:
                return _declined(other)
            built = build(self._node, node) if order == 1 else build(node, self._node)
            return derived(built, other if self.rests_on is None else self)

        return operate

    return method(1), method(-1)


def _comparison(relation: Callable[[Any, Any], bool]) -> Callable[["Real", Any], bool]:
    def compare(self: "Real", other: Any) -> Any:
        if isinstance(other, complex) and not other.imag:
            other = other.real
        try:
            node = to_node(other)
        except ValueError:
            return relation(0, float(other))
        if node is not None:
            return relation(sign(difference(self._node, node)), 0)
        pytest = sys.modules.get("pytest")
        if pytest and relation is operator.eq and isinstance(other, type(pytest.approx(0))):
            return other == _Approximate(self)
        return _declined(other)

    return compare


def _declined(other: Any) -> Any:
    """Leave the operation to the other side, unless that would round a constant such as Euler's."""
    if isinstance(other, numbers.Real):
        raise parameters.out_of_range("the other number", other, "exact, or a float such as +x")
    return NotImplemented


def _unrounded_base(base: Any) -> Any:
    """Before Python 3.12.5, `Fraction ** x` hands x a float, and no hook sees the fraction."""
    caller = sys._getframe(1).f_back
    if caller is not None and caller.f_code is Fraction.__pow__.__code__:
        return caller.f_locals[caller.f_code.co_varnames[0]]
    return base


def _floored(x: Node, y: Node) -> Node:
    return Node(fmpq(math.floor(Real(quotient(x, y)))))


def _remainder(x: Node, y: Node) -> Node:
    return difference(x, apply("multiply", _floored(x, y), y))


def _numpy_method(name: str) -> Callable[["Real"], Any]:
    def method(self: "Real") -> Any:
        import numpy

        return getattr(numpy, name)(self)

    method.__name__ = name
    method.__doc__ = f"""NumPy's `{name}`, as a `Real`.

    >>> type(mm.Real(2).{name}()).__name__
    'Real'
    """
    return method


class Real:
    """A real number that is worked out only as far as each question needs.

    Every digit is correctly rounded, and a comparison is right or raises `Undecided`. Arithmetic
    with other numbers gives another `Real`. `value` is any finite number, or its text. `rests_on`
    is the computed float, if any, among the parameters that the number came from.

    >>> third = mm.Real("1/3")
    >>> (1 - third**10**6) < 1, f"{third:.20f}", float(third)
    (True, '0.33333333333333333333', 0.3333333333333333)
    """

    __slots__ = ("_node", "rests_on")
    _node: Node
    rests_on: parameters.Computed | None

    def __init__(self, value: Any = 0) -> None:
        self._node = value if type(value) is Node else parse(value)
        self.rests_on = getattr(value, "rests_on", None)

    def digits(self, digits: int = 50) -> str:
        """The value correctly rounded to so many significant `digits`, with ties to even.

        >>> (mm.Real(2) ** 0.5).digits(20)
        '1.4142135623730950488'
        """
        digits = parameters.count("digits", digits, 1)
        text.require_meaningful(digits, self.rests_on)
        return text.joined(*text.to_digits(self._node, digits))

    def fraction(self) -> Fraction:
        """The exact value. Raises `NotRational`, or `LimitExceeded` if it is too large.

        >>> mm.FixedPoints(n=5).pmf(0).fraction()
        Fraction(11, 30)
        """
        self._require_exact("a fraction")
        return self._fraction()

    def _require_exact(self, answer: str) -> None:
        if self.rests_on is not None:
            raise self.rests_on.refusal(f"{answer} would mislead")

    def _fraction(self) -> Fraction:
        ask.require_defined(self._node)
        node, obstacle = (self._node, None) if self._node.constant else exact_form(self._node)
        if node.constant is None:
            raise obstacle or not_rational()
        return to_fraction(node.constant)

    def ball(self, bits: int | None = None) -> arb:
        """An Arb ball that contains the value, with a relative radius of at most 2^-bits.

        Without `bits`, as in a kernel, it is one evaluation at the working precision.

        >>> mm.Real("1/3").ball(20).str(5, radius=False)
        '0.33333'
        """
        if bits is None:
            with working_precision(ctx.prec):
                return enclose(self._node).ball()
        if (bits := parameters.count("bits", bits)) > _MAX_BITS:
            raise LimitExceeded(f"{bits:,} bits were asked for; the limit is {_MAX_BITS:,}")
        return decide(self._node, bits, lambda x: ask.accurate_ball(x, bits))

    __add__, __radd__ = _arithmetic(operator.add, partial(apply, "add"))
    __sub__, __rsub__ = _arithmetic(operator.sub, difference)
    __mul__, __rmul__ = _arithmetic(operator.mul, partial(apply, "multiply"))
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv, quotient)
    __floordiv__, __rfloordiv__ = _arithmetic(operator.floordiv, _floored)
    __mod__, __rmod__ = _arithmetic(operator.mod, _remainder)
    __pow__, __rpow__ = _arithmetic(operator.pow, partial(apply, "power"))

    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __divmod__(self, other: Any) -> tuple["Real", "Real"]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple["Real", "Real"]:
        return other // self, other % self

    def __neg__(self) -> "Real":
        return derived(negative(self._node), self)

    def __pos__(self) -> "Real":
        return self

    def __abs__(self) -> "Real":
        return derived(apply("abs", self._node), self)

    def __bool__(self) -> bool:
        return sign(self._node) != 0

    def __hash__(self) -> int:
        try:
            # Python hashes a fraction as its size modulo a prime, with its sign.
            if (found := residue(self._node, sys.hash_info.modulus)) is not None:
                return hash(-int(-found) if found and self < 0 else int(found))
            return hash(self._fraction())
        except MontmortError:
            return hash(float(self))

    def __float__(self) -> float:
        return decide(self._node, 53, ask.to_float)

    def __complex__(self) -> complex:
        return complex(float(self))

    def __floor__(self) -> int:
        return ask.decide_to_units(self._node, 64, ask.floor)[0]

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __trunc__(self) -> int:
        below, is_whole = ask.decide_to_units(self._node, 64, ask.floor)
        return below + (below < 0 and not is_whole)

    __int__ = __trunc__

    def __round__(self, places: int | None = None) -> Any:
        units = text.to_places(self._node, operator.index(places or 0), self.rests_on)
        return units if places is None else units * Real(10) ** -places

    @property
    def real(self) -> "Real":
        """The number itself, as for a float.

        >>> mm.Real(2).real
        Real(2)
        """
        return self

    @property
    def imag(self) -> int:
        """Zero, as for a float.

        >>> mm.Real(2).imag
        0
        """
        return 0

    # NumPy's functions look for these on each item of an array of objects.
    conjugate, fabs, rint, sqrt = map(_numpy_method, ("conjugate", "fabs", "rint", "sqrt"))
    exp, exp2, expm1 = map(_numpy_method, ("exp", "exp2", "expm1"))
    log, log2, log10, log1p = map(_numpy_method, ("log", "log2", "log10", "log1p"))

    def __format__(self, specification: str) -> str:
        if not specification:
            return str(self)
        return text.formatted(self._node, specification, self.rests_on)

    def __str__(self) -> str:
        """Fifteen digits, less any trailing zeros that only have more zeros in sight after them."""
        mantissa, exponent = text.to_digits(self._node, text.SHOWN_DIGITS)
        if mantissa.endswith("0"):
            with working_precision(_IN_SIGHT_BITS):
                if (self / Real(10) ** (exponent or 0) - Real(mantissa)).ball().contains(0):
                    mantissa = text.without_trailing_zeros(mantissa)
        return text.joined(mantissa, exponent)

    def __repr__(self) -> str:
        try:
            return f"Real({self})"
        except (MontmortError, ZeroDivisionError) as error:
            return f"Real(<{error}>)"

    def _repr_latex_(self) -> str:
        mantissa, _, exponent = str(self).partition("e")
        return rf"${mantissa} \times 10^{{{int(exponent)}}}$" if exponent else f"${mantissa}$"

    def _mpmath_(self, prec: int, rounding: str) -> Any:
        """mpmath rounds this to make an mpf, but compares with it as it is.

        So it must lie on the value's side of every mpf, where that side can be told.
        """
        import mpmath

        text.require_meaningful(mpmath.libmp.prec_to_dps(prec), self.rests_on)
        bits = prec + _SIDE_BITS
        try:
            found = decide(self._node, bits, lambda x: ask.rounded_to_odd(x, bits))
        except Undecided:
            found = decide(self._node, prec, lambda x: ask.significant(x, 2, prec))
        return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(*found))

    def _sympy_(self) -> Any:
        from montmort.real.symbolic import to_sympy

        self._require_exact("an exact formula")
        return to_sympy(self._node)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        from montmort.real.arrays import to_array

        return to_array(self, dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        from montmort.real.arrays import apply_ufunc

        return apply_ufunc(ufunc, method, inputs, options)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (to_listing(self._node), self.rests_on)

    def __deepcopy__(self, _: object) -> "Real":
        return self


numbers.Real.register(Real)


class _Approximate(Real):
    """A value on its way to a comparison within a tolerance, which has no use for an exact tie."""

    __slots__ = ()
    __hash__ = Real.__hash__

    def __eq__(self, other: object) -> bool:
        try:
            return Real(self) == other
        except Undecided:
            return False


def _unpickle(listing: Listing, rests_on: parameters.Computed | None = None) -> Real:
    return derived(from_listing(listing), rests_on)
