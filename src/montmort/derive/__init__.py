"""Check a derivation one step at a time. docs/derivations.md says exactly what is trusted."""

from montmort.derive import theorems
from montmort.derive.chains import Chain, at_most, below, equal, tends_to
from montmort.derive.evaluation import evaluate
from montmort.derive.integration import antiderivative, by_parts, substitution
from montmort.derive.language.quantifiers import every, some
from montmort.derive.language.quantities import quantity
from montmort.derive.language.statements import over
from montmort.derive.lemmas import lemma
from montmort.derive.notation.formula import latex
from montmort.derive.probability.notation.operators import (
    Cov,
    Expect,
    Pr,
    Var,
    independent,
    indicator,
)
from montmort.derive.probability.notation.variables import family, iid, shuffle, variable
from montmort.derive.rules import (
    cases,
    cited,
    continuity,
    convexity,
    induction,
    lhopital,
    series_tail,
    squeeze,
)
from montmort.derive.steps import Step

__all__ = [
    "Chain",
    "Cov",
    "Expect",
    "Pr",
    "Step",
    "Var",
    "antiderivative",
    "at_most",
    "below",
    "by_parts",
    "cases",
    "cited",
    "continuity",
    "convexity",
    "equal",
    "evaluate",
    "every",
    "family",
    "iid",
    "independent",
    "indicator",
    "induction",
    "latex",
    "lemma",
    "lhopital",
    "over",
    "quantity",
    "series_tail",
    "shuffle",
    "some",
    "squeeze",
    "substitution",
    "tends_to",
    "theorems",
    "variable",
]
