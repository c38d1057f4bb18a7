"""Markdown, with the additions of GitHub, MyST and Quarto."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from markdown_it import MarkdownIt

from montmort.claims.documents.formulas import formulas, macros
from montmort.claims.documents.pieces import (
    Code,
    Comment,
    Formula,
    Heading,
    Passage,
    Piece,
    text_of,
    without,
)

# Only the blocks are asked of it, since it keeps no positions within a paragraph.
_PARSER = MarkdownIt("commonmark").disable(["inline", "reference"])
_FRONT_MATTER = re.compile(r"---[ \t]*\n\w[\w-]*:.*?\n(?:---|\.\.\.)[ \t]*(?=\n|\Z)", re.DOTALL)
# A MyST directive holds more Markdown, unless it is one of these or a cell of Quarto's.
_DIRECTIVE = re.compile(
    r"{(?!code|source|literal|parsed|raw|eval|myst|mermaid|graphviz|math}"
    r"|(?:i?python\d?|r|julia|ojs|bash|sh|sql|dot)})[\w:-]+}"
)
# The text of a footnote is indented, as is that of an admonition or a tab in MkDocs.
_INDENTS_PROSE = re.compile(r"\[\^[^]]+\]:|[!?=]{3}\+? ")
_OPTIONS = re.compile(r"(?:[ \t>]*:[\w-]+:.*\n)*")
_SPANS = re.compile(
    r"<!--(?P<comment>(?:(?!<!--|-->)[^\0])*+)-->"
    r"|^[ \t]*%(?P<remark>.*)"  # MyST's comment.
    r"|\$`(?P<github>[^`\0]+)`\$|{math}`(?P<role>[^`\0]+)`"
    r"|^:{3,}{math}.*\n(?::[\w-]+:.*\n)*(?P<directive>[^\0:]*(?::(?!::)[^\0:]*)*+):{3,}"
    r"|(?P<ticks>`++)(?:[^`\0\n]|\n(?![ \t]*\n)|(?!(?P=ticks)(?!`))`++)*+(?P=ticks)"
    r"|<(?P<tag>pre|code|script|style)\b(?:(?!</?(?P=tag)\b)[\s\S])*+</(?P=tag)>"
    r"|`+|\\.",
    re.MULTILINE,
)


def read(path: Path) -> list[Passage]:
    return [passage(path, text_of(path))]


def passage(path: Path, text: str, cell: int = 0) -> Passage:
    pieces: list[Piece] = []
    if front := _FRONT_MATTER.match(text):
        text = re.sub(".", " ", front[0]) + text[front.end() :]
        if title := re.search(r"(?m)^title:\s*['\"]?(.*?)['\"]?\s*$", front[0]):
            pieces.append(Heading(0, 0, title[1], level=0))
    pieces += _blocks(text, 0, has_directives=path.suffix.lower() == ".md" or bool(cell))
    pieces += _spans(without(text, pieces))
    prose = without(text, pieces)
    pieces += formulas(prose)
    # A formula that had to be hidden from the search for others may hold a number to be checked.
    shown = list(prose)
    for index, each in enumerate(pieces):
        if isinstance(each, Formula):
            pieces[index] = each = _unquoted(each, text)
            shown[each.start : each.end] = each.text
    prose = "".join(shown)
    return Passage(path, prose, [*pieces, *macros(prose)], cell)


def _blocks(text: str, base: int, has_directives: bool) -> Iterator[Piece]:
    starts = [0, *itertools.accumulate(len(line) + 1 for line in text.split("\n"))]
    tokens = _PARSER.parse(text)
    for index, token in enumerate(tokens):
        first, last = token.map or (0, 0)
        start, end = base + starts[first], base + min(starts[last], len(text))
        if token.type == "heading_open":
            yield Heading(start, end, tokens[index + 1].content, level=int(token.tag[1]))
        elif token.type == "code_block":
            if not (index > 1 and _INDENTS_PROSE.match(tokens[index - 2].content)):
                yield Code(start, end, token.content)
        elif token.type == "fence":
            lines = token.content.count("\n") + (token.content[-1:] not in "\n")
            inside, outside = (min(starts[first + 1 + n], len(text)) for n in (0, lines))
            body, info = text[inside:outside], token.info.strip()
            if has_directives and _DIRECTIVE.match(info):
                yield Comment(start, base + inside, "")
                inner = _blocks(body, base + inside, has_directives)
                yield from (each for each in inner if not isinstance(each, Heading))
                yield Comment(base + outside, end, "")
            elif re.match(r"math$|{math}", info):
                skipped = len(_OPTIONS.findall(body)[0])
                yield Comment(start, base + inside + skipped, "")
                yield Formula(base + inside + skipped, base + outside, body[skipped:], True)
                yield Comment(base + outside, end, "")
            else:
                # The line of the fence stays, so that the code's lines keep their numbers.
                yield Code(start, end, f"\n{token.content}", re.findall(r"[\w-]+", info))


def _spans(text: str) -> Iterator[Piece]:
    for found in _SPANS.finditer(text):
        match kind := found.lastgroup:
            case "comment" | "remark":
                yield Comment(*found.span(), re.sub(r"\n[ \t]*> ", "\n", found[kind]))
            case "github" | "role" | "directive":
                yield Comment(found.start(), found.start(kind), "")
                yield Formula(*found.span(kind), found[kind], kind == "directive")
                yield Comment(found.end(kind), found.end(), "")
            case "ticks" | "tag":
                yield Piece(*found.span(), found[0])


def _unquoted(formula: Formula, text: str) -> Formula:
    """Each line loses as many signs of quotation as the first has. Any other > is a relation."""
    if "\n" not in formula.text:
        return formula
    line_start = text.rfind("\n", 0, formula.start) + 1
    opening = re.compile(r"(?:[ \t]*(?:>|[-*+] |\d+[.)] ))*").match(text, line_start)
    depth = opening[0].count(">") if opening else 0
    anchor = "(?m)^" if line_start == formula.start else r"(?<=\n)"
    signs = rf"{anchor}(?:[ \t]*>){{0,{depth}}}"
    return replace(formula, text=re.sub(signs, lambda found: " " * len(found[0]), formula.text))
