"""LaTeX documents."""

import re
from collections.abc import Iterator
from pathlib import Path

from montmort.claims.documents.formulas import formulas, macros
from montmort.claims.documents.pieces import (
    Code,
    Comment,
    Heading,
    Macro,
    Passage,
    Piece,
    text_of,
    without,
)

_SPANS = re.compile(
    r"%+(?P<comment>.*)"
    r"|(?P<code>\\begin{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment)}"
    r"[\s\S]*?(?:\\end{(?P=name)}|\Z)|^\\end{document}[\s\S]*|^\\iffalse\b[\s\S]*?(?:\\(?:fi|else)\b|\Z))"
    r"|(?P<span>\\(?:verb\*?|lstinline)(?P<fence>[^\w\s{\[]).*?(?P=fence)|\\(?:url|href){[^{}]*})"
    r"|\\.",
    re.MULTILINE,
)
_LEVELS = ["title", "part", "chapter", "section", "subsection", "subsubsection", "paragraph"]
_HEADING = re.compile(rf"\\({'|'.join(_LEVELS)})\*?\s*(?:\[[^][]*\])?{{([^{{}}]*)")
_INPUT = re.compile(r"\\(input|include|subfile|usepackage)\s*{([^{}\0]+)}")


def read(path: Path) -> list[Passage]:
    pieces, prose = _scanned(text_of(path))
    definitions = list(macros(prose))
    # A definition may hold dollars and headings, which appear only where it is used.
    prose = without(prose, definitions)
    headings = (Heading(*x.span(), x[2], _LEVELS.index(x[1])) for x in _HEADING.finditer(prose))
    borrowed = (Macro(-1, -1, each.text) for each in _macros_around(path))
    found = [*borrowed, *pieces, *definitions, *headings, *formulas(prose, is_tex=True)]
    return [Passage(path, prose, found)]


def parts(path: Path) -> list[Path]:
    """The file and all that it brings in, as TeX finds them when it is run in the file's folder."""
    found = {path.resolve(): path}
    queue = [path]
    for file in queue:
        for command, name in _INPUT.findall(_prose_of(file)):
            ending = ".sty" if command == "usepackage" else ".tex"
            part = path.parent / (name.strip().removesuffix(ending) + ending)
            if part.is_file() and found.setdefault(part.resolve(), part) is part:
                queue.append(part)
    return queue


def _scanned(text: str) -> tuple[list[Piece], str]:
    pieces: list[Piece] = []
    for found in _SPANS.finditer(text):
        if kind := found.lastgroup:
            make = {"comment": Comment, "code": Code}.get(kind, Piece)
            pieces.append(make(*found.span(), found[kind]))
    return pieces, without(text, pieces)


def _prose_of(path: Path) -> str:
    return _scanned(path.read_text("utf-8-sig", "replace"))[1]


def _macros_around(path: Path) -> Iterator[Macro]:
    """Those of its own parts, and for a chapter those that come before it in its main file."""
    files = parts(path)[1:]
    if r"\documentclass" not in _prose_of(path):
        nearby = (file for folder in path.absolute().parents[:2] for file in folder.glob("*.tex"))
        for main in sorted(filter(Path.is_file, nearby)):
            if b"\\documentclass" in main.read_bytes():
                whole = [each.resolve() for each in parts(main)]
                if path.resolve() in whole:
                    files = [*whole[: whole.index(path.resolve())], *files]
                    break
    return (macro for file in files for macro in macros(_prose_of(file)))
