"""Find the mathematics in a text, and the macros that it may use."""

import re
from collections.abc import Iterator

from montmort.claims.documents.pieces import COMMENT, Formula, Macro

# No formula runs over code or an empty line. So a stray dollar cannot swallow a document.
_ANY = r"(?:\\[^\0\n]|[^\\\0\n]|\\?\n(?![ \t]*\n))"
_ENVIRONMENTS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|aligned"
_DELIMITED = [
    rf"\$\$(?P<display>(?:(?!\$\$){_ANY})++)\$\$",
    rf"\\\[(?P<bracketed>(?:(?!\\[][]){_ANY})++)\\\]",
    rf"(?P<environment>\\begin{{(?P<name>(?:{_ENVIRONMENTS})\*?)}}"
    r"(?:(?!\\(?:begin|end){(?P=name)})[^\0])*+\\end{(?P=name)})",
    rf"\\\((?P<inline>(?:(?!\\[()]){_ANY})++)\\\)",
]
# Words within a formula may hold dollars of their own.
_DOLLARS = rf"(?:\\(?:text|mbox){{[^{{}}\0\n]*}}|(?!\$){_ANY})++"
_IN_TEX = re.compile("|".join([*_DELIMITED, rf"\$(?P<dollars>{_DOLLARS})\$", r"\\."]))
_IN_MARKDOWN = re.compile(
    "|".join(
        [
            *_DELIMITED,
            # Pandoc's rule, by which $5 and $10 are prices.
            rf"\$(?!\s)(?P<dollars>{_DOLLARS})(?<!\s)\$(?!\d)",
            # Jupyter also typesets $ x < 1 $. Take that only if it looks like mathematics.
            rf"(?<!\d)\$(?= [^$\n]*[\\=<>^])(?P<padded>{_DOLLARS})\$(?! ?\d)",
            r"\\.",
        ]
    )
)
_DEFINITION = re.compile(
    r"\\(?:(?:new|renew|provide)command|DeclareMathOperator)\*?\s*(?:{\s*\\\w+\s*}|\\\w+)"
    r"\s*(?:\[[^][]*\]\s*)*(?={)|\\def\s*\\[a-zA-Z]+[#\d]*\s*(?={)"
    r"|\\DeclarePairedDelimiter\s*(?:{\s*\\\w+\s*}|\\\w+)\s*{[^{}]*}\s*(?={)"
)


def formulas(prose: str, *, is_tex: bool = False) -> Iterator[Formula]:
    for found in (_IN_TEX if is_tex else _IN_MARKDOWN).finditer(prose):
        if kind := found.lastgroup:
            is_display = kind in ("display", "bracketed", "environment")
            latex, margin = found[kind].replace(COMMENT, " "), found.start(kind) - found.start()
            yield Formula(*found.span(kind), latex, is_display, margin)


def macros(prose: str) -> Iterator[Macro]:
    done = 0
    while opening := _DEFINITION.search(prose, done):
        depth, done = 0, len(prose)
        for brace in re.compile(r"\\.|[{}]").finditer(prose, opening.end()):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if not depth:
                done = brace.end()
                text = prose[opening.start() : done].replace(COMMENT, " ")
                yield Macro(opening.start(), done, text)
                break


def for_one_line(latex: str) -> str:
    """The formula as MathJax takes it within a line, where there is nothing to number."""
    latex = re.sub(r"\\(?:label|tag\*?){[^{}]*}|\\no(?:number|tag)\b", "", latex)
    latex = re.sub(r"\\(?:begin|end){(?:equation|displaymath)\*?}", "", latex)
    latex = re.sub(rf"(\\begin|\\end){{(?:{_ENVIRONMENTS})\*?}}", r"\1{aligned}", latex)
    return " ".join(latex.split())
