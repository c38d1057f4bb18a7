"""SymPy's partial fractions."""

import sympy as sp

from montmort.derive.guess.bounded import ask
from montmort.derive.language.context import Context
from montmort.derive.language.terms import Term
from montmort.derive.language.translation import Expr, Translator, to_sympy

MAX_TEXT = 2000
MAX_DEGREE = 12


def partial_fractions(f: Term, k: Term, region: Context) -> list[Term]:
    """Terms that should add up to `f`, if it is a rational function of its variables."""
    allowed = ("number", "real", "integer", "add", "mul")
    if len(f.text) > MAX_TEXT or not all(
        part.op in allowed or (part.op == "pow" and 0 < abs(part.args[1].whole or 0) <= MAX_DEGREE)
        for part in f.walk()
    ):
        return []
    translator = Translator()
    translator.symbols = {sp.Symbol(f"c{i}"): x for i, x in enumerate([k, *sorted(f.free - {k})])}
    found = ask(region.work, _apart, to_sympy(f, translator.symbols))
    return [] if found is None else [translator.term(each) for each in sp.Add.make_args(found)]


def _apart(f: Expr) -> Expr:
    return sp.apart(f, sp.Symbol("c0"))
