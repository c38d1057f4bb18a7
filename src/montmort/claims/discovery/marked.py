"""Each mark of a document is a claim."""

import re
from collections import Counter
from fractions import Fraction
from pathlib import Path

from montmort.claims.define import Claim, claim, remark
from montmort.claims.discovery.blocks import claims_of_blocks
from montmort.claims.discovery.contents import raising
from montmort.claims.documents.formulas import for_one_line
from montmort.claims.documents.marks import Block, Document, Fault, Quoted, Stated
from montmort.claims.places import Place
from montmort.errors import InvalidArgument
from montmort.evidence import Evidence
from montmort.exhibits import Math


def claims_of(document: Document, path: Path) -> dict[str, Claim]:
    """By name, in the document's order. A mark's claim is named for its line."""
    tagged = [each for each in document.entries if isinstance(each, Block) and each.is_tagged]
    claims = claims_of_blocks(tagged) if tagged else {}
    seen: Counter[str] = Counter()
    for entry in document.entries:
        if made := _claim(entry):
            assert made.origin
            name = f"cell-{made.origin.cell}-" * bool(made.origin.cell) + f"line-{made.origin.line}"
            seen[name] += 1
            claims[name + f"-{seen[name]}" * (seen[name] > 1)] = made

    def position(named: tuple[str, Claim]) -> tuple[int, int]:
        place = named[1].origin or Place(path, 0)
        return place.cell, place.line

    return dict(sorted(claims.items(), key=position))


def _claim(entry: Stated | Quoted | Block | Fault) -> Claim | None:
    match entry:
        case Stated(is_marked=True):
            made = claim(_statement(entry))(lambda: checked(entry, entry.where))
            made.origin, made.place_of = entry.place(), entry.place
            return made
        case Quoted():
            made = claim(f"{entry.number.text} is {entry.expression}")(lambda: _compared(entry))
        case Fault():
            made = raising("The mark can be checked", InvalidArgument(entry.message))
        case Block(is_tagged=False) if entry.place.cell and re.search(r"@\S*claim\(", entry.code):
            made = claim("This cell's claims")(lambda: remark("not run: it has no tag `montmort`"))
        case _:
            return None
    made.origin = entry.place
    return made


def _statement(stated: Stated) -> str:
    """Typeset in the report, unless it needs the document's own macros."""
    latex = for_one_line(stated.formula.text) or "(an empty formula)"
    defined = re.findall(r"(?m)^\\\w+\W*?(\\[a-zA-Z]+)", stated.macros)
    return Math(latex) if set(re.findall(r"\\[a-zA-Z]+", latex)).isdisjoint(defined) else latex


def checked(stated: Stated, where: str) -> Evidence:
    from montmort import derive

    return derive.latex(stated.formula.text, where, macros=stated.macros)


def _compared(quoted: Quoted) -> Evidence:
    from montmort.calculator.expression import evaluate, zero_divisors_refused
    from montmort.witnesses.values import compare, rounds_to

    value, printed = evaluate(quoted.expression), quoted.number.value
    if isinstance(value, bool | str | list | tuple | None) or not hasattr(value, "__float__"):
        raise InvalidArgument(f"{quoted.expression} is not a number; end it as in .mean() or [0]")
    with zero_divisors_refused():
        if "/" in printed:
            return compare(value, "==", Fraction(printed), f"{quoted.expression} is {printed}")
        return rounds_to(value, printed, quoted.expression)
