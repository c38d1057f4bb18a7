"""Quantities: particular functions that a derivation names, and does not define."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import sympy as sp

from montmort import parameters
from montmort.derive.language.translation import Expr
from montmort.errors import InvalidArgument


class Meaning(NamedTuple):
    latex: str
    value: Callable[..., Any] | None
    up_to: int


def quantity(
    name: str,
    latex: str,
    *,
    positive: bool = False,
    value: Callable[..., Any] | None = None,
    up_to: int = 6,
) -> Expr:
    r"""A real function called `name`, known only through cited steps, and `positive` if so said.

    #1, #2, ... in `latex` stand for its arguments. If `value` is a function that gives its true
    value, every step about it, cited or not, is tested against that. It gets each argument as an
    int, a Fraction or a Real, and may return None where it has no answer. The tests keep the
    step's integers within `up_to` of 0, or near the edge of a domain that lies further out.

    >>> from sympy import symbols
    >>> n = symbols("n", integer=True, positive=True)
    >>> missed = mm.derive.quantity("missed", r"\Pr(M_{#1})", value=mm.never_drawn)
    >>> mm.derive.equal(missed(n), 1 / n, n >= 2, by=mm.derive.cited, reason="symmetry").found
    'at n = 2, the left side is 1/4 and the right is 1/2'
    """
    if not (isinstance(name, str) and isinstance(latex, str) and (not value or callable(value))):
        raise InvalidArgument("quantity takes a name and its LaTeX as text, and value= a function")

    def _latex(self: Expr, printer: Any, exp: str | None = None) -> str:
        if any(not 0 < int(place) <= len(self.args) for place in re.findall(r"#(\d)", latex)):
            raise InvalidArgument(f"{self} has too few arguments for its LaTeX, {latex}")
        body = re.sub(r"#(\d)", lambda match: printer._print(self.args[int(match[1]) - 1]), latex)
        return body if exp is None else rf"\left({body}\right)^{{{exp}}}"

    # SymPy tells functions apart by name and keywords, so the meaning must be a keyword.
    meaning = Meaning(latex, value, parameters.count("up_to", up_to, 1))
    sign = {"positive" if positive else "real": True}
    return sp.Function(name, __dict__={"_latex": _latex}, meaning=meaning, **sign)
