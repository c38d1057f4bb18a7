"""Import a file by path, so that it sees its own neighbours and no other folder's."""

import contextlib
import functools
import importlib.util
import os
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import NoReturn


class _Uncached(SourceFileLoader):
    """Cached bytecode misses an edit that keeps the length and comes within the same second."""

    def path_stats(self, path: str) -> NoReturn:
        raise OSError


@functools.cache
def modules_of(root: Path) -> dict[str, ModuleType]:
    """A folder's modules, while they are out of `sys.modules`."""
    return {}


@contextlib.contextmanager
def beside(path: Path) -> Iterator[None]:
    """Run a file's code. Two folders may each have their own `helpers.py`."""
    root = _root(path)
    # What the code prints must not mix with the JSON, nor may it move the working folder.
    with contextlib.redirect_stdout(sys.stderr), contextlib.chdir("."):
        if str(root) in sys.path:
            yield
            return
        others = set(sys.modules)
        own = modules_of(root)
        sys.modules.update(own)
        sys.path.append(str(root))  # Last, so that a statistics.py hides no library.
        try:
            yield
        finally:
            new = set(sys.modules) - others
            tops = {name for name in new if "." not in name and _is_in(sys.modules[name], root)}
            own.update({n: sys.modules.pop(n) for n in new if n.partition(".")[0] in tops})
            sys.path[:] = [entry for entry in sys.path if entry != str(root)]


def import_file(path: Path) -> ModuleType:
    """Call this within `beside`. The packages around the file are imported first."""
    path = absolute(path)
    folders = path.parents[: path.parents.index(_root(path))]
    module = None
    for file in dict.fromkeys([*(folder / "__init__.py" for folder in reversed(folders)), path]):
        module = _import(file, module)
    assert module is not None
    return module


def absolute(path: Path) -> Path:
    """With no `..`, which would pass for a package, but as under pytest with its links kept."""
    short = Path(os.path.normpath(path.absolute()))
    return short if short.resolve() == path.resolve() else path.resolve()


def _import(file: Path, package: ModuleType | None) -> ModuleType:
    """Under the name that `import` knows it by, or if that is taken, under one of its own."""
    prefix = f"{package.__name__}." if package else ""
    stem = file.parent.name if file.name == "__init__.py" else file.stem
    if not (stem.isidentifier() and _leads_to(prefix + stem, file)):
        stem = f"montmort_claims_{abs(hash(file))}"
    name = prefix + stem
    if name not in sys.modules:
        loader = _Uncached(name, str(file))
        spec = importlib.util.spec_from_file_location(name, file, loader=loader)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
        if package:
            setattr(package, stem, module)
    return sys.modules[name]


def _leads_to(name: str, file: Path) -> bool:
    with contextlib.suppress(ValueError, OSError):
        spec = importlib.util.find_spec(name)
        return bool(spec and spec.origin and file.samefile(spec.origin))
    return False


def _root(path: Path) -> Path:
    return next(each for each in absolute(path).parents if not (each / "__init__.py").exists())


def _is_in(module: ModuleType, root: Path) -> bool:
    places = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
    return any(isinstance(place, str) and Path(place).parent == root for place in places)
