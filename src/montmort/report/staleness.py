"""Compare a rendered report with the one on disk."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from montmort.report import figure_data, seals
from montmort.report.markdown import without_simulated
from montmort.report.pages import Report
from montmort.report.stamp import Stamp

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|<=|>=|->|\*\*|[\w.]+(?<!_)|\S")
_OPENING, _CLOSING = {"(", "{", "["}, {")", "}", "]"}
_SEPARATORS = {
    *("=", "<=", ">=", "->", ",", ";", ":", "|", "`", "&"),
    *(r"\le", r"\leq", r"\lt", r"\ge", r"\geq", r"\gt", r"\ne", r"\neq", r"\to", r"\displaystyle"),
}


def first_difference(report: Report, front_page: Path, recorded: Stamp) -> str | None:
    """What depends on the libraries or on the processor is compared only if they are the same."""
    home = front_page.parent
    simulated_too = recorded.has_setting_of(report.stamp)
    same_sympy = recorded.versions.get("sympy") == report.stamp.versions.get("sympy")
    for name in (*report.pages, *report.figures):
        if not (home / name).is_file():
            return f"{home / name} is missing."
    for name, page in report.pages.items():
        versions = [seals.unsealed((home / name).read_bytes()).decode("utf-8-sig", "replace"), page]
        if not simulated_too:
            # The first line is the stamp.
            versions = [without_simulated(each).partition("\n")[2] for each in versions]
        lines = map(str.splitlines, versions)
        for old, new in itertools.zip_longest(*lines, fillvalue="(nothing)"):
            if old != new and (same_sympy or in_any_order(old) != in_any_order(new)):
                return f"{home / name} differs.\n- {old}\n+ {new}"
    for name, figure in report.figures.items():
        image = (home / name).read_bytes()
        if not image.endswith(seals.PNG_ENDING):
            return f"{home / name} is damaged."
        if (simulated_too or not figure.simulated) and not figure_data.shows(image, figure):
            return f"{home / name} shows other data."
    return None


def in_any_order(line: str) -> list[str]:
    """The line with the terms of each sum sorted. SymPy's versions print them in other orders."""
    tokens = iter(_TOKEN.findall(re.sub(r"\\([*_\[\]])|\\(?:left|right)\b", r"\1", line)))
    return list(iter(lambda: _sorted_group(tokens), ""))


def _sorted_group(tokens: Iterator[str]) -> str:
    """Up to the next bracket that closes."""
    done: list[str] = []
    terms: list[str] = []
    for token in tokens:
        if token in _CLOSING:
            return " ".join([*done, *sorted(terms), token])
        if token in _SEPARATORS:
            done, terms = [*done, *sorted(terms), token], []
        elif token in ("+", "-"):
            terms.append(token)
        else:
            terms = terms or ["+"]
            terms[-1] += f" {token}{_sorted_group(tokens) if token in _OPENING else ''}"
    return " ".join([*done, *sorted(terms)])
