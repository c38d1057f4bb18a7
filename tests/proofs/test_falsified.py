"""The evidence bears on each bundled claim: make the claim false, and the run fails."""

from dataclasses import replace
from pathlib import Path

import pytest

import montmort as mm
from montmort import ledger
from montmort.claims.check import check
from montmort.claims.discovery.find import find, load

LINES = Path(__file__).with_name("falsified.txt").read_text("utf-8").splitlines()
CHANGES = [line.split(" | ") for line in LINES if line and not line.startswith("#")]


@pytest.fixture(scope="module")
def topics():
    return {name: topic for topic, name in find([])}


def until_doubt(claim):
    """What follows evidence that did not pass cannot make a claim hold, so it is not run."""

    def argument(rng):
        takes_rng = claim.argument.__code__.co_argcount
        for item in claim.argument(*[rng] * takes_rng):
            yield item
            if isinstance(item, mm.Evidence) and item.outcome != "passed":
                return

    return replace(claim, argument=argument) if claim.expect == "holds" else claim


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: f"{change[0]}:{change[2][:20]}")
def test_a_false_claim_fails(change, topics, tmp_path, montmort_rng):
    name, *texts = change
    source = topics[name].path.read_text("utf-8")
    for old, new in zip(texts[::2], texts[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    (copy := tmp_path / topics[name].path.name).write_text(source, "utf-8")
    claim = until_doubt(load(copy).claims[name])
    result = check(claim, name, seed=int(montmort_rng.integers(2**32)))
    ledger.drain()
    assert not result.as_expected
    # The evidence must be what fails, and not the changed code.
    assert not result.trace, result.trace


def test_every_claim_with_evidence_is_falsified(topics):
    unchanged = topics.keys() - {name for name, *_ in CHANGES}
    verdicts = {name: check(topics[name].claims[name], name, seed=0).verdict for name in unchanged}
    assert {name for name, verdict in verdicts.items() if verdict != "remark"} == set()
