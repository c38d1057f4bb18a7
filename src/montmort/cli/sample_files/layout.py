"""Work out, from the top of a text file, which cells hold the samples and how they are spelled."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise, takewhile, zip_longest
from typing import Any, NamedTuple

from montmort.errors import InvalidArgument
from montmort.parameters import shown
from montmort.text import abridged

SEPARATORS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "space": " "}

_MISSING = re.compile(
    r"|<?n/?a>?|[-+]?(nan|inf|infinity)|null|none|nil|missing|[-.?]|#.+[!?a]", re.I
)
_TRUTH = {"true": 1, "false": 0}
_WHOLE = re.compile(r"[-+]?\d{1,1000}", re.ASCII)
_NUMERIC = re.compile(r"[-+−]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?", re.ASCII | re.I)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_DIGIT_GAP = re.compile(r"(?<=\d)[\xa0\u202f](?=\d{3})")
_OTHER = {".": ",", ",": "."}
_PREAMBLE = re.compile(r"#(\s|$)|sep=.\s*$")
_ROW_NAMES = re.compile(r"|unnamed: \d+|row ?\.?names")
_PACKED = re.compile(r"[01]{8,}")


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the user said about the file. The rest is worked out.

    `labels` gives the law's labels by their text, if it is not a law of numbers.
    """

    column: str | None = None
    counts: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8"
    header: bool | None = None
    sheet: str | None = None
    labels: Mapping[str, Any] = field(default_factory=dict)

    def label(self, cell: str) -> Any:
        """The label that a cell spells, whatever its case; else its text. Raises ValueError."""
        text = cell.strip()
        if not self.is_label(text) and _MISSING.fullmatch(text):
            raise ValueError(f"the value {shown(text)} is missing")
        return self.labels.get(text, self._folded.get(_caseless(text), text))

    def is_label(self, cell: str) -> bool:
        return cell in self.labels or _caseless(cell) in self._folded

    def is_value(self, cell: str) -> bool:
        """Whether a cell is a sample or stands for a missing one, unlike a heading or a note."""
        return bool(cell) and bool(
            _NUMERIC.fullmatch(cell)
            or _MISSING.fullmatch(cell)
            or cell.lower() in _TRUTH
            or self.is_label(cell)
        )

    @cached_property
    def _folded(self) -> dict[str, Any]:
        return {_caseless(text): label for text, label in self.labels.items()}


@dataclass(frozen=True)
class Layout:
    """The data begin after `skip` lines. `decimal` is None if the top of the file does not tell."""

    separator: str
    decimal: str | None
    skip: int
    names: Sequence[str]
    column: int
    counts: int | None
    notes: Sequence[str] = ()

    def number(self, cell: str) -> int | float:
        """The value of a cell, exact if it is written as a whole number. Raises ValueError."""
        text = _DIGIT_GAP.sub("", cell.strip().replace("−", "-"))
        if _WHOLE.fullmatch(text):
            return int(text)
        if text.lower() in _TRUTH:
            return _TRUTH[text.lower()]
        if not _NUMERIC.fullmatch(text):
            problem = "is missing or not finite" if _MISSING.fullmatch(text) else "is not a number"
            raise ValueError(f"the value {shown(text)} {problem}")
        mark = self.decimal or _decimal_mark(text)
        if mark is None and ("," in text or "." in text):
            raise ValueError(
                f"{shown(text)} may have a decimal mark or a thousands mark; say which is the "
                "decimal mark with --decimal"
            )
        whole, point, rest = text.partition(mark or ".")
        if mark and _GROUPED[_OTHER[mark]].fullmatch(whole):
            whole = whole.replace(_OTHER[mark], "")
        try:
            if mark and _OTHER[mark] in whole + rest:
                raise ValueError
            value = float(f"{whole}.{rest}" if point else whole)
            return int(whole) if not point and _WHOLE.fullmatch(whole) else value
        except ValueError:
            raise ValueError(
                f"{shown(text)} is not a number with the decimal mark {mark!r}"
            ) from None


class _Row(NamedTuple):
    line: int
    cells: list[str]
    padded_width: int


def read_rows(lines: Iterable[str], separator: str, *, strict: bool = True) -> Any:
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def trimmed(cells: Iterable[str]) -> list[str]:
    """Without the spaces and the empty last cells that spreadsheets pad a row with."""
    row = [cell.strip() for cell in cells]
    while row and not row[-1]:
        row.pop()
    return row


def find_layout(head: list[str], options: Options) -> Layout:
    preamble = sum(1 for _ in takewhile(_PREAMBLE.match, head))
    head = [""] * preamble + head[preamble:]
    wanted = {_key(name) for name in (options.column, options.counts) if name}
    separator = options.separator or _separator(head, wanted, options)
    reader = read_rows(head, separator, strict=False)
    rows = [_Row(reader.line_num, trimmed(row), len(row)) for row in reader if is_filled(row)]
    if not rows:
        raise InvalidArgument("there are no samples")
    width = _usual_width([row.cells for row in rows])
    header, data = _split(rows, width, wanted, options)
    if not data:
        raise InvalidArgument("there are no samples below the header")
    if header is None and len(data) == 1 and width > 2 and not wanted:
        raise InvalidArgument(
            f"line {data[0].line} holds all {width:,} values; put one on each line"
        )
    asked_for = header is not None and not wanted.isdisjoint(map(_key, header.cells))
    names = _headings(header, width, asked_for or head[data[0].line - 1].startswith('"'))
    if header and not asked_for and len(header.cells) == 1 < width:
        # A spreadsheet pads a title to the table's width, and leaves a row empty below it.
        names = names if header.line + 1 == data[0].line else []
    # A lone "" above the data is a missing value, so only a header or a title is skipped.
    skip = header.line if header else preamble
    hint = ""
    if not names:
        names = [str(at + 1) for at in range(width)]
        hint = " (if these are decimal commas, give --separator ';')" * (separator == ",")

    columns = list(zip_longest(*(row.cells for row in data), fillvalue=""))
    is_sample = options.is_label if options.labels else options.is_value
    numeric = [at for at, cells in enumerate(columns) if any(map(is_sample, cells))]
    column, counts = choose_columns(names, options, numeric, hint)
    cells = [cell for cell in chain(*columns[column : column + 1]) if cell]
    marks = map(_decimal_mark, chain(cells, *columns))
    decimal = options.decimal or next(filter(None, marks), None)
    if len(set(cells)) > 2 and not options.labels and all(map(_PACKED.fullmatch, cells)):
        raise InvalidArgument(
            f"line {data[0].line}: {shown(cells[0])} looks like {len(cells[0])} bits run together; "
            "put each on a line of its own, as `fold -w1` does"
        )
    notes = []
    choice = options.column or ""
    if choice in names and _is_position(choice, width) and int(choice) != column + 1:
        notes.append(
            f"--column {choice} is read as the heading of column {column + 1}, not as a position"
        )
    if header is None and options.header is None and _counts_up(data[0].cells):
        notes.append(f"line {data[0].line} is read as data; if it is a heading, give --header")
    return Layout(separator, decimal, skip, names, column, counts, notes)


def _is_position(name: str, width: int) -> bool:
    return name.isdecimal() and 0 < int(name) <= width


def _counts_up(cells: list[str]) -> bool:
    """As pandas' own headings do, from 0, and people's from 1."""
    firsts = (0, 1) if len(cells) > 1 else (0,)
    return any(cells == [str(first + at) for at in range(len(cells))] for first in firsts)


def is_filled(cells: Sequence[str]) -> bool:
    return any(cell.strip() for cell in cells)


def choose_columns(
    names: Sequence[str], options: Options, numeric: Sequence[int], hint: str = ""
) -> tuple[int, int | None]:
    """The positions of the values and of their counts. Row names are never taken for values."""
    named = [at for at, name in enumerate(names) if not _ROW_NAMES.fullmatch(_key(name))]
    listing = abridged(shown(names[at]) for at in named)

    def find(wanted: str) -> int:
        matches = [at for at, name in enumerate(names) if name == wanted]
        matches = matches or [at for at, name in enumerate(names) if _key(name) == _key(wanted)]
        if len(matches) > 1:
            raise InvalidArgument(
                f"{len(matches)} columns are called {shown(wanted)}; give a number"
            )
        matches = matches or [at for at in range(len(names)) if str(at + 1) == wanted]
        if not matches:
            raise InvalidArgument(f"there is no column {shown(wanted)}; the columns are {listing}")
        return matches[0]

    counts = None if options.counts is None else find(options.counts)
    if options.column is not None:
        choices = [find(options.column)]
    else:
        # With counts, an unnamed first column holds the values, as in pandas' value_counts.
        choices = [at for at in named if at != counts]
        unnamed = [at for at in numeric if at not in (0, counts, *named)]
        choices = [at for at in choices if at in numeric] or unnamed or choices or [0]
    if len(choices) > 1:
        raise InvalidArgument(
            f"the columns are {listing}; choose the values with --column, and any counts of them "
            f"with --counts{hint}"
        )
    if choices == [counts]:
        raise InvalidArgument("the values and their counts must be in different columns")
    return choices[0], counts


def _headings(header: _Row | None, width: int, no_title: bool) -> list[str]:
    """A name for each column, or none if the row above the data is only a title."""
    if header is None:
        return []
    if header.padded_width >= width:
        return header.cells + [""] * (width - len(header.cells))
    # R's write.table gives no heading to its row names.
    has_row_names = header.padded_width == width - 1 and (width > 2 or no_title)
    return ["", *header.cells] if has_row_names else []


def _caseless(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _key(name: str) -> str:
    return " ".join(_caseless(name).replace("_", " ").split())


def _usual_width(rows: list[list[str]]) -> int:
    """Judged on the later rows, which are past any title."""
    return Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]


def _separator(head: list[str], wanted: set[str], options: Options) -> str:
    """The separator that splits the most lines alike. Any will do for a single column."""

    def agreement(separator: str) -> int:
        reader = read_rows(head, separator, strict=False)
        ends: list[tuple[int, list[str]]] = [(reader.line_num, cells) for cells in reader]
        spans = [(end - start, cells) for (start, _), (end, cells) in pairwise([(0, []), *ends])]
        rows = [cells for _, cells in spans if is_filled(cells)]
        width = _usual_width(rows) if rows else 0
        if separator == "," and any(len(row) == 1 and _key(row[0]) in wanted for row in rows):
            return 0  # the heading of a single column, so these are decimal commas
        return sum(lines for lines, row in spans if len(row) == width > 1 and is_filled(row))

    if any(options.is_label(line.strip()) for line in head):
        return "\t"
    best = max(SEPARATORS.values(), key=agreement)
    return best if agreement(best) else "\t"


def _split(
    rows: list[_Row], width: int, wanted: set[str], options: Options
) -> tuple[_Row | None, list[_Row]]:
    """The header, if there is one, and the data. What comes before them is a title."""
    if options.header is False:
        return None, rows
    # A number that is no column's position can only be a heading.
    names = {name for name in wanted if not _is_position(name, width)}
    first = next((at for at, row in enumerate(rows) if len(row.cells) >= width), 0)
    # pandas heads its index with nothing, and may head the columns with numbers.
    top = rows[first].cells
    indexed = width > 1 and not top[0] and not any(map(options.is_label, top))
    indexed = indexed and all(row.cells[0] for row in rows[first + 1 :])
    for at, row in enumerate(rows):
        keys = {_key(cell) for cell in row.cells if at <= first or not options.is_value(cell)}
        if names & keys or (at == first and (options.header or indexed)):
            return row, rows[at + 1 :]

    def is_data(row: _Row) -> bool:
        values = [options.is_value(cell) for cell in row.cells if cell]
        return all(values) or (any(values) and len(row.cells) == width)

    start = next((at for at, row in enumerate(rows) if is_data(row)), None)
    if start is None:
        raise InvalidArgument(
            f"there are no {'labels of this law' if options.labels else 'numbers'}; line "
            f"{rows[-1].line} is {shown(rows[-1].cells)}"
        )
    if start >= 2:
        above, row = rows[start - 2 : start]
        if above.line == row.line - 1 and len(above.cells) >= min(len(row.cells), width):
            is_short = len(row.cells) < width
            fault = "a value is missing" if is_short else f"{shown(row.cells[-1])} is not a number"
            raise InvalidArgument(
                f"line {row.line}: {fault}; if this line is the header, name a column in it with "
                "--column"
            )
    return rows[start - 1] if start else None, rows[start:]


def _decimal_mark(text: str) -> str | None:
    """The decimal mark, if this number shows which it is. 1,234 and 1.234 do not."""
    mark = text[max(text.rfind("."), text.rfind(",")) :][:1]
    if mark not in _OTHER or not _NUMERIC.fullmatch(text):
        return None
    if _GROUPED[mark].fullmatch(text):
        return _OTHER[mark] if text.count(mark) > 1 else None
    return mark if text.count(mark) == 1 else None
