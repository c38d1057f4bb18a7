"""Read samples from delimited text or a NumPy file. No value is rounded, and none is dropped."""

import csv
import io
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np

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
from montmort.testing.samples.tally import EXACT_IN_DOUBLES, Samples, Values, exact_array
from montmort.text import counted

_HEAD = 500  # lines that the layout is judged on
_BATCH = 2**15  # lines parsed at a time


@dataclass(frozen=True)
class SampleFile:
    """`heading` is that of the values. `notes` are guesses that the user should know about."""

    samples: Samples
    heading: str | None = None
    notes: list[str] = field(default_factory=list)


def read_samples(stream: BinaryIO, options: Options) -> SampleFile:
    buffered = io.BufferedReader(stream)  # type: ignore[type-var]
    if buffered.peek().startswith(np.lib.format.MAGIC_PREFIX):
        return _read_array(buffered, options)
    lines = io.TextIOWrapper(buffered, options.encoding, errors="replace")
    head = [line.removeprefix("\ufeff") for line in islice(lines, _HEAD)]
    try:
        layout = find_layout(head, options)
    except csv.Error as error:
        raise InvalidArgument(f"this cannot be read as a table: {error}") from None
    table = _Table(chain(head[layout.skip :], lines), layout)
    samples = table.values() if layout.counts is None else table.counts(layout.counts)

    notes = []
    if table.empty_lines and len(layout.names) == 1:
        notes.append(f"skipped {counted(table.empty_lines, 'empty line')}")
    first = head[0].strip().split(layout.separator)
    if not layout.skip and first == [str(at) for at in range(len(layout.names))]:
        notes.append("line 1 is read as data; if it is pandas' heading, write with header=False")
    heading = layout.names[layout.column]
    return SampleFile(samples, None if heading.isdigit() else heading, notes)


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


class _Table:
    """The rows of a text file, read once from top to bottom."""

    def __init__(self, lines: Iterator[str], layout: Layout) -> None:
        self.lines, self.layout, self.line = lines, layout, layout.skip
        self.empty_lines = 0
        self._number = lru_cache(maxsize=_BATCH)(layout.number)

    def counts(self, counts: int) -> Counter[Any]:
        totals: Counter[Any] = Counter()
        while batch := list(islice(self.lines, _BATCH)):
            for value, count in self._rows(batch, counts):
                totals[value] += count
        return totals

    def values(self) -> Values:
        arrays = [np.empty(0, np.uint8)]
        while batch := list(islice(self.lines, _BATCH)):
            array = self._at_once(batch)
            if array is None:
                array = exact_array(value for value, _ in self._rows(batch, None))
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
            self.empty_lines += len(batch) - len(values)
            return values
        return None

    def _rows(self, batch: list[str], counts: int | None) -> Iterator[tuple[Any, int]]:
        """Each value and its count. A quoted cell may run on past the end of the batch."""
        layout, width = self.layout, len(self.layout.names)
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
                value = self._number(cells[layout.column])
                yield value, 1 if counts is None else _count(self._number(cells[counts]))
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
