"""GitHub-flavoured Markdown, in which a user's text stays text."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from montmort.claims.documents.formulas import for_one_line, formulas
from montmort.claims.documents.pieces import CODE, masked
from montmort.exhibits import Math
from montmort.text import printable

_MARKUP = re.compile(
    r"[\\`*\[\]|$~#]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # Inside a word, an underscore is plain.
    r"|:(?=//)|(?<=www)\."  # Bare links.
)
_LIST_OR_RULE = re.compile(r"^(?=[-+][-\s]|[-+]$)|^\d+(?=[.)](?: |$))")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_CODE = re.compile(r"`([\w .=(),-]+)`")
_FORMULA = re.compile(r"\$`([^`]*)`\$")
# GitHub is reported to typeset no more of a page once its formulas and their braces number this.
MOST_WEIGHT = 2000
_SIMULATED = re.compile(r"<!--simulated-->.*?<!--/simulated-->", re.DOTALL)


def text(content: object) -> str:
    if isinstance(content, Math):
        return math(content)
    escaped = _MARKUP.sub(r"\\\g<0>", _one_line(str(content))).translate(_ENTITIES)
    return _LIST_OR_RULE.sub(r"\g<0>\\", escaped)


def math(latex: str) -> str:
    """Inline. A bar would end a table's cell, and GitHub reads < and > as HTML."""
    latex = _one_line(latex).replace("`", "").replace(r"\|", r"\Vert ").replace("|", r"\vert ")
    # In a symbol's name, these would end the formula, comment out the rest or be an error.
    latex = re.sub(r"(\\.)|([$%#])", lambda found: found[1] or f"\\{found[2]}", latex)
    latex = latex.replace("<", r"\lt ").replace(">", r"\gt ")
    return f"$`{latex.strip()}`$"


def code(name: str) -> str:
    return f"`{name}`" if re.fullmatch(r"[\w .=-]+", name) else text(name)


def prose(docstring: str) -> list[str]:
    """Paragraphs of text, in which only `code` and formulas are markup."""
    return [_paragraph(each) for each in re.split(r"\n\s*\n", docstring) if each.strip()]


def _paragraph(source: str) -> str:
    spans = [(*found.span(), f"`{found[1]}`") for found in _CODE.finditer(source)]
    for each in formulas(masked(source, [(start, end, CODE) for start, end, _ in spans])):
        latex = r"\displaystyle " * each.is_display + for_one_line(each.text)
        spans.append((each.start - each.margin, each.end + each.margin, math(latex)))
    parts, done = [], 0
    for start, end, markup in [*sorted(spans), (len(source), len(source), "")]:
        between = source[done:start]
        parts += [" " * between[:1].isspace(), text(between), " " * between[-1:].isspace(), markup]
        done = end
    return "".join(parts).strip()


def for_jupyter(page: str) -> str:
    """Jupyter takes a formula between bare dollars, and any two other dollars for one as well."""
    page = re.sub(r"<!--/?simulated-->", "", page)
    # In an exported notebook, a formula is broken to fit the width of its column's heading.
    page = re.sub(r"(?m)^\| Step \|", f"| Step{'&emsp;' * 30} |", page)
    return re.sub(
        rf"{_FORMULA.pattern}|\\.",
        lambda found: (
            f"${found[1]}$" if found[1] else found[0].replace(r"\$", "<span>&#36;</span>")
        ),
        page,
    )


def link(label: str, path: str, anchor: str = "") -> str:
    """`label` is Markdown already."""
    return f"[{label}]({quote(path)}{'#' if anchor else ''}{quote(anchor)})"


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already."""
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def simulated(block: str) -> str:
    """Mark a block that depends on the seed and on the versions of the libraries."""
    return f"<!--simulated-->\n\n{block}\n\n<!--/simulated-->"


def without_simulated(page: str) -> str:
    return _SIMULATED.sub("", page)


def weight(markdown: str) -> int:
    return sum(1 + latex.count("{") for latex in _FORMULA.findall(markdown))


def within_weight(page: str) -> str:
    """Formulas past GitHub's limit are shown as source, rather than as error messages."""
    total = 0

    def shown(formula: re.Match[str]) -> str:
        nonlocal total
        total += weight(formula[0])
        return formula[0] if total < MOST_WEIGHT else f"`{formula[1]}`"

    return _FORMULA.sub(shown, page)


def _one_line(content: str) -> str:
    return printable(" ".join(content.split()))
