"""The share of the statements in reach.txt that the checker decides, and that SymPy does.

python benchmarks/reach.py [WORD...]

Words choose the groups whose names hold them. No rule is named. SymPy is told each sign that a
symbol can assume, and gets `limit`, `doit` with `simplify` and `equals`, or `solveset`, `minimum`
and `ask`. It is stopped after a few seconds a row, by a timer that only POSIX has. Times are
processor times.
"""

import re
import signal
import statistics
import sys
import time
from pathlib import Path
from typing import NamedTuple

import sympy as sp

from montmort import derive

SYMPY_SECONDS = 4
STEPS = {"=": derive.equal, "<=": derive.at_most, "<": derive.below}
NAMES = {c: sp.Symbol(c, real=True) for c in "abcdprtxy"}
NAMES |= {c: sp.Symbol(c, integer=True) for c in "ijkmn"}
NAMES |= {c: sp.IndexedBase(c, real=True) for c in "AB"}
NAMES |= {c: sp.IndexedBase(c, positive=True) for c in "UV"}


class Row(NamedTuple):
    truth: bool
    lhs: sp.Expr
    relation: str
    rhs: sp.Expr
    where: list
    at: sp.Expr
    side: str | None

    @property
    def variable(self):
        free = {each.name: each for each in self.lhs.free_symbols}
        return free.get("n", free.get("x"))


def groups():
    """Each one's name, and its rows."""
    for block in Path(__file__).with_suffix(".txt").read_text().split("\n## ")[1:]:
        name, *lines = block.strip().splitlines()
        yield name, [read(line) for line in lines]


def read(line):
    pattern = r"(true|false) (.+) (=|<=|<|->) ([^;]+)(.*?)(?:; at (.+?)([+-])?)?"
    truth, lhs, relation, rhs, where, at, side = re.fullmatch(pattern, line).groups()
    lhs, rhs, at, *where = (
        sp.sympify(each, NAMES) for each in (lhs, rhs, at or "oo", *where.split("; ")[1:])
    )
    return Row(truth == "true", lhs, relation, rhs, where, at, side)


def ours(row):
    if row.relation == "->":
        step = derive.tends_to(row.lhs, row.variable, row.rhs, row.where, row.at, row.side)
    else:
        step = STEPS[row.relation](row.lhs, row.rhs, row.where)
    return {"checked": True, "refuted": False}.get(step.status)


class OutOfTime(BaseException):
    """Not an Exception, which SymPy would catch."""


def stop(*_):
    raise OutOfTime


def sympys(row):
    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, SYMPY_SECONDS, 0.1)
    try:
        return sympys_verdict(with_signs(row))
    except (OutOfTime, Exception):
        return None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def with_signs(row):
    signed = {}
    for each in row.where:
        if isinstance(each, sp.Ge | sp.Gt) and each.lhs.is_Symbol and each.rhs.is_nonnegative:
            sign = "positive" if each.rhs.is_positive or each.rel_op == ">" else "nonnegative"
            signed[each.lhs] = sp.Symbol(each.lhs.name, **each.lhs.assumptions0 | {sign: True})
    lhs, rhs, *where = (each.xreplace(signed) for each in (row.lhs, row.rhs, *row.where))
    return row._replace(lhs=lhs, rhs=rhs, where=where)


def sympys_verdict(row):
    lhs, domain = row.lhs, sp.And(*row.where)
    if row.relation == "->" and row.variable.is_integer:
        lhs = sp.limit_seq(lhs, row.variable) or sp.limit(lhs.doit(), row.variable, sp.oo)
    elif row.relation == "->":
        lhs = sp.limit(lhs, row.variable, row.at, row.side or "+-")
    gap = sp.simplify(sp.refine((row.rhs - lhs).doit(), domain))
    if isinstance(gap, sp.Piecewise) and row.relation == "=":
        # It seldom sees that the domain lies in its first case. That counts only in its favour.
        verdict = sp.simplify(gap.args[0].expr).equals(0)
        return verdict if verdict == row.truth else None
    if gap.has(sp.Sum, sp.Product, sp.Integral, sp.Limit):
        return None
    if row.relation in ("=", "->"):
        return gap.equals(0)
    wanted = sp.Rel(0, gap, row.relation)
    if wanted in (sp.true, sp.false):
        return bool(wanted)
    x, *others = gap.free_symbols | domain.free_symbols
    if others or x.is_integer:
        return sp.ask(wanted, domain)
    low = sp.Interval(0, sp.oo, bool(x.is_positive)) if x.is_nonnegative else sp.Reals
    if (found := sp.solveset(~wanted, x, span := domain.as_set() & low).is_empty) is not None:
        return found
    least = sp.minimum(gap, x, span)
    return None if least == 0 and row.relation == "<" else bool(least >= 0)


def timed(decide, row):
    """1, 0 or -1 for a right verdict, none or a wrong one; and the seconds."""
    start = time.process_time()
    verdict = decide(row)
    return 0 if verdict is None else 1 if verdict == row.truth else -1, time.process_time() - start


def line(name, sides):
    cells = [name, len(sides[0])]
    for results in sides:
        marks, seconds = zip(*results, strict=True)
        cells += [f"{marks.count(1) / len(marks):.0%}", marks.count(-1)]
        cells += [f"{statistics.median(seconds):.3f} s", f"{max(seconds):.1f} s"]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main(words):
    heads = "Right | Wrong | Median | Longest"
    print(f"| Group | Rows | {heads} | SymPy: {heads.lower()} |\n|---{'|--:' * 9}|")
    totals = [], []
    for name, rows in groups():
        if not words or any(word in name for word in words):
            sides = [[timed(decide, row) for row in rows] for decide in (ours, sympys)]
            line(name, sides)
            for total, results in zip(totals, sides, strict=True):
                total += results
    line("all", totals)


if __name__ == "__main__":
    main(sys.argv[1:])
