"""The bundled claims are complete. Each is checked as a test of its own, in `proofs/`."""

from collections import Counter

import pytest

from montmort.claims.discovery.find import find


@pytest.fixture(scope="module")
def claims():
    return [topic.claims[name] for topic, name in find([])]


def test_every_statement_of_each_article_has_a_claim(claims):
    sources = {source for claim in claims for source in claim.sources}
    articles = Counter(source.partition(".")[0] for source in sources)
    assert articles == {"one-in-e": 40, "hoeffding": 22, "oob": 10, "counting": 17, "nomads": 28}


def test_every_refuted_claim_is_answered_by_one_for_the_same_statement(claims):
    answers = {claim.corrects or claim.qualifies: claim for claim in claims}
    refuted = [claim for claim in claims if claim.expect == "refuted"]
    assert refuted
    for claim in refuted:
        assert set(claim.sources) <= set(answers[claim].sources)
