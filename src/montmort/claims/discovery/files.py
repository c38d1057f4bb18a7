"""Which files hold claims. The pytest plugin asks this of every suite, so it imports little."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from montmort.claims.discovery.makers import makes_claims
from montmort.claims.documents import kinds
from montmort.errors import InvalidArgument

# The folders that pytest passes over by default.
_PASSED_OVER = re.compile(r"\..*|.*\.egg|_darcs|build|CVS|dist|node_modules|venv|\{arch\}")
_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")


def bundled_proofs() -> Path:
    """Package data in a wheel; the checkout's own folder in an editable install."""
    package = Path(__file__).parents[2]
    return package / "proofs" if (package / "proofs").is_dir() else package.parents[1] / "proofs"


def holds_claims(path: Path) -> bool:
    """Judged from the text, since importing a script that holds no claim would run it."""
    if path.suffix == ".py":
        return path.is_file() and makes_claims(path)
    return kinds.is_document(path) and path.is_file() and kinds.asks_for_checks(path)


def claim_files(paths: Iterable[Path]) -> list[Path]:
    """Each file named, and the files with claims below each folder named."""
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            files += filter(holds_claims, _walk(path))
        elif not path.exists():
            raise InvalidArgument(f"there is no file or folder {str(path)!r}")
        elif path.suffix != ".py" and not kinds.is_document(path):
            endings = ", ".join([".py", *kinds.LOADERS])
            raise InvalidArgument(f"a file of claims ends in {endings}; {str(path)!r} does not")
        else:
            files += [path, *chapters_of(path)]
    distinct: dict[Path, Path] = {}
    for file in files:
        distinct.setdefault(file.resolve(), file)
    return list(distinct.values())


def chapters_of(path: Path) -> list[Path]:
    """The files with claims that a TeX file brings in."""
    if path.suffix.lower() != ".tex":
        return []
    from montmort.claims.documents.tex import parts

    return list(filter(holds_claims, parts(path)[1:]))


def _walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """As pytest does, this follows links. A folder that cannot be read is an error."""
    if (real := folder.resolve()) in above:
        return
    entries = sorted(folder.iterdir())
    yield from entries
    for entry in filter(Path.is_dir, entries):
        is_environment = any((entry / sign).exists() for sign in _ENVIRONMENT_SIGNS)
        if not is_environment and not _PASSED_OVER.fullmatch(entry.name):
            yield from _walk(entry, above | {real})
