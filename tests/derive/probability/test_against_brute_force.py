"""Random statements, judged on small finite models by an interpreter that shares no code with the
checker. A statement that fails on a model of its hypotheses may never be checked. Where the laws
leave only one model, a statement that holds on it may never be refuted."""

import math
import operator
import random
from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import pytest
import sympy as sp

import montmort as mm
from montmort import derive
from montmort.derive import Cov, Expect, Pr, Var, every, independent, indicator, some

n, k, i, j = sp.symbols("n k i j", integer=True)
a, m, v = sp.symbols("a m v", real=True)
RULES = {"==": derive.equal, "<=": derive.at_most, "<": derive.below}
PLAIN = {sp.Add: sum, sp.Mul: math.prod, sp.Max: max, sp.Min: min, sp.And: all, sp.Or: any}
TESTS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def value(x, outcomes, at):
    """`outcomes` are equally likely. Raises KeyError or ZeroDivisionError if x is undefined."""
    kind = type(x).__name__
    if x.is_Rational or x in (sp.true, sp.false):
        return Fraction(x.p, x.q) if x.is_Rational else bool(x)
    if x.is_Symbol:
        return Fraction(at[x])
    if kind in ("Pr", "Expect", "Var", "Cov"):
        if (key := (x, at.get(i), at.get(j))) not in at["means"]:
            at["means"][key] = moment(x, outcomes, at)
        return at["means"][key]
    if kind in ("Sum", "Product", "every", "some"):
        *inner, (index, *ends) = x.args[1:]
        body = x.func(x.args[0], *inner) if inner else x.args[0]
        first, last = (int(value(end, outcomes, at)) for end in ends)
        each = [value(body, outcomes, {**at, index: h}) for h in range(first, last + 1)]
        return {"Sum": sum, "Product": math.prod, "every": all, "some": any}[kind](each)
    parts = [value(arg, outcomes, at) for arg in x.args[kind == "Variable" :]]
    if kind == "Variable":
        return Fraction(at[x.declaration.name, *parts])
    if x.is_Relational:
        return getattr(operator, TESTS[x.rel_op])(*parts)
    if x.func in PLAIN:
        return PLAIN[x.func](parts)
    return {"Pow": pow, "Abs": abs, "Not": operator.not_, "indicator": Fraction}[kind](*parts)


def moment(x, outcomes, at):
    points = [{**at, **outcome} for outcome in outcomes]
    points = [each for each in points if x.given is None or value(x.given, outcomes, each)]
    columns = [[Fraction(value(u, outcomes, each)) for each in points] for u in x.operands]
    means = [sum(column) / Fraction(len(points)) for column in columns]
    products = sum(map(operator.mul, columns[0], columns[-1])) / Fraction(len(points))
    return means[0] if isinstance(x, Pr | Expect) else products - means[0] * means[-1]


def holds(condition, outcomes, at):
    try:
        return all(value(condition, outcomes, {**at, **each}) for each in outcomes)
    except (KeyError, ZeroDivisionError):
        return False


class Experiment:
    """X, Y and a family F, with one law for all and a random way of depending on each other."""

    def __init__(self, draw):
        self.draw = draw
        self.kind = draw.choice(["iid", "iid", "family", "unlinked", "shuffle"])
        self.links = draw.choice(["none", "X, Y", "all"])
        self.told = draw.choice(["law", "law", "moments", "range", "range and mean"])
        self.values = self.law()
        known = {
            "law": {"law": {x: sp.Rational(c, 3) for x, c in Counter(self.values).items()}},
            "moments": {"mean": m, "variance": v},
            "range": {"between": (-1, 2)},
            "range and mean": {"between": (-1, 2), "mean": m},
        }[self.told]
        self.X, self.Y = (derive.variable(name, **known) for name in "XY")
        make = derive.iid if self.kind == "iid" else derive.family
        self.F = derive.shuffle("F", n) if self.kind == "shuffle" else make("F", n, **known)
        self.where = [n >= 1, k >= 1, k <= n]
        self.where += [independent(self.F)] if self.kind == "unlinked" else []
        parts = {"none": [], "X, Y": [self.X, self.Y], "all": [self.X, self.Y, self.F]}[self.links]
        self.where += [independent(*parts)] if parts else []
        self.is_determined = self.told == "law" and self.links == "all" and self.kind != "family"

    def law(self):
        return self.draw.choices([-1, 0, 0, 1, 1, 2], k=3)

    def model(self, size):
        """Each variable reads the values, in its own order, at one of some independent dice."""
        draw, values = self.draw, self.values if self.told == "law" else self.law()
        members = [("F", h + 1) for h in range(size)]
        dice = {x: 0 if self.kind == "family" else x[1] - 1 for x in members}
        dice[("X",)] = 3 if self.links == "all" else 0
        dice[("Y",)] = {"none": 0, "X, Y": 1, "all": 4}[self.links]
        if self.kind == "shuffle":
            dice = {x: die for x, die in dice.items() if x not in members}
        orders, used = {x: draw.sample(values, 3) for x in dice}, sorted({*dice.values()})
        rolls = (dict(zip(used, each, strict=True)) for each in product(range(3), repeat=len(used)))
        outcomes = [{x: orders[x][roll[die]] for x, die in dice.items()} for roll in rolls]
        if self.kind == "shuffle":
            places = [dict(zip(members, s, strict=True)) for s in permutations(range(1, size + 1))]
            outcomes = [{**one, **other} for one in outcomes for other in places]
        mean = Fraction(sum(values), 3)
        at = {m: mean, v: sum((x - mean) ** 2 for x in values) / 3, n: size, "means": {}}
        return outcomes, at | {k: draw.randint(1, size), a: Fraction(draw.randint(-2, 4), 2)}

    def variable(self, depth, indices=()):
        draw, F = self.draw, self.F
        if not depth:
            members = [F[h] for h in indices] * 6
            return draw.choice([self.X, self.Y, self.X, F[1], F[k], F[n], *members])
        u, w = (self.variable(draw.randrange(depth), indices) for _ in "uw")
        forms = [
            *[lambda: u + w, lambda: u * w, lambda: 2 * u - w, lambda: a * u + 1],
            *[lambda: abs(u), lambda: u**2, lambda: sp.Max(u, w), lambda: 2**self.X],
            *[lambda: indicator(self.event(depth - 1, indices))] * 2,
            *[lambda: self.over(sp.Sum, self.variable, depth, indices)] * 4,
            lambda: self.over(sp.Product, self.variable, 1, indices),
        ]
        return draw.choice(forms)()

    def over(self, binder, part, depth, indices):
        index = j if i in indices else i
        ends = self.draw.choice([(1, n), (1, n), (1, k), (k, n), (2, n), (k + 1, n)])
        return binder(part(depth - 1, (*indices, index)), (index, *ends))

    def event(self, depth, indices=()):
        draw = self.draw
        if depth and draw.random() < 0.3:
            return self.over(draw.choice([every, some]), self.event, depth, indices)
        if depth and draw.random() < 0.3:
            return draw.choice([sp.And, sp.Or])(*(self.event(depth - 1, indices) for _ in "AB"))
        level = draw.choice([0, 1, a, a, *indices, self.variable(0, indices)])
        relation = draw.choice([sp.Gt, sp.Ge, sp.Le, sp.Eq, sp.Ne])
        return relation(self.variable(depth, indices), level, evaluate=False)

    def claim(self):
        """The shape of a rule or of a common mistake, with hypotheses that may or may not do."""
        draw, F = self.draw, self.F
        u, w = (self.variable(draw.choice((0, 1))) for _ in "uw")
        A, B = (self.event(draw.choice((0, 1))) for _ in "AB")
        f, C = self.variable(draw.choice((0, 1)), (i,)), self.event(0, (i,))
        span = (i, draw.choice((1, 1, k)), n)
        first, length = {i: draw.choice((sp.S.One, k))}, n - span[1] + 1
        swapped = draw.choice([{F[1]: F[k], F[k]: F[1]}, {self.X: self.Y, self.Y: self.X}])
        return draw.choice(
            [
                (Expect(u * w), "==", Expect(u) * Expect(w), []),
                (Var(u + w), "==", Var(u) + Var(w), []),
                (Var(u - w), "==", Var(u) + Var(w) - 2 * Cov(u, w), []),
                (Pr(A & B), "==", Pr(A) * Pr(B), []),
                (Pr(A | B), draw.choice(list(RULES)), Pr(A) + Pr(B), []),
                (Pr(A), "<=", Pr(B), []),
                (Pr(A), "==", Pr(A.xreplace(swapped)), []),
                (Expect(u * w), "==", Expect((u * w).xreplace(swapped)), []),
                (Pr(A, given=B), "==", Pr(A), draw.choice([[], [Pr(B) > 0]])),
                (Expect(u, given=A) * Pr(A), "==", Expect(u * indicator(A)), [Pr(A) > 0]),
                (a * Pr(u >= a), "<=", Expect(u), draw.choice([[], [a > 0], [a > 0, w >= 0]])),
                (a**2 * Pr(abs(u - Expect(w)) >= a), "<=", Var(u), draw.choice([[], [a > 0]])),
                (Expect(u * w) ** 2, draw.choice(["<", "<="]), Expect(u**2) * Expect(w**2), []),
                (Expect(u), "<=", Expect(w), draw.choice([[], [A], [every(C, span)]])),
                (Expect(sp.Sum(f, span)), "==", length * Expect(f.xreplace(first)), []),
                (Var(sp.Sum(f, span)), "==", sp.Sum(Var(f), span), []),
                (Expect(sp.Product(f, span)), "==", sp.Product(Expect(f), span), []),
                (Pr(every(C, span)), "==", Pr(C.xreplace(first)) ** length, []),
                (Pr(some(C, span)), "<=", length * Pr(C.xreplace(first)), []),
                (Pr(some(C, span)), "<=", a, [every(Pr(C) <= a / draw.choice((1, n)), span)]),
            ]
        )


def misjudged_claim(seed):
    """The claim if it is checked and false, and its status."""
    experiment = Experiment(random.Random(seed))
    lhs, relation, rhs, where = experiment.claim()
    where = [each for each in where if each not in (sp.true, sp.false)]
    claim = sp.Rel(lhs, rhs, relation, evaluate=False)
    try:
        status = RULES[relation](lhs, rhs, [*experiment.where, *where]).status
    except mm.InvalidArgument:  # It says that no model meets the hypotheses.
        status, claim = "empty", sp.false
    models = (experiment.model(size) for size in [1, 2, 3, 2] * 3 * (status != "undecided"))
    is_false = any(
        all(holds(each, *model) for each in where) and not holds(claim, *model) for model in models
    )
    return f"{seed}: {claim}, if {where}" if is_false else None, status


def misjudged_value(seed):
    """A chance or a moment in the only model, against its true value or one that is not."""
    draw = random.Random(seed)
    while not (experiment := Experiment(draw)).is_determined:
        pass
    u, A, B = experiment.variable(2), experiment.event(2), experiment.event(0)
    x = draw.choice([Expect(u), Var(experiment.variable(1)), Pr(A), Pr(A), Pr(A, given=B)])
    outcomes, at = experiment.model(draw.randint(1, 3))
    where = [*experiment.where, *(sp.Eq(c, at[c]) for c in (n, k, a))]
    try:
        true, error = value(x, outcomes, at), draw.choice([0, 0, Fraction(1, 243)])
    except ZeroDivisionError:
        true, error = 0, 1
    step = derive.equal(x, true + error, where)
    is_wrong = step.status == ("checked" if error else "refuted")
    return f"{seed}: {step.statement}" if is_wrong else None, step.status


@pytest.mark.usefixtures("blind")
def test_the_rules_alone_check_no_false_claim():
    wrong, statuses = zip(*map(misjudged_claim, range(20)), strict=True)
    assert [*filter(None, wrong)] == []
    assert statuses.count("checked") >= 5


def test_a_value_is_never_misjudged():
    wrong, statuses = zip(*map(misjudged_value, range(16)), strict=True)
    assert [*filter(None, wrong)] == []
    assert min(statuses.count("checked"), statuses.count("refuted")) >= 3
