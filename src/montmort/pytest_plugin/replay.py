"""One fresh seed for a run, from which every generator that a test may use is seeded."""

import ast
import contextlib
import functools
import os
import re
from collections.abc import Callable, Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from montmort.claims.seeds import fresh_seed, generator, seeded_globals

if TYPE_CHECKING:
    import numpy as np

SEED = pytest.StashKey[int]()
# On a test whose failure the seed can replay.
SEEDED = pytest.StashKey[bool]()
# On the run: the tests, and the names of their fixtures, for which the globals are seeded.
_COVERED = pytest.StashKey[set[object]]()
_FIXTURES = {"montmort_rng", "montmort_random_state", "montmort_rng_factory", "montmort_seed"}
_SEEDING = re.compile(r"seed|(manual|set)_seed|seed_\w+")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("montmort").addoption(
        "--montmort-seed",
        type=int,
        metavar="N",
        help="replay claims and statistical tests with this seed (default: a fresh one)",
    )


def pytest_configure(config: pytest.Config) -> None:
    seed = config.getoption("montmort_seed")
    if seed is not None and seed < 0:
        raise pytest.UsageError(f"--montmort-seed must be 0 or more, not {seed}")
    if hasattr(config, "workerinput"):
        seed = config.workerinput["montmort_seed"]
    config.stash[SEED] = fresh_seed() if seed is None else seed
    config.stash[_COVERED] = set()


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Under xdist, every worker shares the run's seed."""
    node.workerinput["montmort_seed"] = node.config.stash[SEED]


@pytest.fixture
def montmort_rng(request: pytest.FixtureRequest) -> "np.random.Generator":
    """A NumPy generator, seeded afresh each run. A failure shows how to replay it."""
    request.node.stash[SEEDED] = True
    return generator(request.config.stash[SEED], _key(request.node))


@pytest.fixture
def montmort_random_state(montmort_rng: "np.random.Generator") -> "np.random.RandomState":
    """The stream of `montmort_rng` as a RandomState, for scikit-learn's `random_state`."""
    from numpy.random import RandomState

    return RandomState(montmort_rng.bit_generator)


@pytest.fixture(scope="session")
def montmort_rng_factory(pytestconfig: pytest.Config) -> Callable[[str], "np.random.Generator"]:
    """For fixtures of any scope: call it with a name, for that name's own generator."""
    return functools.partial(generator, pytestconfig.stash[SEED])


@pytest.fixture(scope="session")
def montmort_seed(pytestconfig: pytest.Config) -> int:
    """The run's seed, below 2**32, for a library that takes a whole number."""
    return pytestconfig.stash[SEED] % 2**32


def pytest_collection_finish(session: pytest.Session) -> None:
    """The global generators are seeded for tests that use montmort, unless the suite seeds them."""
    files = (getattr(each, "__file__", "") for each in session.config.pluginmanager.get_plugins())
    conftests = [Path(file) for file in files if str(file).endswith("conftest.py")]
    uses, seeds = functools.cache(_uses_our_tests), functools.cache(_seeds_globals)
    for item in session.items:
        fixtures = getattr(item, "fixturenames", ())
        if _FIXTURES.intersection(fixtures):
            item.stash[SEEDED] = True
        elif not (isinstance(item, pytest.Function) and uses(item.path)):
            continue
        above = [each for each in conftests if item.path.is_relative_to(each.parent)]
        if not any(map(seeds, [item.path, *above])):
            item.stash[SEEDED] = True
            session.config.stash[_COVERED].update([item, *fixtures])


def _uses_our_tests(path: Path) -> bool:
    text = path.read_bytes() if path.is_file() else b""
    return bool(re.search(rb"\b(mm|montmort)\.testing\b|from montmort import[^\n]*testing", text))


def _seeds_globals(path: Path) -> bool:
    """Whether it calls a `seed` function outside its tests, which several of them may rely on."""
    with contextlib.suppress(OSError, SyntaxError, ValueError):
        stack: list[ast.AST] = [ast.parse(path.read_bytes())]
        while stack:
            match node := stack.pop():
                case ast.FunctionDef() if node.name.startswith("test"):
                    continue
                case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
                    if _SEEDING.fullmatch(name):
                        return True
            stack += ast.iter_child_nodes(node)
    return False


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Any, None]:
    with contextlib.ExitStack() as stack:
        if item in item.config.stash[_COVERED]:
            stack.enter_context(seeded_globals(item.config.stash[SEED], _key(item)))
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any, request: Any) -> Generator[None, Any, None]:
    """A fixture that tests share has its own stream, whichever of them comes first."""
    with contextlib.ExitStack() as stack:
        if request.scope != "function" and fixturedef.argname in request.config.stash[_COVERED]:
            node = "" if request.scope == "session" else request.node.name
            name = f"{Path(node).name}::{fixturedef.argname}[{request.param_index}]"
            stack.enter_context(seeded_globals(request.config.stash[SEED], name))
        yield


def _key(item: pytest.Item) -> str:
    """Not the node id, which changes with pytest's root folder."""
    return _address(item, item.path.name)


def replay_address(item: pytest.Item) -> str:
    try:
        return _address(item, os.path.relpath(item.path, item.config.invocation_params.dir))
    except ValueError:  # On Windows, it is on another drive.
        return _address(item, str(item.path))


def _address(item: pytest.Item, file: str) -> str:
    """From the nodes' names, since xdist may add a group to the node id."""
    chain = item.listchain()
    files = [place for place, node in enumerate(chain) if isinstance(node, pytest.File)]
    return "::".join([file, *(node.name for node in chain[files[-1] + 1 if files else -1 :])])
