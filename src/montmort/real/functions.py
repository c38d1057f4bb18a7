"""Elementary functions for plain Python formulas: a `Real` from numbers, SymPy from symbols."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from montmort.real.convert import parse
from montmort.real.enclosure import HALF, Enclosure
from montmort.real.exact import Rational, to_fraction
from montmort.real.expression import PI, Kernel, Node
from montmort.real.number import Real, derived

_HALF = Real(HALF)
pi = Real(PI)


def certified(
    ball: Callable[..., arb | Enclosure],
    *arguments: Any,
    exact: Callable[..., Rational | None] | None = None,
    symbolic: Callable[..., Any] | None = None,
    same_as: Callable[..., Real | None] | None = None,
    residue: Callable[..., Any] | None = None,
) -> Real:
    """A `Real` from a kernel. Each function is called, when needed, with `arguments`.

    `ball` runs at the working precision and returns a ball that contains the value, with a radius
    that shrinks as the precision grows. `exact` returns the rational value, or None if there is
    none, and calls `require_exact_size` first. `symbolic` returns a SymPy form, or None.
    `same_as` returns an equal `Real` whose terms may cancel against another value's, or None.
    `residue` also gets a prime, and returns what `exact` would modulo that, or None; it is a
    shortcut for `hash`.

    With named functions or methods and hashable arguments, the result can be pickled, and two
    such calls are known to be equal. Return a value near 1 as `1 - certified(its complement)`.

    >>> import flint
    >>> mm.real.certified(lambda n: flint.arb(n).zeta(), 3).digits(20)
    '1.2020569031595942854'
    """
    return Real(Node(Kernel(ball, arguments, exact, symbolic, same_as, residue)))


def is_symbolic(*values: object) -> bool:
    """Whether any of the `values` is a SymPy expression with a symbol. This never loads SymPy.

    >>> mm.real.is_symbolic(1, "x")
    False
    """
    for value in values:  # noqa: SIM110 (a generator would cost more than most formulas' steps)
        if getattr(value, "free_symbols", None):
            return True
    return False


def or_symbol(
    check: Callable[..., object], name: str, value: Any, *bounds: Any, **options: Any
) -> Any:
    """Read the parameter `name` with `check`; but pass its `value` through if it is symbolic.

    `bounds` and `options` go on to `check`.

    >>> from montmort.parameters import probability
    >>> mm.real.or_symbol(probability, "p", 0.25)
    Fraction(1, 4)
    """
    return value if is_symbolic(value) else check(name, value, *bounds, **options)


def lift(value: Any) -> Any:
    """`value` as a `Real`, so that / and ** on it are exact and lazy; a symbol as it is.

    >>> (mm.real.lift(1) / 3).fraction()
    Fraction(1, 3)
    """
    return value if is_symbolic(value) else Real(value)


def constant(x: Real) -> fmpq | None:
    """The value of `x` if it is a fraction that takes no work to find, or else None.

    >>> mm.real.constant(mm.Real(1) / 3), mm.real.constant(mm.real.sqrt(4))
    (1/3, None)
    """
    return x._node.constant


def plain(x: Real) -> Fraction | Real:
    """`x` as a `Fraction` if it is a `constant`, so that two calls with it are known to be equal.

    >>> mm.real.plain(mm.Real(1) / 3)
    Fraction(1, 3)
    """
    value = x._node.constant
    return x if value is None else to_fraction(value)


def _sympy(name: str, *arguments: Any) -> Any:
    import sympy

    return getattr(sympy, name)(*arguments)


def _applied(name: str, x: Any) -> Any:
    return _sympy(name, x) if is_symbolic(x) else derived(Node(name, (parse(x),)), x)


def exp(x: Any) -> Any:
    """e to the power `x`.

    >>> mm.real.exp(-10**6).digits(10)
    '3.296831478e-434295'
    """
    return _applied("exp", x)


def log(x: Any) -> Any:
    """The natural logarithm of `x`, which must be above 0.

    >>> mm.real.log(1000) / mm.real.log(10) == 3
    True
    """
    return _applied("log", x)


def expm1(x: Any) -> Any:
    """exp(`x`) - 1, with every digit however small `x` is.

    >>> mm.real.expm1("1e-999").digits(5)
    '1.0000e-999'
    """
    return exp(x) - 1


def log1p(x: Any) -> Any:
    """log(1 + `x`), with every digit however small `x` is.

    >>> mm.real.log1p("-1e-999").digits(5)
    '-1.0000e-999'
    """
    return log(1 + lift(x))


def sqrt(x: Any) -> Any:
    """The square root of `x`, which must be at least 0.

    >>> mm.real.sqrt("4/9").fraction()
    Fraction(2, 3)
    """
    return _sympy("sqrt", x) if is_symbolic(x) else Real(x) ** _HALF


def erf(x: Any) -> Any:
    """The error function at `x`: 2/√π times the integral of exp(-t²) from 0 to `x`.

    >>> mm.real.erf(1).digits(20)
    '0.84270079294971486934'
    """
    return _sympy("erf", x) if is_symbolic(x) else 1 - erfc(x)


def erfc(x: Any) -> Any:
    """1 - erf(`x`), with every digit however large `x` is.

    >>> mm.real.erfc(1000).digits(10)
    '1.860037049e-434298'
    """
    value = _applied("erfc", x)
    if isinstance(value, Real) and Real(x).ball() < 0:  # One form for ±x, so that they cancel.
        return 2 - _applied("erfc", -Real(x))
    return value


def gamma(x: Any) -> Any:
    """The gamma function at `x`, which may be anything but 0 or a negative whole number.

    >>> mm.real.gamma(6) == 120, mm.real.gamma("1/2").digits(10)
    (True, '1.772453851')
    """
    return _applied("gamma", x)


def loggamma(x: Any) -> Any:
    """The natural logarithm of gamma(`x`), for `x` above 0.

    >>> mm.real.loggamma(10**18).digits(22)
    '40446531673892822292.52'
    """
    return _applied("loggamma", x)


def floor(x: Any) -> Any:
    """The greatest `int` that is at most `x`.

    >>> mm.real.floor(1 - mm.real.exp(-1000))
    0
    """
    return _sympy("floor", x) if is_symbolic(x) else math.floor(Real(x))


def ceil(x: Any) -> Any:
    """The least `int` that is at least `x`.

    >>> mm.real.ceil(mm.real.exp(-1000))
    1
    """
    return _sympy("ceiling", x) if is_symbolic(x) else math.ceil(Real(x))
