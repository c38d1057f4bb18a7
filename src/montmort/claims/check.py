"""Run one claim and reach its verdict."""

import importlib.util
import inspect
import math
import traceback
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from montmort import cores, definitions, unread
from montmort.claims.define import EXTRAS, Claim, Presupposed, Remark
from montmort.claims.exits import exit_raises
from montmort.claims.places import Place
from montmort.claims.seeds import generator, seeded_globals
from montmort.errors import InvalidArgument, MontmortError
from montmort.evidence import Evidence, Finding
from montmort.exhibits import Exhibit, Figure, Series, Table
from montmort.parameters import out_of_range, shown

Verdict = Literal["holds", "conditional", "refuted", "undecided", "error", "skipped", "remark"]
Item = Finding | Exhibit | Remark


@dataclass(frozen=True, kw_only=True)
class Result:
    """Plain data. `items` is what the claim yielded; `reason` explains a skip or an error.

    `spent` is the false-alarm rate of every test that it ran, yielded or not. For a claim in a
    document, `place` is where it first went wrong, or else where it stands.
    """

    verdict: Verdict
    expect: Verdict
    items: Sequence[Item] = ()
    reason: str = ""
    trace: str = ""
    spent: float = 0.0
    place: Place | None = None

    @property
    def false_alarm(self) -> float:
        return max(self.spent, math.fsum(each.false_alarm for each in self.evidence))

    @property
    def evidence(self) -> list[Finding]:
        return [item for item in self.items if isinstance(item, Finding)]

    @property
    def remarks(self) -> list[str]:
        return [item.reason for item in self.items if isinstance(item, Remark)]

    @property
    def citations(self) -> list[str]:
        return list(dict.fromkeys(cited for each in self.evidence for cited in each.citations))

    @property
    def stands(self) -> bool:
        return self.verdict in ("holds", "conditional")

    @property
    def as_expected(self) -> bool:
        if self.expect == "holds" and self.stands:
            return True
        return self.verdict in (self.expect, "skipped", "remark")

    def explanation(self) -> str:
        """Why the verdict is not the expected one: what was claimed, and what was found."""
        telling = [each for each in self.evidence if each.outcome != "passed"]
        if self.stands:
            telling = [each for each in self.evidence if not each.premise]
        lines = [f"Verdict: {self.verdict} (expected: {self.expect})"]
        lines += [f"At:      {self.place}"] if self.place else []
        for each in telling:
            lead = "Premise" if each.premise else "Claimed"
            lines += [f"{lead}: {each.claimed}", f"Found:   {each.found}"]
        lines += [f"Cited:   {each}" for each in self.citations]
        return "\n".join([*lines, self.trace or self.reason]).rstrip()


def check(claim: Claim, name: str, seed: int) -> Result:
    if claim.requires and importlib.util.find_spec(EXTRAS[claim.requires]) is None:
        reason = f"needs the extra {claim.requires!r}, which is not installed"
        return Result(verdict="skipped", expect=claim.expect, reason=reason)
    items: list[Item] = []
    wrong: list[Place | None] = []
    try:
        with (
            unread.watching() as dropped,
            exit_raises(),
            seeded_globals(seed, name),
            definitions.noted() as uses,
        ):
            for item, place in _items(claim, name, seed):
                items.append(item)
                if isinstance(item, Finding) and item.outcome in ("failed", "undecided"):
                    wrong.append(place)
        if any(isinstance(item, Finding) for item in items):
            items += _on_shared_definitions(uses)
        fault = "\n".join(dropped) or _fault_in_argument(items)
        return Result(
            verdict="error" if fault else _verdict(items),
            expect=claim.expect,
            items=items,
            reason=fault,
            place=wrong[0] if wrong else claim.origin,
        )
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # Even sys.exit() in one claim must not hide the others.
        return failure(claim, error, items)


def _on_shared_definitions(uses: definitions.Uses) -> list[Remark]:
    if not (uses.enumerated and uses.simulated):
        return []
    from montmort.experiments.sharing import shared_definition

    return [Remark(sentence)] if (sentence := shared_definition(uses)) else []


def failure(claim: Claim, error: BaseException, items: Sequence[Item] = ()) -> Result:
    summary = traceback.TracebackException.from_exception(error)
    ours = (str(Path(__file__).parent), cores.__file__, "<frozen importlib")
    summary.stack[:] = [frame for frame in summary.stack if not frame.filename.startswith(ours)]
    # A refusal of what a document says is about the document, and a traceback would not help.
    is_refusal = claim.origin and isinstance(error, MontmortError)
    return Result(
        verdict="error",
        expect=claim.expect,
        items=items,
        reason=str(error) if is_refusal else f"{type(error).__name__}: {error}",
        trace="" if is_refusal else "".join(summary.format()),
        place=claim.place_of(getattr(error, "offset", None)) if claim.place_of else claim.origin,
    )


def _items(claim: Claim, name: str, seed: int) -> Iterator[tuple[Item, Place | None]]:
    function = claim.argument
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        raise InvalidArgument("a claim cannot be async; call asyncio.run inside it")
    signature = inspect.signature(function)
    arguments = {"rng": generator(seed, name)} if "rng" in signature.parameters else {}
    try:
        signature.bind(**arguments)
    except TypeError:
        raise InvalidArgument(f"a claim takes `rng` or nothing, not {signature}") from None
    produced = function(**arguments)
    for item in _flattened(produced):
        place = claim.origin
        if claim.place_of:
            place = claim.place_of(getattr(item, "failure_offset", None))
        elif place and (frame := getattr(produced, "gi_frame", None)):
            place = place._replace(line=frame.f_lineno)
        if isinstance(item, Evidence):
            yield item.finding(), place
        elif isinstance(item, Presupposed):
            yield replace(item.evidence.finding(), premise=True).finding(), place
        elif isinstance(item, Exhibit | Remark):
            yield _plain(item), place
        else:
            raise InvalidArgument(
                f"a claim yields evidence, such as rounds_to(...) or compare(a, '<', b), "
                f"not {shown(item)}"
            )


def _flattened(produced: object) -> Iterator[object]:
    """What a generator returns counts as much as what it yields."""
    if isinstance(produced, Generator):
        yield from _flattened((yield from produced))
    elif isinstance(produced, Iterator | list | tuple):
        yield from produced
    elif produced is not None:
        yield produced


def _plain(item: Exhibit | Remark) -> Exhibit | Remark:
    """A checked copy, so that a fault in an exhibit is the claim's error and not the report's."""
    if isinstance(item, Table):
        columns, *rows = (
            [cell if isinstance(cell, str) else str(cell) for cell in row]
            for row in (item.columns, *item.rows)
        )
        if any(len(row) != len(columns) for row in rows):
            raise InvalidArgument("each row of a table must have one cell for each column")
        return replace(item, columns=columns, rows=rows)
    if isinstance(item, Figure):
        return replace(item, series=list(map(_plain_series, item.series)))
    return item


def _plain_series(series: Series) -> Series:
    if series.style not in (styles := get_args(Series.__annotations__["style"])):
        raise out_of_range("style", series.style, f"one of {', '.join(styles)}")
    x, y, upper = (list(map(float, each)) for each in (series.x, series.y, series.upper))
    if len(y) != len(x) or (series.style == "band" and len(upper) != len(x)):
        raise InvalidArgument(f"the series {series.label!r} must have one height for each x")
    return replace(series, x=x, y=y, upper=upper)


def _fault_in_argument(items: Sequence[Item]) -> str:
    """A failure of the claim's own making, which is no evidence against its statement."""
    for item in (each for each in items if isinstance(each, Finding)):
        if item.premise and item.outcome in ("failed", "undecided"):
            state = "failed" if item.outcome == "failed" else "is undecided"
            return f"A premise {state}, so the evidence does not bear on the statement."
        if item.has_wrong_step:
            return "A step is wrong. That spoils the argument, but does not refute the statement."
    return ""


def _verdict(items: Sequence[Item]) -> Verdict:
    findings = [item for item in items if isinstance(item, Finding)]
    outcomes = {each.outcome for each in findings if not each.premise}
    if "failed" in outcomes:
        return "refuted"
    if "passed" in outcomes and "undecided" not in outcomes:
        on_trust = any(each.citations or each.outcome == "cited" for each in findings)
        return "conditional" if on_trust else "holds"
    if outcomes:
        return "undecided"
    if any(isinstance(item, Remark) for item in items):
        return "remark"
    raise InvalidArgument(f"the claim yielded {'only premises' if findings else 'no evidence'}")
