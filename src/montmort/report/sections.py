"""The account of one topic and of each claim in it."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from montmort.claims.check import Item
from montmort.claims.checked import Checked
from montmort.claims.define import Claim, Remark
from montmort.evidence import Finding
from montmort.exhibits import Exhibit, Figure, Line, Table, Working
from montmort.report import markdown as md

_SIGNS = {"passed": "✓", "failed": "✗", "undecided": "?", "cited": "§"}
_LONG = 150
_STRUCTURE = re.compile(r"(?P<relation>[=<>]|\\(?:le|lt|ge|gt|xrightarrow)\b)|\\[a-zA-Z]+|\\.|[{}]")


@dataclass
class Layout:
    """Where each claim and figure goes. Paths are relative to the front page."""

    folder: str
    places: dict[Claim, tuple[str, str]] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    # For a refuted claim, those that correct it or add its missing condition.
    answers: dict[Claim, list[Checked]] = field(default_factory=dict)

    def link(self, label: str, claim: Claim, page: str) -> str:
        if claim not in self.places:
            return label
        target, anchor = self.places[claim]
        return md.link(label, "" if target == page else self.relative(target, page), anchor)

    def relative(self, path: str, page: str) -> str:
        return path.removeprefix(f"{self.folder}/") if "/" in page else path


def slug(name: str, taken: dict[str, int]) -> str:
    """A name for a file or an anchor, which is added to those taken."""
    base = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:80] or "claim"
    free = base
    while free in taken:
        taken[base] += 1
        free = f"{base}-{taken[base]}"
    taken[free] = 1
    return free


def verdict(checked: Checked) -> str:
    result = checked.result
    if result.as_expected:
        return result.verdict
    return f"**{result.verdict.upper()}** (expected: {result.expect})"


def _formula(line: Line) -> str:
    """A long one is broken at its relation, and set small, so that its table keeps to the page."""
    parts, depth = [str(line.math)], 0
    for token in _STRUCTURE.finditer(line.math if len(line.math) > _LONG else ""):
        depth += (token[0] in ("{", r"\left")) - (token[0] in ("}", r"\right"))
        if token["relation"] and token.start() and not depth:
            parts = [line.math[: token.start()].rstrip(), line.math[token.start() :]]
            break
    style = r"\displaystyle " * (max(map(len, parts)) < _LONG)
    return "<br>".join(md.math(style + part) for part in parts)


def topic(
    claims: Sequence[Checked], title: str, layout: Layout, page: str, level: int
) -> Iterator[str]:
    yield f"{'#' * level} {md.text(title)}"
    yield from md.prose(claims[0].topic.introduction)
    if level == 1:
        yield contents(claims, layout, page)
    for checked in claims:
        yield from claim_section(checked, layout, level + 1)


def contents(claims: Sequence[Checked], layout: Layout, page: str) -> str:
    rows = (
        [
            layout.link(md.text(each.claim.statement), each.claim, page),
            verdict(each),
            ", ".join(dict.fromkeys(found.kind for found in each.result.evidence)),
        ]
        for each in claims
    )
    return md.table(["Claim", "Verdict", "Evidence"], rows)


def claim_section(checked: Checked, layout: Layout, level: int) -> Iterator[str]:
    claim, result = checked.claim, checked.result
    page, anchor = layout.places[claim]
    yield f'<a name="{anchor}"></a>'
    false = "Refuted: " if result.verdict == "refuted" else ""
    yield f"{'#' * level} {false}{md.text(claim.statement)}"

    facts = [f"Verdict: {f'**{result.verdict}**' if result.as_expected else verdict(checked)}"]
    facts.append(f"claim {md.code(checked.name)}")
    if result.place and not result.as_expected:
        facts.append(f"at {md.text(result.place._replace(path=Path(result.place.path.name)))}")
    if claim.sources:
        facts.append(f"settles {', '.join(map(md.code, claim.sources))}")
    if answered := claim.corrects or claim.qualifies:
        verb = "corrects" if claim.corrects else "adds the condition to"
        facts.append(f"{verb} {layout.link('a refuted claim', answered, page)}")
    for other in layout.answers.get(claim, ()):
        if other.topic.path == checked.topic.path:
            facts.append(f"see {layout.link('what holds instead', other.claim, page)}")
    yield " · ".join(facts)
    if result.citations:
        yield "It rests on these cited steps, which are taken on trust:"
        yield "\n".join(f"- {md.text(each)}" for each in result.citations)

    yield from md.prose(claim.prose)
    for item in _without_repeats(result.items):
        yield from blocks_of(item, layout, page, anchor)
    if result.reason:
        yield f"> {md.text(result.reason)}"


def _without_repeats(items: Sequence[Item]) -> Iterator[Item]:
    """Two derivations in one claim may share a lemma, which is set out once."""
    shown: list[Exhibit] = []
    for item in items:
        if isinstance(item, Finding):
            fresh = [each for each in item.exhibits if each not in shown]
            shown += (each for each in fresh if isinstance(each, Working))
            item = replace(item, exhibits=fresh)
        yield item


def blocks_of(item: Item, layout: Layout, page: str = "", anchor: str = "figure") -> Iterator[str]:
    match item:
        case Remark():
            yield f"> {md.text(item.reason)}"
        case Finding():
            role = f"Premise, by {item.kind}" if item.premise else item.kind.capitalize()
            lead = f"{_SIGNS[item.outcome]} **{role}** ·"
            claimed = md.text(item.claimed) + ("? No" if item.outcome == "failed" else "")
            if item.kind == "simulation":
                yield f"{lead} {claimed}."
                yield md.simulated(_sentence(item.found))
            elif item.kind == "derivation" and item.outcome == "passed" and item.exhibits:
                yield f"{lead} {_sentence(item.found)}"
            else:
                yield f"{lead} {claimed}: {_sentence(item.found)}"
            if workings := [each for each in item.exhibits if isinstance(each, Working)]:
                yield _derivation(workings)
            for exhibit in item.exhibits:
                if not isinstance(exhibit, Working):
                    yield from blocks_of(exhibit, layout, page, anchor)
        case Working():
            yield _derivation([item])
        case Table():
            rows = ([md.text(cell) for cell in row] for row in item.rows)
            block = md.table([md.text(column) for column in item.columns], rows)
            block = f"*{md.text(item.caption)}*\n\n{block}" if item.caption else block
            yield md.simulated(block) if item.simulated else block
        case Figure():
            names = (f"{layout.folder}/{anchor}.{n}.png" for n in itertools.count(1))
            name = next(name for name in names if name not in layout.figures)
            layout.figures[name] = item
            image = "!" + md.link(md.text(item.title), layout.relative(name, page))
            yield md.simulated(image) if item.simulated else image


def _derivation(workings: Sequence[Working]) -> str:
    """One table for a derivation and its lemmas, with a row to open each."""
    rows = []
    for working in workings:
        if working.title or working.domain:
            title = f"**{md.text(working.title)}**" if working.title else ""
            # A formula cannot wrap, so each condition is one of its own.
            conditions = re.split(r"(?<=,)\\quad", working.domain)
            domain = " ".join(md.math(each.strip()) for each in conditions)
            rows.append([title, f"for {domain}" if working.domain else "", ""])
        rows += map(_step, working.lines)
    return md.table(["Step", "Reason", "Status"], rows)


def _step(line: Line) -> list[str]:
    reason = "<br>".join([md.text(line.reason), *map(md.math, line.conditions)])
    status = line.status if line.status == "checked" else f"**{line.status}**"
    return [_formula(line), reason, status]


def _sentence(content: str) -> str:
    return md.text(content if content.rstrip().endswith(".") else f"{content.rstrip()}.")
