"""Words for why a step with random variables was checked."""

from collections.abc import Iterator, Sequence

import sympy as sp

from montmort.derive.language.statements import Statement, text
from montmort.derive.language.work import attempting
from montmort.derive.probability.notation.operators import Operator, indicator
from montmort.derive.probability.rules.hypotheses import Hypotheses
from montmort.derive.probability.rules.settings import Setting
from montmort.derive.probability.search import wording

MAX_LENGTH = 120


def listed(names: Sequence[str]) -> str:
    *most, last = dict.fromkeys(names)
    joint = ", and " if any(" and " in name for name in names) else " and "
    return ", ".join(most) + joint * bool(most) + last


def explanation(statement: Statement, rules: Sequence[str]) -> list[str]:
    """`rules` are the inequalities that the proof used, or else the rules that rewrote it."""
    ending = f"The step follows by {listed([*rules, 'algebra'])}."
    return ["Each chance and moment is defined.", *_values(statement), ending]


def _values(statement: Statement) -> Iterator[str]:
    given = Hypotheses(statement)
    found = sp.Tuple(statement.lhs, statement.rhs).atoms(Operator)
    for x in sorted(found, key=text) if len(given.cases) == len(given.on_means) == 1 else ():
        if isinstance(x, indicator) or not x.free_symbols <= {*statement.symbols}:
            continue
        with attempting():
            setting = Setting(given, given.cases[0], given.on_means[0], explicit=True)
            setting.model.used.clear()
            term = setting.region.normal(setting.plain(given.reader.term(x))).term
            value = wording.shown(term, given.reader.symbols) if len(term.text) < 5000 else ""
            if setting.model.used and 0 < len(value) <= MAX_LENGTH and "Pr(" not in value:
                yield f"{text(x)} = {value}, by {listed(setting.model.used)}"
