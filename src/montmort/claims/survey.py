"""What would come of checking each formula in a document, marked or not. No code is run."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from montmort.claims.discovery.marked import checked
from montmort.claims.documents.marks import Stated
from montmort.errors import MontmortError

Standing = Literal["checked", "refuted", "undecided", "unread"]

_RELATION = re.compile(r"[=<>≤≥≠≈→]|\\(?:[lg]eq?(?:slant)?|[lg]t|neq?|approx|to|x?rightarrow)\b")
# What these letters usually stand for.
_COUNTS = {"n", "m", "k", "d", "N", "M", "K", "T", "B"}
_CHANCES = {"p", "q", r"\delta", r"\epsilon", r"\varepsilon", r"\theta", r"\alpha"}


@dataclass(frozen=True)
class Surveyed:
    """`domain` is what a mark would have to add for the formula to be checked, if that is known."""

    standing: Standing
    read_as: str
    found: str
    domain: str | None = None


def says_something(stated: Stated) -> bool:
    """A lone symbol or term does not."""
    return stated.is_marked or bool(_RELATION.search(stated.formula.text))


def surveyed(stated: Stated) -> Surveyed:
    try:
        argument = checked(stated, stated.where)
    except MontmortError as error:
        return Surveyed("unread", "", str(error).partition("\n")[0])
    finding = argument.finding()
    if finding.outcome == "passed":
        return Surveyed("checked", finding.claimed, "", domain="")
    standing: Standing = "refuted" if finding.outcome == "failed" else "undecided"
    for guess in () if stated.is_marked else _usual_domains(argument):
        with contextlib.suppress(MontmortError):
            if checked(stated, ", ".join(filter(None, [stated.where, guess]))).outcome == "passed":
                return Surveyed(standing, finding.claimed, finding.found, guess)
    return Surveyed(standing, finding.claimed, finding.found)


def _usual_domains(argument: Any) -> Iterator[str]:
    """From the widest to the narrowest."""
    import sympy

    sides = [side for step in argument.steps for side in (step.lhs, step.rhs)]
    symbols = {each for side in sides for each in side.free_symbols if each.is_Symbol}
    letters = sorted(map(sympy.latex, symbols))
    counts = [rf"{x} \in \mathbb{{Z}}, {x} \ge {{}}" for x in letters if x in _COUNTS]
    others = [x for x in letters if x not in _COUNTS]
    ranges = [
        [],
        [rf"{x} \ge 0" for x in others],
        [f"{x} > 0" for x in others],
        [f"0 < {x} < 1" if x in _CHANCES else f"{x} > 0" for x in others],
    ]
    domains = (
        ", ".join([*(each.replace("{}", least) for each in counts), *bounds])
        for least in "12"
        for bounds in ranges
    )
    yield from filter(None, dict.fromkeys(domains))
