"""Put a rendered report on disk, replacing only what it wrote and nobody has changed."""

import contextlib
import itertools
import os
import re
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote

from montmort.cores import spread, usable_cores
from montmort.errors import InvalidArgument
from montmort.exhibits import Figure
from montmort.report import figure_data, seals
from montmort.report.figures import png
from montmort.report.pages import Report
from montmort.report.stamp import MARK, without_stamp

# Fewer would not repay the start of a process.
_FIGURES_A_WORKER = 4


def place_for(output: Path, *, to_write: bool) -> Path:
    """Follow a link, and refuse a hopeless destination before the claims are run."""
    front_page = Path(os.path.realpath(output)) if output.is_symlink() else output
    is_code = front_page.suffix in (".py", ".tex", ".ipynb")
    if is_code or (os.path.lexists(front_page) and not front_page.is_file()):
        raise InvalidArgument(f"a report is a Markdown file, and {front_page} cannot be one")
    folder = next(each for each in front_page.absolute().parents if each.exists())
    if to_write and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InvalidArgument(f"{folder} is not a folder that can be written to")
    return front_page


def write(report: Report, front_page: Path) -> dict[Path, Path]:
    """Everything is made aside and then renamed into place, so a stop leaves the old report.

    A file in the way that may hold someone's work is renamed. This returns the new names.
    """
    home = front_page.parent
    names = [*report.figures, *report.pages]
    for path in (home / name for name in names):
        if path != front_page and path.exists() and not _is_marked(path):
            raise InvalidArgument(f"{path} is not part of a report, and would be overwritten")
    home.mkdir(parents=True, exist_ok=True)
    kept = {}
    with (
        _on(signal.SIGTERM, lambda number, _: sys.exit(128 + number)),
        tempfile.TemporaryDirectory(prefix=".montmort-", dir=home) as scratch,
    ):
        _make(report, Path(scratch))
        if len(names) > 1:
            (home / report.folder).mkdir(exist_ok=True)
        left_over = _files_of(front_page, home / report.folder) - {home / name for name in names}
        with _on(signal.SIGINT, signal.SIG_IGN), _on(signal.SIGTERM, signal.SIG_IGN):
            for name in names:
                new, old = Path(scratch, name), home / name
                old = Path(os.path.realpath(old)) if old.is_symlink() else old
                if old.is_file() and not _is_replaceable(old.read_bytes(), new):
                    kept[old] = _set_aside(old)
                shutil.move(new, old)  # A rename, unless a link leads to another disk.
            for path in left_over:
                if seals.is_intact(path.read_bytes()):
                    path.unlink()
    return kept


@contextlib.contextmanager
def _on(stop: signal.Signals, handler: Callable[[int, object], None] | int) -> Iterator[None]:
    previous = signal.signal(stop, handler)
    try:
        yield
    finally:
        signal.signal(stop, previous)


def _make(report: Report, home: Path) -> None:
    (home / report.folder).mkdir()
    for name, page in report.pages.items():
        (home / name).write_bytes(seals.sealed(page.encode()))
    jobs = [(figure, home / name) for name, figure in report.figures.items()]
    workers = min(usable_cores(), len(jobs) // _FIGURES_A_WORKER)
    if workers < 2:
        for job in jobs:
            _draw(*job)
        return
    with contextlib.closing(spread(_draw, [jobs[i::workers] for i in range(workers)])) as drawings:
        for finish in drawings:
            finish()


def _draw(figure: Figure, path: Path) -> None:
    image = png(figure, {"Comment": MARK, "Data": figure_data.record(figure)})
    path.write_bytes(seals.sealed(image))


def _is_replaceable(old: bytes, new: Path) -> bool:
    """Version 0.1.0 sealed nothing, so its files are known to be unchanged only if made again."""
    return not old or seals.is_intact(old) or _substance(old) == _substance(new.read_bytes())


def _substance(content: bytes) -> bytes:
    content = seals.unsealed(content)
    if content.endswith(seals.PNG_ENDING):
        return content[content.find(b"IDAT") :]
    return without_stamp(content)


def _set_aside(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.{n}.bak") for n in itertools.count(1))
    return path.rename(next(name for name in names if not os.path.lexists(name)))


def _files_of(front_page: Path, folder: Path) -> set[Path]:
    """What the report on disk links to in its folder. A user's copy of a figure is not among it.

    The links in a page that may have been edited are not followed: its kept copy needs them.
    """

    def linked(page: Path) -> set[Path]:
        if page.suffix == ".png" or not (page.is_file() and seals.is_intact(page.read_bytes())):
            return set()
        targets = re.findall(r"(?<!\\)\]\(([^)#]+)", page.read_text("utf-8", "replace"))
        paths = {page.parent / unquote(target) for target in set(targets)}
        return {path for path in paths if path.parent == folder and path.is_file()}

    nearest = linked(front_page)
    return nearest.union(*map(linked, nearest))


def _is_marked(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return MARK.encode() in file.read(300)
