"""Load files by path and find the claims in them."""

import functools
import inspect
from collections.abc import Collection, Sequence
from pathlib import Path

from montmort.claims.define import Topic
from montmort.claims.discovery import makers
from montmort.claims.discovery.contents import claims_in, once_each, raising
from montmort.claims.discovery.files import bundled_proofs, claim_files
from montmort.claims.discovery.importing import beside, import_file, modules_of
from montmort.claims.documents import kinds
from montmort.claims.exits import exit_raises
from montmort.claims.places import Place
from montmort.errors import InvalidArgument


def find(paths: Sequence[Path], only: Collection[str] = ()) -> list[tuple[Topic, str]]:
    """Each claim's topic and name, once; with no paths, those of the bundled proofs."""
    makers.forget()
    load.cache_clear()
    modules_of.cache_clear()
    files = claim_files(paths or [bundled_proofs()])
    if only and not paths:
        # Every bundled claim is named in its file, and some of the others import SymPy.
        files = [file for file in files if any(name.encode() in file.read_bytes() for name in only)]
    topics = list(map(load, files))
    found = [
        (topic, name)
        for topic in topics
        for name in topic.claims
        if not only or name in only or not topic.loaded
    ]
    missing = set(only) - {name for _, name in found}
    if missing and all(topic.loaded for topic in topics):
        raise InvalidArgument(f"no claim is named {' or '.join(map(repr, sorted(missing)))}")
    return once_each(found, lambda entry: (entry[0].claims[entry[1]], entry[0].path))


@functools.cache
def load(path: Path) -> Topic:
    """A file that fails to load becomes one claim that raises, and so hides no other file."""
    is_document = kinds.is_document(path)
    try:
        with beside(path), exit_raises():
            if is_document:
                return _document(path)
            module = import_file(path)
        claims = claims_in(module, path)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        stand_in = raising(f"{path.name} can be {'read' if is_document else 'imported'}", error)
        stand_in.origin = Place(path, 1) if is_document else None
        return Topic(path, path.stem, "", {"import": stand_in}, loaded=False)
    title, _, introduction = (inspect.getdoc(module) or path.stem).partition("\n")
    return Topic(path, title.rstrip("."), introduction.strip(), claims)


def _document(path: Path) -> Topic:
    from montmort.claims.discovery.marked import claims_of
    from montmort.claims.documents.marks import Block

    document = kinds.read(path)
    title = document.title or path.stem
    has_code = any(isinstance(each, Block) and each.is_tagged for each in document.entries)
    return Topic(path, title, "", claims_of(document, path), has_code=has_code)
