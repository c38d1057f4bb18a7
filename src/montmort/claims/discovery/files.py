"""Which files hold claims. The pytest plugin asks this of every suite, so it imports little."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from montmort.errors import InvalidArgument

# The folders that pytest passes over by default.
_PASSED_OVER = re.compile(r"\..*|.*\.egg|_darcs|build|CVS|dist|node_modules|venv|\{arch\}")
_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")


def bundled_proofs() -> Path:
    """Package data in a wheel; the checkout's own folder in an editable install."""
    package = Path(__file__).parents[2]
    return package / "proofs" if (package / "proofs").is_dir() else package.parents[1] / "proofs"


def mentions_claims(path: Path) -> bool:
    """Judged from the text, since importing a script that holds no claim would run it."""
    if path.suffix != ".py" or not path.is_file():
        return False
    source = path.read_bytes()
    if b"montmort" not in source or b"claim" not in source:
        return False
    try:
        return any(map(_names_claim, ast.walk(ast.parse(source))))
    except (SyntaxError, ValueError):
        return True  # Importing it shows the fault.


def _names_claim(node: ast.AST) -> bool:
    """`mm.claim`, an import of `claim`, or a call such as `make_claim(...)`."""
    if isinstance(node, ast.Call):
        name = getattr(node.func, "id", "") or getattr(node.func, "attr", "")
        return not {"claim", "claims"}.isdisjoint(name.split("_"))
    if isinstance(node, ast.alias):
        return node.name == "claim"
    return isinstance(node, ast.Attribute) and node.attr == "claim"


def claim_files(paths: Iterable[Path]) -> list[Path]:
    """Each file named, and the files with claims below each folder named."""
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            files += filter(mentions_claims, _walk(path))
        elif not path.exists():
            raise InvalidArgument(f"there is no file or folder {str(path)!r}")
        elif path.suffix != ".py":
            raise InvalidArgument(f"claims are in .py files, and {str(path)!r} is not one")
        else:
            files.append(path)
    distinct: dict[Path, Path] = {}
    for file in files:
        distinct.setdefault(file.resolve(), file)
    return list(distinct.values())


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
