"""A statement at one point of its parameters, and its value on a table by the definitions alone."""

from flint import fmpq

from montmort.derive.language import balls
from montmort.derive.language import terms as t
from montmort.derive.language.terms import UNDEFINED, Term
from montmort.derive.language.work import Work
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules.hypotheses import Hypotheses
from montmort.derive.probability.search.tables import NoTable, Table, Unit, whole
from montmort.real.precision import working_precision

MAX_TERMS, MAX_UNITS = 40, 12


class Grounded:
    """Each sum is written out. Each random variable, and each mean, becomes a variable."""

    def __init__(self, given: Hypotheses, point: balls.Point, work: Work) -> None:
        self.given, self.point, self.work = given, point, work
        self.units: set[Unit] = set()
        # By their bodies, the innermost first.
        self.means: dict[Term, Term] = {}

    def term(self, term: Term) -> Term:
        return self._term(t.substitute(term, {x: t.term(v) for x, v in self.point.items()}))

    def _term(self, term: Term) -> Term:
        if not (r.is_random(term) or r.has_means(term)):
            return term
        self.work.spend(1)
        if term.op == "slope":
            raise NoTable
        if r.is_member(term):
            return self._unit(term).variable
        if term.op == "expect":
            body = self._term(term.args[0])
            return self.means.setdefault(body, t.variable(f"#mean {len(self.means)}"))
        if term.op in t.BINDERS:
            if term.op not in ("sum", "product", "every") or len(term.args) < 4:
                raise NoTable
            first, last = (whole(end, {}) for end in term.args[2:])
            if not 0 <= last - first + 1 <= MAX_TERMS:
                raise NoTable
            each = [self._term(t.body_at(term, i)) for i in range(first, last + 1)]
            if term.op == "every":
                each = [r.has_sign(x, frozenset(term.label)) for x in each]
            return t.add(*each) if term.op == "sum" else t.mul(*each)
        return t.rebuild(term, map(self._term, term.args))

    def _unit(self, member: Term) -> Unit:
        unit = Unit(str(member.label), tuple(whole(index, {}) for index in member.args))
        sizes = (whole(size, self.point) for size in self.given.declared[unit.name].sizes)
        self.units.add(unit)
        is_inside = all(1 <= i <= size for i, size in zip(unit.indices, sizes, strict=True))
        if not is_inside or len(self.units) > MAX_UNITS:
            raise NoTable
        return unit


class Evaluation:
    """Raises balls.Unknown if a mean can be neither enclosed nor shown to be undefined."""

    def __init__(self, at: Grounded, table: Table) -> None:
        self.table, self.work = table, at.work
        self.known: dict[Term, balls.Value] = {}
        self.undefined: dict[Term, Term] = {}
        for body, x in at.means.items():
            rows = self.at_outcomes([body])
            if any(value is None for _, _, (value,) in rows):
                self.undefined[x] = UNDEFINED
                continue
            with working_precision(balls.BITS):
                self.known[x] = sum((p * value for _, p, (value,) in rows), fmpq(0))

    def at_outcomes(
        self, terms: list[Term]
    ) -> list[tuple[dict[Unit, fmpq], fmpq, list[balls.Value]]]:
        """For each outcome of the units that they use: its chance, and their values or None."""
        terms = [t.substitute(term, self.undefined) for term in terms]
        units = [u for u in self.table.units if any(u.variable in term.free for term in terms)]
        variables, rows = [unit.variable for unit in units], self.table.marginal(units).rows
        self.work.spend(len(rows) * sum(1 + len(term.text) // 400 for term in terms))
        found = []
        for row, chance in rows:
            point = self.known | dict(zip(variables, row, strict=True))
            values = [_value(term, point) for term in terms]
            found.append((dict(zip(units, row, strict=True)), chance, values))
        return found


def _value(term: Term, point: balls.Point) -> balls.Value:
    try:
        return balls.evaluate(term, point)
    except balls.Undefined:
        return None
