"""The labelled statements about random variables."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest
import sympy as sp

import montmort as mm
from montmort import derive
from montmort.derive.probability import refuting

RULES = {"==": derive.equal, "<=": derive.at_most, "<": derive.below}
NAMES = {**vars(sp), **{name: getattr(mm, name) for name in mm.__all__}, **vars(derive)}
NAMES |= {"R": sp.Rational}
NAMES |= {c: sp.Symbol(c, integer=True) for c in "hijklnM"}
NAMES |= {c: sp.Symbol(c, real=True) for c in [*"abcdmpqrtvwxy", "mu", "sigma", "delta", "eps"]}


class Row(NamedTuple):
    let: str
    label: str
    statement: str

    def step(self):
        names = dict(NAMES)
        exec(exactly(self.let), names)
        claim, _, where = self.statement.partition(" for ")
        lhs, relation, rhs = split(claim)
        parts = [eval(exactly(x), names) for x in (lhs, rhs, *filter(None, where.split("; ")))]
        return RULES[relation](*parts[:2], where=parts[2:])


def exactly(source):
    return re.sub(r"(?<![\w.])(?<!\*\*)(\d+)/(\d+)(?![\d.]|\*\*)", r"R(\1, \2)", source)


def split(claim):
    """At the relation that is in no bracket."""
    for found in re.finditer(" (==|<=|<|>=|>) ", claim):
        lhs, sign, rhs = claim[: found.start()], found[1], claim[found.end() :]
        if lhs.count("(") == lhs.count(")"):
            return (rhs, sign.replace(">", "<"), lhs) if ">" in sign else (lhs, sign, rhs)
    raise ValueError(claim)


def rows(path):
    let = ""
    for line in path.read_text().splitlines():
        label, _, rest = line.partition(" ")
        if label == "let":
            let = rest
        elif label not in ("", "#"):
            yield Row(let, label, rest)


def each_row_of(name):
    found = list(rows(Path(__file__).with_name(name)))
    return pytest.mark.parametrize("row", found, ids=lambda row: row.statement)


@each_row_of("statements.txt")
def test_row(row, monkeypatch):
    monkeypatch.setattr(refuting, "_rescues", lambda *_: iter(()))  # They only add to a message.
    assert row.step().status == {"true": "checked", "false": "refuted"}[row.label]


@pytest.mark.usefixtures("blind")
@each_row_of("traps.txt")
def test_the_rules_alone_avoid_the_trap(row):
    assert row.step().status == "undecided"
