"""The front page of a report, and its division into pages."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple, get_args

from montmort.claims.checked import Checked
from montmort.claims.run import Run
from montmort.evidence import Kind
from montmort.exhibits import Figure, Line, Working
from montmort.report import markdown as md
from montmort.report import sections
from montmort.report.sections import Layout
from montmort.report.stamp import MARK, Stamp
from montmort.text import counted, upper_bound

# Past this many claims, each topic gets a page of its own.
_CLAIMS_ON_ONE_PAGE = 15
_BYTES_ON_ONE_PAGE = 400_000


@dataclass(frozen=True)
class Report:
    """Pages and figures by their paths from the front page. All others are in `folder`."""

    stamp: Stamp
    folder: str
    pages: dict[str, str]
    figures: dict[str, Figure]


class _Part(NamedTuple):
    """`load` is the share of a page that it fills."""

    title: str
    claims: Sequence[Checked]
    load: float


def render(run: Run, front: str) -> Report:
    stem = PurePath(front).stem
    layout = Layout(folder=stem if stem != front else f"{stem}-pages")
    for each in run.claims:
        for answered in filter(None, {each.claim.corrects, each.claim.qualifies}):
            layout.answers.setdefault(answered, []).append(each)
    topics = [list(each) for _, each in itertools.groupby(run.claims, lambda c: c.topic.path)]
    parts = [part for claims in topics for part in _parts(claims)]
    split = len(topics) > 1 and len(run.claims) > _CLAIMS_ON_ONE_PAGE
    # The front page lists each cited step again.
    room = 0.5 if any(each.result.citations for each in run.claims) else 1
    split = split or sum(part.load for part in parts) >= room
    names: dict[str, int] = {}
    anchors: dict[str, int] = {}
    for part in parts:
        page = f"{layout.folder}/{sections.slug(part.claims[0].topic.path.stem, names)}.md"
        for each in part.claims:
            layout.places[each.claim] = page if split else front, sections.slug(each.name, anchors)

    pages: dict[str, str] = {}
    body: list[str] = []
    for title, claims, _ in parts:
        page, _ = layout.places[claims[0].claim]
        if split:
            top = [f"<!-- {MARK} -->", md.link("← Verification report", f"../{front}")]
            pages[page] = _page(top, sections.topic(claims, title, layout, page, level=1))
        else:
            body += sections.topic(claims, title, layout, page, level=2)

    stamp = Stamp.now(run.seed, run.scale)
    view = _FrontPage(run, layout, front)
    overview = view.topics(parts) if split else [sections.contents(run.claims, layout, front)]
    # The front page comes last, and so is the last to be replaced on disk.
    pages[front] = _page(
        [stamp.comment(), "# Verification report"],
        view.totals(),
        view.failures() if split else overview,
        view.errata(),
        overview if split else body,
        view.remarks() if split else (),
        view.citations(),
        _method(stamp),
        view.index(),
    )
    return Report(stamp, layout.folder, pages, layout.figures)


def _page(*parts: Iterable[str]) -> str:
    return md.within_weight("\n\n".join(itertools.chain(*parts)) + "\n")


def _parts(topic: Sequence[Checked]) -> list[_Part]:
    """A topic's claims, on as many pages as GitHub needs to show them whole."""
    about = topic[0].topic
    opening = _load("".join(md.prose(about.introduction)))
    pages: list[list[Checked]] = []
    loads: list[float] = []
    for checked in topic:
        trial = Layout(folder="", places={checked.claim: ("", checked.name)})
        row = sections.contents([checked], trial, "")
        load = _load("".join([row, *sections.claim_section(checked, trial, level=2)]))
        if not pages or loads[-1] + load >= 1:
            pages.append([])
            loads.append(opening)
        pages[-1].append(checked)
        loads[-1] += load
    endings = [f" ({n} of {len(pages)})" * (len(pages) > 1) for n in range(1, len(pages) + 1)]
    return list(map(_Part, [about.title + ending for ending in endings], pages, loads))


def _load(markdown: str) -> float:
    return max(md.weight(markdown) / md.MOST_WEIGHT, len(markdown.encode()) / _BYTES_ON_ONE_PAGE)


@dataclass(frozen=True)
class _FrontPage:
    run: Run
    layout: Layout
    name: str

    def totals(self) -> Iterator[str]:
        claims, failures = self.run.claims, len(self.run.failures)
        sources = {source for each in claims for source in each.claim.sources}
        headline = f"{failures} NOT as expected" if failures else "all as expected"
        settled = f" They settle {counted(len(sources), 'statement')}." if sources else ""
        evidence = [found for each in claims for found in each.result.evidence]
        unproved = sum(found.details.get("miss_proved") is False for found in evidence)
        caveat = f", not counting the unproved chance of a miss in {counted(unproved, 'test')}"
        yield (
            f"**{counted(len(claims), 'claim')}, {headline}.**{settled} The false-alarm rate of "
            f"the whole run is at most **{upper_bound(self.run.false_alarm)}**"
            f"{caveat if unproved else ''}."
        )
        steps = Counter(line.status for line, _ in self._steps())
        kinds = Counter(found.kind for found in evidence)
        totals = {
            **{verdict.capitalize(): n for verdict, n in self.run.verdicts.most_common()},
            "Steps checked": steps["checked"],
            "Steps cited": steps["cited"],
            **{f"{kind.capitalize()}s": kinds[kind] for kind in get_args(Kind)},
        }
        yield md.table(list(totals), [[str(total) for total in totals.values()]])

    def failures(self) -> Iterator[str]:
        if failed := self.run.failures:
            yield "## Not as expected"
            yield sections.contents(failed, self.layout, self.name)

    def errata(self) -> Iterator[str]:
        false: list[list[str]] = []
        conditional: list[list[str]] = []
        for each in self.run.claims:
            if each.result.verdict == each.result.expect == "refuted":
                answers = [x for x in self.layout.answers.get(each.claim, ()) if x.result.stands]
                row = [
                    self._link(each, md.text(", ".join(each.claim.sources) or each.name)),
                    md.text(each.claim.statement),
                    "<br>".join(md.text(answer.claim.statement) for answer in answers),
                ]
                (conditional if any(a.claim.qualifies for a in answers) else false).append(row)
        if false or conditional:
            yield "## Errata"
        if false:
            yield md.table(["Source", "False as written", "Correction"], false)
        if conditional:
            yield "These are true only under a condition. Each has a counterexample without it."
            yield md.table(["Source", "Refuted without the condition", "Holds"], conditional)

    def topics(self, parts: Sequence[_Part]) -> list[str]:
        verdicts = [verdict for verdict, _ in self.run.verdicts.most_common()]
        rows = []
        for title, claims, _ in parts:
            page, _ = self.layout.places[claims[0].claim]
            tally = Counter(each.result.verdict for each in claims)
            numbers = (str(tally[verdict] or "") for verdict in verdicts)
            rows.append([md.link(md.text(title), page), *numbers])
        return ["## Topics", md.table(["Topic", *map(str.capitalize, verdicts)], rows)]

    def remarks(self) -> Iterator[str]:
        rows = [
            [self._link(each), md.text(each.result.reason or " ".join(each.result.remarks))]
            for each in self.run.claims
            if each.result.verdict in ("remark", "skipped")
        ]
        if rows:
            yield "## Not computed"
            yield md.table(["Statement", "Reason"], rows)

    def citations(self) -> Iterator[str]:
        cited = [
            f"1. {md.math(line.statement)}<br>{self._link(user, md.text(line.reason))}"
            for line, user in self._steps()
            if line.status == "cited"
        ]
        if cited:
            yield "## Cited steps"
            yield "These are used without checking. Each reason links to the step's first use."
            yield "\n".join(cited)

    def index(self) -> Iterator[str]:
        settled: dict[str, list[Checked]] = {}
        for each in self.run.claims:
            for source in each.claim.sources:
                settled.setdefault(source, []).append(each)
        if settled:
            yield "## Index of statements"
        for document, sources in itertools.groupby(sorted(settled, key=_place), _document):
            if document:
                yield f"### {md.text(document)}"
            rows = (self._entry(source, settled[source]) for source in sources)
            yield md.table(["Statement", "Verdict", "Claims"], rows)

    def _entry(self, source: str, claims: Sequence[Checked]) -> list[str]:
        verdicts = dict.fromkeys(map(sections.verdict, claims))
        verdict = ", ".join(verdicts)
        others = set(verdicts) - {"holds", "conditional", "remark"}
        stands = any(each.result.stands for each in claims)
        if stands and not others:
            verdict = "conditional" if "conditional" in verdicts else "holds"
        elif stands and others == {"refuted"}:
            if any(each.claim.qualifies for each in claims):
                verdict = "**holds under a condition**"
            elif any(each.claim.corrects for each in claims):
                verdict = "**refuted**, and corrected"
        return [md.code(source), verdict, "<br>".join(map(self._link, claims))]

    def _steps(self) -> list[tuple[Line, Checked]]:
        """Each step once, though a lemma may serve several claims."""
        steps: dict[tuple[str, ...], tuple[Line, Checked]] = {}
        for each in self.run.claims:
            exhibits = (shown for found in each.result.evidence for shown in found.exhibits)
            for working in exhibits:
                for line in working.lines if isinstance(working, Working) else ():
                    steps.setdefault((line.statement, line.reason, line.status), (line, each))
        return list(steps.values())

    def _link(self, checked: Checked, label: str = "") -> str:
        return self.layout.link(label or md.text(checked.claim.statement), checked.claim, self.name)


def _document(source: str) -> str:
    return source.partition(".")[0] if "." in source else ""


def _place(source: str) -> tuple[str, str]:
    """Sort by document, and put row 2 before row 10."""
    return _document(source), re.sub(r"\d+", lambda digits: digits[0].zfill(12), source)


def _method(stamp: Stamp) -> Iterator[str]:
    yield "## Method"
    yield (
        "A claim rests on up to four independent witnesses. A **derivation** is checked one step "
        "at a time. A **value** is compared with the oracle's certified digits. An "
        "**enumeration** counts every outcome of a small case. A **simulation** carries out the "
        "experiment itself, and is tested at a proved false-alarm rate; the run's rate is the sum "
        "of these. ✓ marks evidence that passed, and ✗ evidence that refutes."
    )
    scale = f", with {stamp.scale} times the usual trials" if stamp.scale > 1 else ""
    yield f"Seed {stamp.seed}{scale}."
    yield md.simulated(md.text(" · ".join(map(" ".join, stamp.versions.items()))))
