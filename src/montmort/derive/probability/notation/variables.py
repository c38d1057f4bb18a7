"""Random variables, each of which carries all that is known of it."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean

from montmort.derive.language.statements import exact
from montmort.derive.language.translation import Expr
from montmort.errors import InvalidArgument
from montmort.laws.base.law import Law
from montmort.parameters import shown

MAX_ROWS = 200
# In a declaration that differs from member to member, this stands for the last index.
MEMBER = sp.Dummy("i", integer=True)


class Declaration(Boolean):  # type: ignore[misc]
    """That a name stands for a variable, or a family of them, with certain properties."""

    __iter__, _iterable = None, False

    name = property(lambda self: self.args[0].name)
    # "variable", "iid", "family" or "shuffle".
    kind = property(lambda self: self.args[1].name)
    sizes = property(lambda self: self.args[2].args)

    @property
    def known(self) -> dict[str, tuple[Expr, ...]]:
        """By keyword. A law is its name and its parameters; a table, its values and chances."""
        return {key.name: tuple(values) for key, *values in self.args[3:]}

    @property
    def free_symbols(self) -> set[Expr]:
        return set().union(*(arg.free_symbols for arg in self.args)) - {MEMBER}

    def __getitem__(self, index: object) -> Expr:
        indices = index if isinstance(index, tuple) else (index,)
        if len(indices) != len(self.sizes):
            raise InvalidArgument(
                f"{self.name} takes {len(self.sizes)} indices, not {len(indices)}"
            )
        return Variable(self, *map(exact, indices))

    def _sympystr(self, printer: Any) -> str:
        parts = [printer._print(size) for size in self.sizes]
        for key, values in self.known.items():
            texts = [printer._print(each.xreplace({MEMBER: sp.Symbol("i")})) for each in values]
            listed = f"({', '.join(texts[key == 'law' :])})"
            value = {"law": texts[0] + listed, "between": listed}.get(key, texts[0])
            parts.append(f"{key}={value}")
        return f"{self.kind}({', '.join([self.name, *parts])})"

    def _latex(self, printer: Any) -> str:
        indices = sp.symbols("i j")[: len(self.sizes)]
        x, parts = printer._print(Variable(self, *indices)), []
        if self.sizes:
            first, last = (printer._print(Variable(self, i)) for i in (sp.S.One, self.sizes[0]))
            words = {"iid": "i.i.d.", "family": "random", "shuffle": "a uniform permutation"}
            parts.append(rf"{first}, \dots, {last} \text{{ {words[self.kind]}}}")
        for key, values in self.known.items():
            local = {MEMBER: indices[-1]} if indices else {}
            a, *rest = (printer._print(each.xreplace(local)) for each in values)
            if key == "law":
                parts.append(rf"{x} \sim \mathrm{{{values[0].name}}}({', '.join(rest)})")
            elif key == "between":
                ends = [(a, values[0]), (x, sp.S.One), (rest[0], values[1])]
                parts.append(r" \le ".join(text for text, end in ends if not end.is_infinite))
            elif key == "covariance":
                other = printer._print(Variable(self, sp.Symbol("j")))
                parts.append(rf"\mathrm{{Cov}}({x}, {other}) = {a} \text{{ for }} i \ne j")
            else:
                moment = rf"\mathbb{{E}}[{x}]" if key == "mean" else rf"\mathrm{{Var}}({x})"
                parts.append(f"{moment} = {a}")
        return r",\quad ".join(parts) or rf"{x} \text{{ random}}"


class Inert(sp.Expr):  # type: ignore[misc]
    """A real number that SymPy is to leave as it is."""

    is_commutative = is_real = True
    is_number = False

    def __new__(cls, *args: Expr, **_: object) -> Any:
        return sp.Expr.__new__(cls, *args)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        body = self._typeset(printer._print)
        return body if exp is None else f"{body}^{{{exp}}}"

    def _typeset(self, show: Callable[[Expr], str]) -> str:
        raise NotImplementedError


class Variable(Inert):
    """One real random variable: its declaration, and its indices if it is in a family."""

    declaration = property(lambda self: self.args[0])
    indices = property(lambda self: self.args[1:])

    def _sympystr(self, printer: Any) -> str:
        indices = ", ".join(map(printer._print, self.indices))
        return f"{self.declaration.name}[{indices}]" if indices else str(self.declaration.name)

    def _typeset(self, show: Callable[[Expr], str]) -> str:
        name = show(sp.Symbol(self.declaration.name))
        return f"{{{name}}}_{{{', '.join(map(show, self.indices))}}}" if self.indices else name


def _law(law: object) -> list[Expr]:
    if isinstance(law, Mapping):
        return [Str("Table"), *(exact(each) for row in law.items() for each in row)]
    if not isinstance(law, Law):
        raise InvalidArgument(
            f"law={shown(law)} is not one of montmort's laws, or a mapping from values to chances"
        )
    if law.rests_on:
        raise InvalidArgument(
            f"{law!r} has a computed float as a parameter; a step must be exact, so write a "
            'fraction such as "1/3"'
        )
    if type(law).__name__ in LAWS and type(law).__module__.startswith("montmort.laws"):
        return [Str(type(law).__name__), *map(exact, law._parameters.values())]
    return _law(_table_of(law))


def _table_of(law: Any) -> Mapping[object, object]:
    if hasattr(law, "table"):
        table = dict(law.table() if callable(law.table) else law.table)
    else:
        low, high = law.support()
        is_short = isinstance(low, int) and isinstance(high, int) and high - low < MAX_ROWS
        table = {k: law.pmf(k).fraction() for k in range(low, high + 1)} if is_short else {}
    if not 0 < len(table) <= MAX_ROWS:
        raise InvalidArgument(
            f"a derivation has no formula for {law!r}, and reads any other law only as a table "
            f"of at most {MAX_ROWS} values"
        )
    return table


# The laws that have a formula in rules/shapes.py.
LAWS = (
    *("DiscreteUniform", "Binomial", "Poisson", "Geometric", "NegativeBinomial"),
    *("Hypergeometric", "BetaBinomial", "FixedPoints", "Uniform", "Normal", "Exponential"),
    *("Gamma", "ChiSquared", "Beta", "StudentT"),
)


def _between(ends: Any) -> list[Expr]:
    if not (isinstance(ends, tuple | list | sp.Tuple) and len(ends) == 2):
        raise InvalidArgument(f"between={shown(ends)} must be a pair, such as (0, oo)")
    low, high = map(exact, ends)
    if low == sp.oo or high == -sp.oo:
        raise InvalidArgument(f"no real number lies between {low} and {high}")
    return [low, high]


def _declare(name: str, kind: str, sizes: list[object], **given: Any) -> Declaration:
    if not (isinstance(name, str) and name):
        raise InvalidArgument(f"{shown(name)} is not a name; give one such as 'X'")
    known = {key: value for key, value in given.items() if value is not None}
    if "law" in known and len(known) > 1:
        raise InvalidArgument(f"the law of {name} fixes its range and moments; give it alone")
    if "covariance" in known and ("variance" not in known or any(map(_varies, known.values()))):
        raise InvalidArgument(f"a covariance needs a variance, and all of {name} declared alike")
    properties = []
    for key, value in known.items():
        if _varies(value):
            if kind != "family" and len(sizes) < 2:
                raise InvalidArgument(f"only in a family can {key} be a function of the index")
            value = value(MEMBER)
        read = {"law": _law, "between": _between}.get(key, lambda number: [exact(number)])
        properties.append(sp.Tuple(Str(key), *read(value)))
    made: Declaration = Declaration(Str(name), Str(kind), sp.Tuple(*map(exact, sizes)), *properties)
    if any(arg.has(Declaration) for arg in made.args):
        raise InvalidArgument(f"what is declared of {name} cannot hold another random variable")
    return made


def _varies(value: object) -> bool:
    return callable(value) and not isinstance(value, sp.Expr | Law)


def variable(
    name: str, *, between: Any = None, mean: Any = None, variance: Any = None, law: Any = None
) -> Expr:
    """A real random variable called `name`, of which nothing is known but what is given here.

    `between` is its closed range, which may reach `oo`. `mean` and `variance` say that those
    exist, and what they are. `law` is one of montmort's laws, whose parameters may be symbols, or
    a mapping from values to chances.

    >>> from sympy import oo, symbols
    >>> a, m = symbols("a m", positive=True)
    >>> X = mm.derive.variable("X", between=(0, oo), mean=m)
    >>> mm.derive.Pr(X >= a)
    Pr(X >= a)
    """
    known = {"between": between, "mean": mean, "variance": variance, "law": law}
    return Variable(_declare(name, "variable", [], **known))


def iid(
    name: str,
    n: Any,
    *,
    between: Any = None,
    mean: Any = None,
    variance: Any = None,
    law: Any = None,
    entries: Any = None,
) -> Declaration:
    """`n` independent copies of one variable, called `name`[1] to `name`[n].

    `between`, `mean`, `variance` and `law` are as for `variable`. With `entries`, each copy is a
    row of that many variables, `name`[i, 1] and so on, which may depend on each other.

    >>> from sympy import symbols
    >>> n = symbols("n", integer=True, positive=True)
    >>> D = mm.derive.iid("D", n, law=mm.DiscreteUniform(n=6))
    >>> mm.derive.Expect(D[1] * D[n])
    Expect(D[1]*D[n])
    """
    known = {"between": between, "mean": mean, "variance": variance, "law": law}
    return _declare(name, "iid", [n] if entries is None else [n, entries], **known)


def family(
    name: str,
    n: Any,
    *,
    between: Any = None,
    mean: Any = None,
    variance: Any = None,
    law: Any = None,
    covariance: Any = None,
) -> Declaration:
    """`n` variables that may depend on each other, called `name`[1] to `name`[n].

    `between`, `mean`, `variance` and `law` describe each, as for `variable`, and may be functions
    of the index. `covariance` is that of any two of them.

    >>> Y = mm.derive.family("Y", 3, mean=lambda i: 2 * i)
    >>> mm.derive.Expect(Y[1] + Y[3])
    Expect(Y[1] + Y[3])
    """
    known = {"between": between, "mean": mean, "variance": variance, "law": law}
    return _declare(name, "family", [n], **known, covariance=covariance)


def shuffle(name: str, n: Any) -> Declaration:
    """A uniform permutation of 1 to `n`, whose values are `name`[1] to `name`[n].

    >>> s = mm.derive.shuffle("s", 52)
    >>> mm.derive.Pr(s[1] < s[2])
    Pr(s[1] < s[2])
    """
    return _declare(name, "shuffle", [n])
