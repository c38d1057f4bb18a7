"""The claims in an imported module. Both runners ask here, so they find the same ones."""

import ast
import contextlib
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn, TypeGuard, TypeVar

from montmort.claims.define import Claim, claim
from montmort.claims.discovery.importing import absolute
from montmort.errors import InvalidArgument

T = TypeVar("T")
_Definition = ast.FunctionDef | ast.AsyncFunctionDef
_HOLDERS = (list, tuple, dict, set, frozenset, type)
# Ends the search in deeply nested data, well within the limit on recursion.
_LONGEST_NAME = 500


def claims_in(module: ModuleType, path: Path) -> dict[str, Claim]:
    source = path.read_bytes()
    return claims_among(module, ast.parse(source if b"claim" in source else b""))


def claims_among(module: ModuleType, code: ast.Module) -> dict[str, Claim]:
    """By name, with those in the module's lists, dicts and classes. A lost claim is an error."""
    names = dict(vars(module))
    found: dict[Claim, str] = {}
    seen = {id(names.get("__builtins__"))}
    for name, value in names.items():
        for place, each in _within(name, value, module, seen):
            if each not in found or (place == name and found[each] not in names):
                found[each] = place
    claims = {name: each for each, name in found.items()}
    for node, fault in _lost(code, module, module):
        error = InvalidArgument(f"the claim {node.name!r} on line {node.lineno} {fault}")
        claims[f"{node.name}[line {node.lineno}]"] = raising(f"{node.name} is checked", error)
    return claims


def once_each(entries: Sequence[T], about: Callable[[T], tuple[Claim, Path]]) -> list[T]:
    """A claim that several files import counts in the one that defines it, or else the first."""
    chosen: dict[Claim, int] = {}
    for index, (each, path) in enumerate(map(about, entries)):
        if each not in chosen or each.place[0] == absolute(path):
            chosen[each] = index
    return [entries[index] for index in sorted(chosen.values())]


def raising(statement: str, error: BaseException) -> Claim:
    """Stands in for claims that cannot be reached, so that they fail the run and hide no other."""

    @claim(statement)
    def fails() -> NoReturn:
        raise error

    return fails


def _within(
    name: str, value: object, module: ModuleType, seen: set[int]
) -> Iterator[tuple[str, Claim]]:
    # By `type`, since isinstance would wake a lazy proxy.
    kind = type(value)
    if kind is Claim and isinstance(value, Claim):
        yield name, value
    elif id(value) not in seen and issubclass(kind, _HOLDERS) and len(name) < _LONGEST_NAME:
        seen.add(id(value))
        for form, key, member in _members(value, module):
            if issubclass(type(member), (Claim, *_HOLDERS)):
                yield from _within(form.format(name, key), member, module, seen)


def _members(holder: Any, module: ModuleType) -> Iterator[tuple[str, object, object]]:
    if isinstance(holder, type):
        if holder.__module__ == module.__name__:
            yield from (("{}.{}", key, member) for key, member in vars(holder).items())
        return
    if isinstance(holder, set | frozenset):
        holder = sorted((x for x in holder if type(x) is Claim), key=lambda x: x.statement)
    pairs: Iterable[tuple[object, object]] = enumerate(holder)
    if isinstance(holder, dict):
        # Any other key might print differently in another process.
        plain = all(isinstance(key, str) for key in holder) or all(type(k) is int for k in holder)
        pairs = dict.items(holder) if plain else enumerate(dict.values(holder))
    yield from (("{}[{}]", key, member) for key, member in pairs)


def _lost(
    scope: ast.Module | ast.ClassDef, owner: object, module: ModuleType
) -> Iterator[tuple[_Definition, str]]:
    """Claims in the text that the module no longer holds, with the reason."""
    written = [node for node in scope.body if _is_claim(node, module)]
    remaining = Counter(node.name for node in written)
    for node in written:
        remaining[node.name] -= 1
        if remaining[node.name]:
            yield node, "is replaced by a later one of the same name"
        elif type(getattr(owner, node.name, None)) is not Claim:
            yield node, "is lost: its name is used again, or a decorator is above @claim"
    for block in scope.body:
        if isinstance(block, ast.ClassDef):
            yield from _lost(block, getattr(owner, block.name, None), module)
        elif isinstance(block, ast.For | ast.While):
            used = {node.id for node in ast.walk(block) if isinstance(node, ast.Name)}
            for inner in ast.walk(block):
                if _is_claim(inner, module) and inner.name not in used:
                    yield inner, "is replaced on each turn of its loop; append it to a list"


def _is_claim(node: ast.AST, module: ModuleType) -> TypeGuard[_Definition]:
    for decorator in node.decorator_list if isinstance(node, _Definition) else ():
        with contextlib.suppress(AttributeError):
            called = decorator.func if isinstance(decorator, ast.Call) else decorator
            if operator.attrgetter(ast.unparse(called))(module) is claim:
                return True
    return False
