"""What a step asserts, as the user wrote it, and how that is shown."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import sympy as sp
from flint import fmpz
from sympy.core.alphabets import greeks
from sympy.printing.latex import LatexPrinter
from sympy.printing.printer import Printer
from sympy.printing.str import StrPrinter

from montmort.derive.language.translation import Expr
from montmort.errors import InvalidArgument, LimitExceeded
from montmort.exhibits import Math
from montmort.parameters import shown

Relation = Literal["=", "<=", "<", "->"]
Side = Literal["+", "-"] | None
Where = Any  # One condition, or several.

MAX_DIGITS = 200
MAX_LEVELS, MAX_PARTS = 80, 50_000
_SIGNS = {"=": "=", "<=": r"\le", "<": "<"}
_COMMANDS = {*greeks, *map(str.title, greeks), "varepsilon", "varphi", "vartheta", "ell", "prime"}
_COMMANDS |= {"hat", "widehat", "bar", "overline", "tilde", "widetilde", "vec", "dot", "star"}
_COMMANDS |= {"mathrm", "mathbf", "mathbb", "mathcal", "boldsymbol", "text", "min", "max", "infty"}
_ASSUMED = [
    ("is_positive", sp.Gt),
    ("is_negative", sp.Lt),
    ("is_nonnegative", sp.Ge),
    ("is_nonpositive", sp.Le),
    ("is_nonzero", sp.Ne),
]


def exact(value: object, kind: type = sp.Expr) -> Expr:
    """Text is refused along with floats: SymPy would run it as Python."""
    if isinstance(value, bool) and kind is not sp.Expr:
        raise InvalidArgument(
            f"Python has already decided a condition to be {value}; "
            "write Ne(x, 0) for x != 0, and Eq(x, 0) for x == 0"
        )
    expr: Expr = None
    with suppress(sp.SympifyError):
        expr = sp.sympify(value, strict=True)
    if not issubclass(type(expr), kind):
        wanted = "expression" if kind is sp.Expr else "relation, such as x > 0"
        raise InvalidArgument(f"{shown(value)} is not a SymPy {wanted}")
    _limit_size(expr)
    if floats := expr.atoms(sp.Float):
        raise InvalidArgument(
            f"{text(expr)} holds the float {float(min(floats))}; a step must be exact, "
            "so write a fraction such as sympy.Rational(1, 4)"
        )
    return expr


def _limit_size(expr: Expr) -> None:
    """SymPy's own walks recurse, and visit a shared part once for each use."""
    level, size = [expr], 0
    for _ in range(MAX_LEVELS):
        size += sum(len(each.args) for each in level)
        if size > MAX_PARTS:
            break
        if not (level := [arg for each in level for arg in each.args]):
            return
    raise LimitExceeded(
        f"an expression may have at most {MAX_PARTS:,} parts, nested {MAX_LEVELS} deep"
    )


def conditions(where: Where) -> tuple[Expr, ...]:
    several = isinstance(where, Iterable) and not isinstance(where, str)
    given = where if several else [] if where is None else [where]
    return tuple(exact(each, sp.logic.boolalg.Boolean) for each in given)


def over(top: Expr, bottom: Expr) -> Expr:
    """`top`/`bottom` as written. SymPy would cancel it, or turn a division by 1/x into a product.

    >>> from sympy import Symbol
    >>> x = Symbol("x", real=True)
    >>> mm.derive.equal(mm.derive.over(x, x), 1).counterexample
    {x: 0}
    """
    return sp.Mul(exact(top), sp.Pow(exact(bottom), -1, evaluate=False), evaluate=False)


def _digits(whole: int) -> str:
    """Python refuses to print a very long integer, and nobody would read it."""
    digits = str(fmpz(whole))
    if len(digits) <= MAX_DIGITS:
        return digits
    return f"{digits[:12]}...{digits[-6:]}[{len(digits)} digits]"


class _PositiveFirst(Printer):  # type: ignore[misc]
    """n - k, where SymPy writes -k + n."""

    def _as_ordered_terms(self, expr: Expr, order: str | None = None) -> list[Expr]:
        terms = super()._as_ordered_terms(expr, order)
        first = next((i for i, each in enumerate(terms) if not _is_subtracted(each)), 0)
        return [terms[first], *terms[:first], *terms[first + 1 :]]


def _is_subtracted(term: Expr) -> bool:
    lead = term.args[0] if term.is_Mul else term
    return bool(lead.is_Rational and lead.p < 0)


class _Text(_PositiveFirst, StrPrinter):  # type: ignore[misc]
    def _print_Rational(self, x: Expr) -> str:
        return _digits(x.p) if x.q == 1 else f"{_digits(x.p)}/{_digits(x.q)}"

    _print_Integer = _print_Rational


def _is_mathematics(name: str) -> bool:
    """Whether a name is letters and scripts, with no command but accents, fonts and Greek."""
    rest, groups = re.sub(r"\\([A-Za-z]+)", lambda m: "x" if m[1] in _COMMANDS else "$", name), 1
    while groups:
        rest, groups = re.subn(r"\{([^{}]*)\}", r"(\1)", rest)
    return bool(re.fullmatch(r"[\w^'*+\-,.() ]+", rest))


def _as_text(name: str) -> str:
    """Wide forms look like the signs that they replace, and mean nothing to TeX or Markdown."""
    wide = {ord(sign): ord(sign) + 0xFEE0 for sign in r"$`\{}%#&_^~|<>[]*"}
    shown = "".join(c if c.isprintable() else " " for c in name).translate(wide)
    return rf"\text{{{shown}}}"


class _Latex(_PositiveFirst, LatexPrinter):  # type: ignore[misc]
    def _print_Mul(self, x: Expr) -> str:
        top, bottom = x.args[0], x.args[-1]
        plain = top.is_number or (top.is_Pow and top.exp == -1)
        if len(x.args) == 2 and not plain and bottom.is_Pow and bottom.exp == -1:
            return rf"\frac{{{self._print(top)}}}{{{self._print(bottom.base)}}}"
        return str(super()._print_Mul(x))

    def _deal_with_super_sub(self, string: str, style: str = "plain") -> str:
        """SymPy passes each name through here, and would copy it as it stands."""
        if _is_mathematics(string):
            return str(super()._deal_with_super_sub(string, style))
        return _as_text(string)

    def _hprint_Function(self, func: str) -> str:
        return str(super()._hprint_Function(func)) if _is_mathematics(func) else _as_text(func)

    def _print_subfactorial(self, x: Expr, exp: str | None = None) -> str:
        """Without the braces, TeX sets the ! against whatever comes before it."""
        return f"{{{super()._print_subfactorial(x, exp)}}}"

    def _print_Rational(self, x: Expr) -> str:
        if max(abs(x.p), x.q) < 10**MAX_DIGITS:
            return str(super()._print_Rational(x))
        return rf"\left(\text{{{text(x)}}}\right)"


def _settings(expr: Expr) -> dict[str, object]:
    """To sort a sum's terms, SymPy evaluates them, which a tower of powers would not survive,
    and which for an integral may take minutes."""
    exponents = (each.exp for each in expr.atoms(sp.Pow, sp.exp))
    steep = any(x.is_number and x.has(sp.Pow, sp.exp, sp.factorial) for x in exponents)
    slow = any(each.is_number for each in expr.atoms(sp.Integral, sp.Limit))
    return {"order": "none" if steep or slow else None}


def text(expr: Expr) -> str:
    return str(_Text(_settings(expr)).doprint(expr))


def latex(expr: Expr) -> Math:
    # GitHub does not allow \operatorname.
    return Math(_Latex(_settings(expr)).doprint(expr).replace(r"\operatorname", r"\mathrm"))


@dataclass(frozen=True)
class Statement:
    """For "->", `variable` goes to `at`: from above or below if `side` is "+" or "-"."""

    lhs: Expr
    relation: Relation
    rhs: Expr
    where: tuple[Expr, ...] = ()
    variable: Expr = None
    at: Expr = sp.oo
    side: Side = None

    def __post_init__(self) -> None:
        if self.relation != "->":
            return
        if not isinstance(self.variable, sp.Symbol):
            raise InvalidArgument(f"{shown(self.variable)} cannot go to a limit; give a symbol")
        for word, part in (("limit", self.rhs), ("point", self.at)):
            if self.variable in part.free_symbols:
                raise InvalidArgument(f"the {word} {text(part)} must not depend on {self.variable}")
        if self.side not in (("+", "-", None) if self.is_at_a_point else (None,)):
            raise InvalidArgument(
                f'side={shown(self.side)} must be None, or else "+" or "-" with a finite `at`'
            )
        if self.is_at_a_point and self.variable.is_integer:
            raise InvalidArgument(
                f"the integer {self.variable} cannot come ever nearer to {text(self.at)}; "
                "use a real symbol"
            )

    @property
    def is_at_a_point(self) -> bool:
        return self.at not in (sp.oo, -sp.oo)

    @property
    def destination(self) -> str:
        return f"{text(self.at)}{self.side or ''}"

    @property
    def symbols(self) -> list[Expr]:
        parts = (self.lhs, self.rhs, self.at, *self.where, *filter(None, [self.variable]))
        free = set().union(*(part.free_symbols for part in parts))
        sequences = {base.label for part in parts for base in part.atoms(sp.IndexedBase)}
        return sorted((x for x in free - sequences if not isinstance(x, sp.Indexed)), key=str)

    def _domain(self) -> list[Expr]:
        """The signs that the symbols assume, unless `where` says more, and then `where`."""
        bounds = (each for each in self.where if isinstance(each, sp.Ge | sp.Gt))
        positive = {each.lhs for each in bounds if each.rhs.is_Rational and each.rhs > 0}
        assumed = [
            sp.Ge(x, 1, evaluate=False)
            if x.is_integer and x.is_positive
            else next(sign(x, 0, evaluate=False) for key, sign in _ASSUMED if getattr(x, key))
            for x in self.symbols
            if x not in positive and any(getattr(x, key) for key, _ in _ASSUMED)
        ]
        return list(dict.fromkeys([*assumed, *(each for each in self.where if each != sp.true)]))

    def _integers(self) -> list[Expr]:
        return [x for x in self.symbols if x.is_integer]

    def domain_latex(self) -> str:
        parts = [*map(latex, self._domain())]
        if integers := self._integers():
            parts.append(Math(", ".join(map(latex, integers)) + r" \in \mathbb{Z}"))
        return r",\quad ".join(parts)

    def latex(self, continued: bool = False) -> Math:
        end = f"{{{latex(self.at)}}}^{{{self.side}}}" if self.side else latex(self.at)
        sign = _SIGNS.get(self.relation) or rf"\xrightarrow[{latex(self.variable)} \to {end}]{{}}"
        return Math(f"{'' if continued else latex(self.lhs)} {sign} {latex(self.rhs)}".strip())

    def __str__(self) -> str:
        said = f"{text(self.lhs)} {self.relation} {text(self.rhs)}"
        if self.relation == "->":
            said += f" as {self.variable} -> {self.destination}"
        domain = [*map(text, self._domain()), *(f"integer {x}" for x in self._integers())]
        return f"{said}, for {', '.join(domain)}" if domain else said
