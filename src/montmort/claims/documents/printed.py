"""The number that a `check =` mark follows, as a reader of the page would take it."""

import re
from typing import NamedTuple

from montmort.claims.documents.pieces import CODE, COMMENT, Piece
from montmort.errors import InvalidArgument

_GROUPING = r",|\{,\}|\\,|\\ |[\u00a0\u2009\u202f]|&nbsp;|&thinsp;"
_GAP = r"(?:\s|~|\\[,;! ]|&nbsp;|&thinsp;)*"
_POWER = r"10(?:\^{\s*[-−+]?\d+\s*}|\^[-−]?\d+|⁻?[⁰¹²³⁴-⁹]+|<sup>[-−]?\d+</sup>)"
_SCALES = {"%": -2, "percent": -2, "per cent": -2, "thousand": 3, "million": 6, "billion": 9}
_SCALES |= {"hundred": 2, "trillion": 12}
_NUMBER = re.compile(
    r"(?P<sign>(?<![\w)}%-])(?:--?|[−–])|&minus;|\\textminus ?)?\\?\$?(?:"
    r"\\[dt]?frac(?:{(?P<top>\d+)}|(?P<top1>\d))(?:{(?P<bottom>\d+)}|(?P<bottom1>\d))"
    r"|(?P<top2>\d+)/(?P<bottom2>\d+)(?![.,]?\d)"
    rf"|(?P<power>{_POWER})"
    rf"|(?P<digits>(?:[1-9]\d{{0,2}}(?:(?:{_GROUPING})\d{{3}})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)"
    rf"(?:[eE](?P<exponent>[-−+]?\d+)|{_GAP}(?:\\times|\\cdot|[×·x]){_GAP}(?P<times>{_POWER}))?"
    rf")(?:[$*_}}]*{_GAP}(?:\\text{{|{{)?{_GAP}\\?(?P<scale>(?i:{'|'.join(_SCALES)}))}}?)?"
)
# What makes a number only a part of something: x^2, a_{1}, 0,368, 2^{10}, \sqrt{2}, 1 / 3, log(2).
_ATTACHED = re.compile(
    r"(?:[^\W_]|[\^/√]|[^\W_]_|[\^_]{|}{|sqrt{|\d(?:[,.:']|\{,\}|\*\*?| [*^/×·] )"
    r"|<su[bp]>|&#|[a-z]\()\Z"
)
_GOES_ON = re.compile(r"[\^/]\S|[⁰¹²³⁴-⁹¼-¾⅐-⅞‰π]|(?:\\text{)?(?:[kKMB]|bn)\b")
_SIDE = re.compile(
    r"(?:\A|[=<>≈≤≥]|\\(?:approx|simeq|sim|to|[lg]eq?))(?:[\s&]|\\[,;! ]|\\boxed{)*\Z"
)
_NOTHING = re.compile(r"}?(?:[\s.,;~]|\\[,;!\\ ]|\\(?:[lc]?dots|(?:text|end|label){[^{}]*}))*")
_LONGEST = 1000
_PLAIN = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")


class Printed(NamedTuple):
    """`value` is a fraction, which is exact, or a decimal that keeps the digits written."""

    start: int
    text: str
    value: str


def number_before(prose: str, start: int, end: int, formula: Piece | None) -> Printed:
    """The last number between two positions. `formula` is the last one to start before the end."""
    stretch = prose[start:end].replace(COMMENT, " ")
    skipped = stretch.rfind(CODE) + 1
    numbers = list(_NUMBER.finditer(stretch, skipped))
    if not numbers:
        raise InvalidArgument("this mark follows no number; put it right after the one to check")
    found = numbers[-1]
    before, after = stretch[max(0, found.start() - 12) : found.start()], stretch[found.end() :]
    may_be_a_group = re.search(r"\d \Z", before) and re.match(r"\d{3}\b|\d+/", found[0])
    is_part = bool(may_be_a_group or _ATTACHED.search(before) or _GOES_ON.match(after))
    if formula and formula.start < start + found.end() and start + found.start() < formula.end:
        # Within a formula, it must be the whole of the last side.
        head = prose[formula.start : start + found.start()]
        tail = after[: formula.end - start - found.end()]
        is_part = is_part or not _SIDE.search(head[-20:]) or not _NOTHING.fullmatch(tail)
    if is_part or len(found[0]) > _LONGEST:
        near = (before + found[0][:40] + after[:12]).strip()
        raise InvalidArgument(
            f"cannot tell which number is meant in {near!r}; "
            "write it as in 18,445, 0.368, 36.8%, 3.9e-7 or 1/3"
        )
    text = re.sub(r"[$*_]|\\(?=[%$])|{(?=,})|(?<={,)}", "", found[0])
    return Printed(start + found.start(), text, "-" * bool(found["sign"]) + _value(found))


def _value(found: re.Match[str]) -> str:
    power = found["exponent"] or (found["power"] or found["times"] or "100")[2:]
    word = (found["scale"] or "").lower()
    scale = int(re.sub(r"[^-\d]", "", power.translate(_PLAIN))) + _SCALES.get(word, 0)
    if found["digits"]:
        ending = "%" if word == "%" and scale == -2 else f"e{scale}" * bool(scale)
        return re.sub(_GROUPING, "", found["digits"]) + ending
    if abs(scale) > _LONGEST:
        raise InvalidArgument(f"write so large a power of ten as in 1.0e{scale}")
    top = found["top"] or found["top1"] or found["top2"] or "1"
    bottom = found["bottom"] or found["bottom1"] or found["bottom2"] or "1"
    return f"{top}{'0' * scale}/{bottom}{'0' * -scale}"
