"""A formula in LaTeX, read and checked."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import sympy as sp

from montmort.derive.language.statements import Relation, Statement
from montmort.derive.language.translation import Expr
from montmort.derive.notation.domain.clauses import clauses_in
from montmort.derive.notation.domain.declarations import Domain
from montmort.derive.notation.links import Link, links_in
from montmort.derive.notation.meaning.expressions import Reader
from montmort.derive.notation.source.lexer import lexed
from montmort.derive.notation.source.pieces import Piece, Unreadable
from montmort.derive.notation.source.rows import sorted_out
from montmort.derive.notation.source.syntax import parsed
from montmort.derive.refute.domain import Refutation
from montmort.derive.steps import Argument, Step
from montmort.evidence import Finding, as_unread
from montmort.exhibits import Math, Working
from montmort.parameters import out_of_range

_SHOWN = 36
_OUTSIDE = (
    "this may use a definition outside the condition on its letter; "
    "define it with another letter if it holds everywhere, or else by `cases`"
)


class Reading:
    """What a formula says, before any of it is checked."""

    def __init__(self, formula: str, where: str = "", macros: str = "") -> None:
        page = sorted_out(lexed(formula, macros))
        if not page.statements:
            raise Unreadable("there is no formula to check", 0)
        statements = [parsed(each) for each in page.statements]
        stated = [lexed(where, macros, start=len(formula) + 1), *page.conditions]
        clauses = [clause for each in stated for clause in clauses_in(each)]
        domain = Domain(clauses, statements)
        approaches = domain.approaches

        def links(reader: Reader) -> list[Link]:
            return [x for each in statements for x in links_in(reader, each, approaches)]

        self.links = self.confined = links(domain.reader)
        parts = [side.value for link in self.links for side in (link.left, link.right)]
        self.where = domain.conditions_on([*parts, *(x for each in approaches for x in each[:2])])
        self.doubtful = [
            x for x in domain.doubtful if any(part.has(x.lhs) for part in [*parts, *self.where])
        ]
        if domain.scope.confinement.arguments:
            self.confined = links(domain.confining(parts, self.where))
        self.notes: list[Piece] = page.notes

    def reason(self, number: int) -> str:
        """The notes that stand between this link's sign and the next."""
        start, *later = (each.sign.start_pos or 0 for each in self.links[number : number + 2])
        places = ((each.start_pos or 0, each) for each in self.notes)
        return "; ".join(note for at, note in places if start < at and all(at < x for x in later))


class Formula(Argument):
    """The steps of a formula in LaTeX, in the order written."""

    def __init__(self, reading: Reading, more: Sequence[Expr] = ()) -> None:
        self._links, self._where = reading.links, [*reading.where, *more]
        self.steps: Sequence[Step] = [
            link.step(self._where, reading.reason(i)) for i, link in enumerate(self._links)
        ]
        self._pairs = list(zip(self._links, self.steps, strict=True))
        for (link, step), confined in zip(self._pairs, reading.confined, strict=True):
            if step.stands and confined != link and not confined.step(self._where, "").stands:
                raise Unreadable(_OUTSIDE, link.sign)

    @property
    def statement(self) -> Statement:  # type: ignore[override]
        """What follows from the first links, as far as they are one chain of =, < and <=."""
        first = self._links[0]
        run = list(takewhile(lambda x: _is_plain(x) and (x.continues or x is first), self._links))
        if len(run) < 2:
            return self.steps[0].statement
        signs = "".join(link.sign for link in run)
        ends = [run[0].left.value, run[-1].right.value][:: -1 if ">" in signs else 1]
        is_strict = any(link.sign.value in ("<", ">") for link in run)
        relation: Relation = "<" if is_strict else "<=" if signs.strip("=") else "="
        return Statement(ends[0], relation, ends[1], tuple(self._where))

    @property
    def failure_offset(self) -> int | None:
        """The place in the text of the sign of the first step that is refuted or undecided."""
        return next((link.sign.start_pos for link, step in self._pairs if not step.stands), None)

    def _working(self, only_cited: bool = False) -> Working:
        lines = [
            replace(step.line(False), math=Math(link.latex(link.continues)))
            for link, step in self._pairs
            if step.status != "checked" or not only_cited
        ]
        return Working(title=self.title, domain=self._whole().domain_latex(), lines=lines)

    def _whole(self) -> Statement:
        """A statement with all of the formula's symbols and conditions, to show its domain."""
        sides = [side.value for link in self._links for side in (link.left, link.right)]
        where = (each for step in self.steps for each in step.statement.where)
        return Statement(sp.Tuple(*sides), "=", sp.S.Zero, tuple(dict.fromkeys(where)))

    def _found(self) -> str:
        for link, step in self._pairs:
            if not step.stands:
                said = link._replace(continues=False).text().removeprefix("; ")
                return f"{said} is {step.status}; " * (len(self.steps) > 1) + link.found(step)
        return super()._found()

    def _against_conclusion(self) -> Refutation | None:
        """A rounding, a limit or a second formula is a conclusion of its own."""
        stands_alone = (
            step.verdict.refutation
            for i, (link, step) in enumerate(self._pairs)
            if not _is_plain(link) or not all(x.continues for x in self._links[1 : i + 1])
        )
        return next(filter(None, stands_alone), None) or super()._against_conclusion()

    def finding(self) -> Finding:
        said = "".join(map(Link.text, self._links)).removeprefix("; ")
        _, has_domain, domain = str(self._whole()).rpartition(" = 0, for ")
        claimed = f"{said}, for {domain}" if has_domain else said
        general = super().finding()
        is_chain = len(self.steps) > 1 and all(map(_is_plain, self._links))
        return replace(general, claimed=claimed, found=general.found if is_chain else self._found())


def _is_plain(link: Link) -> bool:
    is_limit = any(isinstance(side.value, sp.Limit) for side in (link.left, link.right))
    return link.sign.value in ("=", "<", "<=", ">", ">=") and not is_limit


def latex(formula: str, where: str = "", *, macros: str = "") -> Formula:
    r"""Read `formula`, a chain of relations in LaTeX, and check each of its steps.

    `where` gives the domain, in LaTeX too. `macros` is text that holds `\newcommand`s. What cannot
    be read in exactly one way raises `InvalidArgument`, whose `offset` is the place in `formula`.

    >>> mm.derive.latex(r"p(1 - p) \le \frac14")
    PASSED: p*(1 - p) <= 1/4
    1 step checked
    >>> mm.derive.latex(r"\sqrt{x^2} = x", where=r"x \le 1").failure.found
    'at x = -1, the left side is 1 and the right is -1'
    """
    for name, text in (("formula", formula), ("where", where), ("macros", macros)):
        if not isinstance(text, str):
            raise out_of_range(name, text, "text in LaTeX")
    with _pointing(formula, where):
        reading = Reading(formula, where, macros)
        widest = Formula(reading)
        if widest.outcome == "passed" or not reading.doubtful:
            return as_unread(widest)
        narrowest = Formula(reading, reading.doubtful)
        # Nobody means a formula to be read where it has no value.
        if narrowest.outcome == "passed" and "undefined" not in widest.finding().found:
            letters = ", ".join(str(each.lhs) for each in reading.doubtful)
            raise Unreadable(f"this rests on whether the set of {letters} holds 0; add a bound")
        return as_unread(narrowest)


@contextlib.contextmanager
def _pointing(formula: str, where: str) -> Iterator[None]:
    """Quote the place of a fault. The offsets in `where` go on from those in the formula."""
    try:
        yield
    except Unreadable as fault:
        if (at := fault.offset) is None:
            raise
        inside = at <= len(formula)
        text, at = (formula, at) if inside else (where, at - len(formula) - 1)
        before, after = text[max(at - _SHOWN, 0) : at], text[at : at + _SHOWN]
        quoted = "".join(each if each.isprintable() else " " for each in before + after)
        place = f"{'' if inside else ', in `where`'}\n  {quoted}\n  {' ' * len(before)}^"
        raise Unreadable(f"{fault}{place}", at if inside else None) from None
