"""Guesses at the count, range and mean with which a user's variables fit a lemma's.

The step that uses the lemma checks them.
"""

from montmort.derive.language.statements import Statement
from montmort.derive.language.translation import Expr, to_sympy
from montmort.derive.language.work import attempting
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.notation.operators import Expect
from montmort.derive.probability.notation.reading import declarations
from montmort.derive.probability.notation.values import standing_for
from montmort.derive.probability.notation.variables import Variable
from montmort.derive.probability.rules import outcomes
from montmort.derive.probability.rules.hypotheses import Hypotheses
from montmort.derive.probability.rules.settings import Setting


def fitted(lemma: Statement, variables: object) -> dict[Expr, object]:
    """Values for a lemma with one declaration, in which each property is a plain symbol."""
    (wanted,) = declarations(*lemma.where)
    indices, value = standing_for(wanted, variables).args
    found = {wanted: variables}
    places = [each for x in value.atoms(Variable) for each in _places(x)]
    for index, size in zip(indices, wanted.sizes, strict=True):
        if len(sizes := {last for place, last in places if place == index}) == 1:
            found[size] = sizes.pop()
    inside = [each for place, last in places for each in (place >= 1, place <= last)]
    for end, side in zip(wanted.known.get("between", ()), (1, -1), strict=False):
        if (guess := _end(value, inside, side)) is not None and not guess.has(*indices):
            found[end] = guess
    return found | dict.fromkeys(wanted.known.get("mean", ()), Expect(value))


def _places(x: Variable) -> list[tuple[Expr, Expr]]:
    return list(zip(x.indices, x.declaration.sizes, strict=True))


def _end(value: Expr, where: list[Expr], side: int) -> Expr:
    with attempting():
        given = Hypotheses(Statement(value, "=", value, (*where, *declarations(value))))
        for case in given.cases[:1]:
            setting = Setting(given, case, [], explicit=True)
            term = r.tidied(setting.at_outcomes(given.reader.term(value)))
            if end := outcomes.bound(setting.model, setting.region, term, side):
                return to_sympy(end, given.reader.symbols)
    return None
