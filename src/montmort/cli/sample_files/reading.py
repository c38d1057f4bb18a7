"""Read samples from delimited text or a NumPy file. No value is rounded, and none is dropped."""

import csv
import io
import lzma
import math
import re
import warnings
import zlib
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, islice
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np

from montmort.cli.sample_files.containers import ZIP, sheet_as_csv, unpacked
from montmort.cli.sample_files.layout import (
    Layout,
    Options,
    choose_columns,
    find_layout,
    is_filled,
    read_rows,
    trimmed,
)
from montmort.errors import InvalidArgument
from montmort.parameters import shown
from montmort.testing.samples.tally import EXACT_IN_DOUBLES, Samples, Values, exact_array
from montmort.text import counted

_HEAD = 500  # lines that the layout is judged on
_BATCH = 2**15  # lines parsed at a time
_BLANK = " \t\r\n,;|"
_FOOT = 8  # lines that may hold a summary
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|all)( of .*| \(.*\))?:?", re.I)


@dataclass(frozen=True)
class SampleFile:
    """`heading` is that of the values. `notes` are guesses that the user should know about."""

    samples: Samples
    heading: str | None = None
    notes: list[str] = field(default_factory=list)
    suspicion: str = ""  # what a failure should add


def read_samples(stream: BinaryIO, options: Options) -> SampleFile:
    try:
        buffered = unpacked(stream)
        if buffered.peek().startswith(np.lib.format.MAGIC_PREFIX):
            return _read_array(buffered, options)
        if buffered.peek().startswith(ZIP):
            lines = sheet_as_csv(buffered, options.sheet)
            return _read_text(lines, replace(options, separator=",", decimal="."))
        return _read_text(io.TextIOWrapper(buffered, options.encoding), options)
    except UnicodeError:
        raise InvalidArgument(
            f"this is not {options.encoding} text; save it as UTF-8, or give --encoding, such as "
            "cp1252 or utf-16"
        ) from None
    except csv.Error as error:
        raise InvalidArgument(f"this cannot be read as a table: {error}") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InvalidArgument(f"this file cannot be read to its end: {error}") from None


def _read_text(lines: Iterator[str], options: Options) -> SampleFile:
    head = [line.removeprefix("\ufeff") for line in islice(lines, _HEAD)]
    layout = find_layout(head, options)
    table = _Table(chain(head[layout.skip :], lines), layout, options)
    samples: Any = table.values() if layout.counts is None else table.counts()
    table.refuse_a_summary()

    notes, suspicion = list(layout.notes), ""
    if table.empty_lines and len(layout.names) == 1:
        notes.append(f"skipped {counted(table.empty_lines, 'empty line')}")
    if blanks := table.blanks.count:
        notes.append(
            f"skipped {counted(blanks, 'blank cell')} where the column, or a block of its rows, "
            "ends early"
        )
    if isinstance(samples, np.ndarray) and len(samples) > 10:
        _refuse_a_total(samples)
        is_odd = not samples[1:].min() <= samples[0] <= samples[1:].max()
        if is_odd and not layout.skip and options.header is None:
            suspicion = (
                f"line 1 is read as the sample {samples[0]}; if it is a heading, give --header"
            )
    heading = layout.names[layout.column]
    return SampleFile(samples, None if heading.isdigit() else heading, notes, suspicion)


def _refuse_a_total(samples: Values) -> None:
    """A total with no label, which dwarfs the rest as no sample that added up to them would."""
    if samples.dtype == object:
        return
    rest, last = samples[:-1].astype(float), samples[-1].item()
    if last > 8 * abs(rest).max() and math.isclose(last, rest.sum()):
        raise InvalidArgument(
            f"the last value, {last}, is the sum of all the others; remove its line"
        )


def _read_array(stream: BinaryIO, options: Options) -> SampleFile:
    try:
        # Given only `read`, NumPy fills the array in pieces and never seeks, so a pipe will do.
        pipe: Any = SimpleNamespace(read=stream.read)
        array = np.lib.format.read_array(pipe, allow_pickle=False)
    except (ValueError, EOFError, MemoryError) as error:
        raise InvalidArgument(f"this NumPy file cannot be read: {error}") from None
    if array.dtype.names:
        columns = {name: array[name] for name in array.dtype.names}
    elif array.ndim == 2 and len(array) > 1:
        columns = {str(at + 1): column for at, column in enumerate(array.T)}
    else:
        columns = {"1": array}
    names = list(columns)
    column, counts = choose_columns(names, options, range(len(names)))
    values = columns[names[column]]
    if counts is None:
        return SampleFile(values)
    totals: Counter[Any] = Counter()
    for value, count in zip(values.ravel(), columns[names[counts]].ravel().tolist(), strict=True):
        totals[value] += _count(count)
    return SampleFile(totals)


class _Gap(Exception):
    """The line of a blank that is a missing value."""


class _Blanks:
    """Blanks that end a short column: at the foot, or in a block of rows with one first cell."""

    def __init__(self, column: int) -> None:
        self.column, self.count, self.since = column, 0, 0
        self.block: str | None = None  # the first cell in the last row that had a value
        self._left_it = False

    def skips(self, cells: list[str], line: int) -> bool:
        if not cells[self.column].strip():
            self.count, self.since = self.count + 1, self.since or line
            self._left_it |= cells[0] != self.block
            return True
        if self.since and (self._left_it or cells[0] == self.block):
            raise _Gap(self.since)
        self.block, self.since = cells[0], 0
        return False


class _Table:
    """The rows of a text file, read once from top to bottom."""

    def __init__(self, lines: Iterator[str], layout: Layout, options: Options) -> None:
        self.lines, self.layout, self.line = lines, layout, layout.skip
        self.empty_lines, self.blanks, self._options = 0, _Blanks(layout.column), options
        self._number = lru_cache(maxsize=_BATCH)(layout.number)
        self._value = options.label if options.labels else self._number
        self._recent: deque[tuple[int, str]] = deque(maxlen=2 * _FOOT)

    def refuse_a_summary(self) -> None:
        """A last row such as `Total,1500`, whose label is not one that the rows above it have."""
        lines = [(number, self._cells(text)) for number, text in self._recent]
        for number, cells in lines[-_FOOT:]:
            others = [cell.strip() for at, cell in enumerate(cells) if at != self.layout.counts]
            words = [
                cell
                for cell in others
                if _SUMMARY.fullmatch(cell) and not self._options.is_label(cell)
            ]
            is_usual = words and sum(words[0] in map(str.strip, row) for _, row in lines) > 1
            if words and not is_usual and any(cells[self.layout.column :][:1]):
                raise InvalidArgument(
                    f"line {number}: {shown(words[0])} marks a summary and not a sample; remove "
                    "the line"
                )

    def _cells(self, line: str) -> list[str]:
        return next(read_rows([line], self.layout.separator, strict=False), [])

    def _batches(self) -> Iterator[list[str]]:
        while batch := list(islice(self.lines, _BATCH)):
            filled = (at for at in reversed(range(len(batch))) if batch[at].strip(_BLANK))
            last = sorted(islice(filled, 2 * _FOOT))
            self._recent.extend((self.line + at + 1, batch[at]) for at in last)
            yield batch

    def counts(self) -> Counter[Any]:
        totals: Counter[Any] = Counter()
        for batch in self._batches():
            for value, count in self._rows(batch):
                totals[value] += count
        return totals

    def values(self) -> Values | list[Any]:
        if self._options.labels:
            return [value for batch in self._batches() for value, _ in self._rows(batch)]
        arrays = [np.empty(0, np.uint8)]
        for batch in self._batches():
            array = None if self.blanks.since else self._at_once(batch)
            if array is None:
                array = exact_array(value for value, _ in self._rows(batch))
            arrays.append(_narrowed(array))
        kind = np.result_type(*arrays)
        rounds = kind.kind == "f" and any(a.dtype.kind != "f" and a.itemsize == 8 for a in arrays)
        return np.concatenate(arrays, dtype=object if rounds else kind)

    def _at_once(self, batch: list[str]) -> Values | None:
        """The values of plain, regular lines, by NumPy's parser; None if any line is otherwise."""
        layout, text = self.layout, "".join(batch)
        if text.count('"') % 2:
            return None
        points_are_decimal = layout.decimal == "." or "." not in text
        for kind in [np.int64, np.uint64, *[np.float64] * points_are_decimal]:
            fields = [
                (str(at), kind if at == layout.column else "U0") for at in range(len(layout.names))
            ]
            try:
                with warnings.catch_warnings(action="error"):
                    table = np.loadtxt(
                        batch,
                        dtype=fields,
                        delimiter=layout.separator.strip(" ") or None,
                        comments=None,
                        quotechar='"',
                        ndmin=1,
                    )
            except (ValueError, Warning):
                continue
            values = table[str(layout.column)]
            if kind is np.float64 and not np.all(abs(values) < EXACT_IN_DOUBLES):
                return None
            self.line += len(batch)
            self.blanks.block = (self._cells(batch[-1]) or [""])[0]
            self.empty_lines += len(batch) - len(values)
            return values
        return None

    def _rows(self, batch: list[str]) -> Iterator[tuple[Any, int]]:
        """Each value and its count. A quoted cell may run on past the end of the batch."""
        layout, width, counts = self.layout, len(self.layout.names), self.layout.counts
        reader = read_rows(chain(batch, self.lines), layout.separator)
        while (done := reader.line_num) < len(batch):
            try:
                cells = next(reader)
                # A lone "" is how pandas writes a missing value.
                if not is_filled(cells) and batch[done].strip() != '""':
                    self.empty_lines += 1
                    continue
                if len(cells) != width:
                    cells = trimmed(cells)
                    if len(cells) > width:
                        raise ValueError(f"there are {len(cells)} cells, but {width} in other rows")
                    cells += [""] * (width - len(cells))
                if counts is None and width > 1 and self.blanks.skips(cells, self.line + done + 1):
                    continue
                value = self._value(cells[layout.column])
                yield value, 1 if counts is None else _count(self._number(cells[counts]))
            except _Gap as gap:
                raise InvalidArgument(f"line {gap}: the value '' is missing") from None
            except (ValueError, csv.Error) as error:
                raise InvalidArgument(f"line {self.line + done + 1}: {error}") from None
        self.line += reader.line_num


def _count(count: Any) -> int:
    if not (isinstance(count, int | float) and count >= 0 and count % 1 == 0):
        raise InvalidArgument(f"a count must be a whole number of at least 0, not {count}")
    return int(count)


def _narrowed(array: Values) -> Values:
    """Whole numbers in the smallest type that holds them, to save memory."""
    if array.dtype == object or not array.size:
        return array if array.size else array.astype(np.uint8)
    low, high = array.min(), array.max()
    if array.dtype.kind == "f" and (max(-low, high) >= EXACT_IN_DOUBLES or np.any(array % 1)):
        return array.copy()
    kind = np.min_scalar_type(int(high) if low >= 0 else min(int(low), -int(high) - 1))
    return array.astype(kind)
