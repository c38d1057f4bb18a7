"""Whether importing a Python file would make a claim, judged without running any of it.

Each name is traced through assignments and imports, into the text of other modules. A maker is
`montmort.claim`, or a function or class that uses a maker. A file makes claims if it uses one in
the code that runs on import.
"""

import ast
import contextlib
import functools
import importlib.machinery
import importlib.util
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

_Function = ast.FunctionDef | ast.AsyncFunctionDef
# Attributes that follow an expression: the `claim` of `mm.claim`.
_Tail = tuple[str, ...]
# `node = node.next` would lengthen one for ever, and two such lines would double the search.
_LONGEST_TAIL = 12
_LONGEST_TAIL_OF_AN_ALIAS = 2
# Far more than a file of claims leads to. It keeps a large program from slowing its own suite.
_MOST_NAMES = 5000
_CLAIM_IN_CODE = re.compile(rb"\.claim\b|(?:\b|_)claims?\(")


def makes_claims(path: Path) -> bool:
    path.open("rb").close()  # A file that cannot be read is an error, not a file without claims.
    if not _is_suspect(path):
        return False
    try:
        return _Tracer().uses_maker(_source(path), _parsed(path).body, on_import=True)
    except (SyntaxError, ValueError, OSError, RecursionError) as error:
        # It cannot be traced, so go by its words. If it is broken, importing it shows how.
        broken = Path(getattr(error, "filename", None) or path)
        text = path.read_bytes() + _text_if_readable(broken)
        return bool(re.search(rb"\b(mm|montmort)\.claim\b|montmort import.*\bclaim\b", text))


def forget() -> None:
    """Files may have changed since the last search."""
    for cached in (_parsed, _source, _is_suspect, _suspects_in):
        cached.cache_clear()


@functools.cache
def _is_suspect(path: Path) -> bool:
    """A quick look, which spares most files the parsing."""
    text = _text_if_readable(path)
    return _has_our_words(text) or any(name in text for name in _suspects_in(path.parent))


@functools.cache
def _suspects_in(folder: Path) -> list[bytes]:
    return [
        file.stem.encode(errors="replace")
        for file in folder.glob("*.py")
        if _has_our_words(_text_if_readable(file))
    ]


def _has_our_words(text: bytes) -> bool:
    return b"montmort" in text or (b"claim" in text and bool(_CLAIM_IN_CODE.search(text)))


def _text_if_readable(file: Path) -> bytes:
    try:
        return file.read_bytes() if file.is_file() else b""
    except OSError:
        return b""


@functools.cache
def _parsed(path: Path) -> ast.Module:
    return ast.parse(path.read_bytes(), path)


class _Source:
    """A module's text, and everything that it binds to each name, in any scope."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.values: dict[str, list[ast.AST]] = defaultdict(list)
        # The number of leading dots, and the dotted name.
        self.imports: dict[str, list[tuple[int, _Tail]]] = defaultdict(list)
        for node in ast.walk(_parsed(path)):
            match node:
                case ast.Import():
                    for each in node.names:
                        parts = tuple(each.name.split("."))
                        bound = parts if each.asname else parts[:1]
                        self.imports[each.asname or parts[0]].append((0, bound))
                case ast.ImportFrom():
                    module = tuple(node.module.split(".")) if node.module else ()
                    for each in node.names:
                        bound = module if each.name == "*" else (*module, each.name)
                        self.imports[each.asname or each.name].append((node.level, bound))
                case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                    self.values[node.name].append(node)
                case ast.Assign(targets=[*_, ast.Name(id=name)], value=value):
                    self.values[name].append(value)
                case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                    self.values[name].append(value)


_source = functools.cache(_Source)


class _Tracer:
    def __init__(self) -> None:
        self.seen: set[tuple[Path, str, _Tail]] = set()

    def uses_maker(self, source: _Source, body: Iterable[ast.AST], on_import: bool) -> bool:
        return any(self.is_maker(source, each, ()) for each in _references(body, on_import))

    def is_maker(self, source: _Source, node: ast.AST, tail: _Tail) -> bool:
        match node:
            case ast.Attribute():
                return self.is_maker(source, node.value, (node.attr, *tail))
            case ast.Name():
                return self.names_maker(source, node.id, tail)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda():
                return self.uses_maker(source, [node], on_import=False)
            case ast.Call(args=[ast.Constant(value="montmort"), *_]):  # Such as importorskip.
                return tail == ("claim",)
        return False

    def names_maker(self, source: _Source, name: str, tail: _Tail) -> bool:
        if (source.path, name, tail) in self.seen or len(tail) > _LONGEST_TAIL:
            return False
        if len(self.seen) > _MOST_NAMES:
            raise RecursionError
        self.seen.add((source.path, name, tail))
        imported = [(dots, (*parts, *tail)) for dots, parts in source.imports[name]]
        imported += [(dots, (*parts, name, *tail)) for dots, parts in source.imports["*"]]
        values = source.values[name] if len(tail) <= _LONGEST_TAIL_OF_AN_ALIAS else ()
        return any(self.is_maker(source, value, tail) for value in values) or any(
            self.imports_maker(source.path, dots, parts) for dots, parts in imported
        )

    def imports_maker(self, importer: Path, dots: int, parts: _Tail) -> bool:
        if not dots and parts[0] == "montmort":
            return parts[-1] == "claim"
        modules = list(_modules(importer, dots, parts))
        if not modules:
            # The module is not to be found without running something, so go by the names alone.
            if b"sys.path" in importer.read_bytes():
                return "claim" in parts[-1].split("_")
            return parts[-2:] in (("mm", "claim"), ("montmort", "claim"))
        return any(
            self.names_maker(_source(file), rest[0], rest[1:])
            for file, rest in modules
            if rest and (rest[-1] == "claim" or _is_suspect(file))
        )


def _references(body: Iterable[ast.AST], on_import: bool) -> Iterator[ast.AST]:
    """The dotted names that this code uses. To give one a second name is not to use it."""
    stack = list(body)
    while stack:
        node = stack.pop()
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            yield node
            while isinstance(node, ast.Attribute):
                node = node.value
        stack += _run_on_import(node) if on_import else ast.iter_child_nodes(node)


def _run_on_import(node: ast.AST) -> Iterable[ast.AST]:
    if isinstance(node, _Function):
        return node.decorator_list
    match node:
        case ast.If() if ast.unparse(node.test) == "__name__ == '__main__'":
            return node.orelse
        case ast.Assign(targets=[ast.Name()], value=ast.Name() | ast.Attribute() | ast.Lambda()):
            return ()
    return ast.iter_child_nodes(node)


def _modules(importer: Path, dots: int, parts: _Tail) -> Iterator[tuple[Path, _Tail]]:
    """Each file along a dotted name, with the parts that are left after it. Nothing is imported."""
    folders = [str(each) for each in importer.absolute().parents]
    places: Sequence[str] = folders[dots - 1 : dots] if dots else folders
    if dots and places and (package := Path(places[0], "__init__.py")).is_file():
        yield package, parts
    for depth, part in enumerate(parts, 1):
        is_top = depth == 1 and not dots
        if is_top and part in sys.stdlib_module_names:
            places = places[:1]
        spec = importlib.machinery.PathFinder.find_spec(part, places)
        if is_top and not (spec and spec.origin) and part not in sys.stdlib_module_names:
            with contextlib.suppress(ValueError, ImportError):
                spec = importlib.util.find_spec(part) or spec
        if spec is None:
            return
        if spec.origin and spec.origin.endswith(".py"):
            yield Path(spec.origin), parts[depth:]
        places = list(spec.submodule_search_locations or ())
