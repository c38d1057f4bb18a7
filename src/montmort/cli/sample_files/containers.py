"""Open the kinds of file that are not plain text, or name them."""

import bz2
import csv
import gzip
import io
import lzma
import warnings
from typing import Any, BinaryIO

from montmort.errors import InvalidArgument
from montmort.parameters import shown

ZIP = b"PK\x03\x04"
_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ\x00": lzma}
_UNREAD = {
    b"PAR1": "a Parquet file",
    b"ARROW1": "an Arrow or Feather file",
    b"\xd0\xcf\x11\xe0": "an .xls workbook, or one with a password",
    b"\x89HDF": "an HDF5 file",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"X\n\x00\x00\x00": "a file of R's",
    b"RDX": "a file of R's",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
    b"%PDF": "a PDF",
}


def unpacked(stream: BinaryIO) -> io.BufferedReader:
    """The stream, decompressed if it has to be."""
    buffered: Any = io.BufferedReader(stream)
    for magic, module in _COMPRESSED.items():
        if buffered.peek().startswith(magic):
            buffered = io.BufferedReader(module.open(buffered))
    for magic, kind in _UNREAD.items():
        if buffered.peek().startswith(magic):
            raise InvalidArgument(f"this is {kind}; save the samples as CSV, .xlsx or .npy")
    return buffered  # type: ignore[no-any-return]


def sheet_as_csv(stream: BinaryIO, name: str | None) -> io.StringIO:
    """A sheet of a workbook, with a line for each row and the last result of each formula."""
    import openpyxl

    text = io.StringIO(newline="")
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles that it does not know
            book = openpyxl.load_workbook(io.BytesIO(stream.read()), read_only=True, data_only=True)
            sheet = _chosen(book.worksheets, name)
            for row in sheet.iter_rows(values_only=True):
                cells = (" ".join(x.split()) if isinstance(x, str) else x for x in row)
                csv.writer(text).writerow([*cells] if any(x is not None for x in row) else [])
    except InvalidArgument:
        raise
    except Exception as error:  # a damaged archive may raise anything, from zipfile or the XML
        raise InvalidArgument(
            f"this archive cannot be read as an .xlsx workbook ({error}); save the samples as "
            "CSV, .xlsx or .npy"
        ) from None
    text.seek(0)
    return text


def _chosen(sheets: list[Any], name: str | None) -> Any:
    for sheet in sheets:
        sheet.reset_dimensions()  # which some programs write wrongly
    if name is None:
        found = [each for each in sheets if any(x is not None for row in each.values for x in row)]
        found = found or sheets[:1]
    else:
        found = [each for each in sheets if each.title.casefold() == name.casefold()]
    if len(found) != 1:
        titles = ", ".join(shown(each.title) for each in found or sheets)
        raise InvalidArgument(f"the sheets are {titles}; choose one with --sheet")
    return found[0]
