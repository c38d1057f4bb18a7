"""What a figure shows, kept in its PNG so that `--check` can compare it without drawing."""

import base64
import hashlib
import re
import zlib

import numpy as np

from montmort.exhibits import Figure

# Far finer than a picture shows, and far coarser than processors differ in their rounding.
_TOLERANCE = 1e-9


def record(figure: Figure) -> str:
    numbers = np.concatenate([[], *(values for values, _ in _columns(figure))]).astype("<f8")
    return f"{_outline(figure)} {base64.b64encode(zlib.compress(numbers.tobytes())).decode()}"


def shows(image: bytes, figure: Figure) -> bool:
    found = re.search(rb"(?s)(.{4})tEXt(Data\0)", image)
    if not found:
        return _first_format_digest(figure).encode() in image
    chunk = image[found.start(2) :][: int.from_bytes(found[1])]
    outline, _, packed = chunk.removeprefix(found[2]).partition(b" ")
    try:
        numbers = np.frombuffer(zlib.decompress(base64.b64decode(packed)), "<f8")
    except (ValueError, zlib.error):
        return False
    if outline.decode(errors="replace") != _outline(figure):
        return False
    for values, is_log in _columns(figure):
        kept, numbers = np.split(numbers, [values.size])
        # On a linear axis, what is left of a cancellation is noise beside the largest value.
        noise = 0 if is_log else 1e-13 * np.abs(values[np.isfinite(values)]).max(initial=0)
        if kept.size != values.size or not np.allclose(kept, values, _TOLERANCE, noise, True):
            return False
    return True


def _columns(figure: Figure) -> list[tuple[np.ndarray, bool]]:
    scales = figure.log_x, figure.log_y, figure.log_y
    return [
        (np.asarray(values, dtype=float), is_log)
        for each in figure.series
        for values, is_log in zip((each.x, each.y, each.upper), scales, strict=True)
    ]


def _outline(figure: Figure) -> str:
    layers = [(each.label, each.style, len(each.x), len(each.upper)) for each in figure.series]
    return _digest([*_headings(figure), *layers])


def _first_format_digest(figure: Figure) -> str:
    """All that version 0.1.0 kept of a figure."""
    parts = _headings(figure)
    for series in figure.series:
        numbers = (*series.x, *series.y, *series.upper)
        parts += [series.label, series.style, *(f"{float(number):.4g}" for number in numbers)]
    return _digest(parts)


def _headings(figure: Figure) -> list[str]:
    scales = figure.log_x, figure.log_y, figure.equal_axes
    return [figure.title, figure.x_label, figure.y_label, str(scales)]


def _digest(parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
