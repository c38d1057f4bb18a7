import numpy as np
import pytest
from scipy.special import softmax

import montmort as mm
from montmort.testing import assert_sampled_from, is_sampled_from


def sampled(rows, uniforms):
    return (np.cumsum(rows, axis=1) < uniforms[:, None] * rows.sum(axis=1, keepdims=True)).sum(
        axis=1
    )


def top_p(rows, p):
    ranked = -np.sort(-rows)
    return rows * (rows >= np.take_along_axis(ranked, (ranked.cumsum(1) < p).sum(1)[:, None], 1))


FAULTS = {
    "greedy": (lambda r, p: p.argmax(axis=1), "likeliest value"),
    "a temperature": (lambda r, p: sampled(p**1.15, r.random(len(p))), "drawn"),
    "top-k": (
        lambda r, p: sampled(p * (p >= np.sort(p)[:, [-100]]), r.random(len(p))),
        "outside the likeliest",
    ),
    "top-p": (lambda r, p: sampled(top_p(p, 0.98), r.random(len(p))), "outside the|beyond the top"),
    "a banned token": (
        lambda r, p: sampled(p * (np.arange(200) != 7), r.random(len(p))),
        "index 7 was never",
    ),
    "one uniform for a batch": (
        lambda r, p: sampled(p, np.repeat(r.random(len(p) // 2), 2)),
        "neighbouring samples",
    ),
    "a seed set again": (lambda r, p: sampled(p, np.tile(r.random(len(p) // 2), 2)), "2,000 apart"),
    "off by one": (lambda r, p: np.minimum(sampled(p, r.random(len(p))) + 1, 199), "drawn"),
    "from 1": (lambda r, p: np.full(len(p), 200), "not an index"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_caught_and_named(name, rng):
    rows = softmax(rng.normal(scale=2, size=(4000, 200)) + 1.5 * (np.arange(200) == 7), axis=1)
    draw, message = FAULTS[name]
    with pytest.raises(AssertionError, match=message):
        assert_sampled_from(draw(rng, rows), rows)


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.float16])
@pytest.mark.parametrize("scale", [0, 1, 20])
def test_a_correct_sampler_passes(kind, scale, rng):
    rows = softmax(rng.normal(scale=scale, size=(3000, 30)), axis=1).astype(kind)
    values = sampled(rows.astype(float), rng.random(3000))
    assert "would have caught" in str(
        assert_sampled_from(values.reshape(3, -1), rows.reshape(3, -1, 30))
    )


def test_a_row_may_depend_on_the_values_before_it(rng):
    steps, values = np.array([[0.99, 0.01], [0.05, 0.95]]), [0]
    for uniform in rng.random(5000):
        values.append(int(uniform > steps[values[-1], 0]))
    assert_sampled_from(values[1:], steps[values[:-1]])


def test_one_value_that_its_row_rules_out(rng):
    rows = np.tile([0.5, 0.5, 1e-20, 0], (1000, 1))
    values = rng.integers(2, size=1000)
    assert "next to none were expected" in str(is_sampled_from([2, *values[1:]], rows))
    assert "probability 0" in str(is_sampled_from([3, *values[1:]], rows))


@pytest.mark.parametrize(
    ("values", "rows", "message"),
    [
        ([0] * 99, [[2.0, -1.0]] * 99, "apply a softmax"),
        ([0] * 99, [[2.0, 1.0]] * 99, "adds up to 3"),
        ([0] * 99, [0.5, 0.5], "a row for each value"),
        (["a"], [[1.0]], "indices"),
        ([], [], "no values"),
        ([0, 1], [[0.5, 0.5]] * 2, "could not have failed"),
    ],
)
def test_refusals(values, rows, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        is_sampled_from(values, rows)


@pytest.mark.parametrize(("penalty", "window"), [(0, 1), (99, 1), (1, 20), (-1, 3)])
def test_a_penalty_on_repeats_that_the_rows_do_not_show(penalty, window, rng):
    logits, tokens = rng.normal(size=(6000, 60)), [0]
    for scores in logits + rng.gumbel(size=logits.shape):
        scores[tokens[-window:]] -= penalty
        tokens.append(scores.argmax())
    assert is_sampled_from(tokens[1:], softmax(logits, axis=1)).passed == (not penalty)


def test_rows_that_depend_on_the_last_value(rng):
    table, tokens = rng.dirichlet(np.full(4, 0.5), size=4) * 0.3 + np.eye(4) * 0.7, [0]
    for uniform in rng.random(20_000):
        tokens.append(int(np.searchsorted(table[tokens[-1]].cumsum()[:-1], uniform)))
    assert_sampled_from(tokens[1:], table[tokens[:-1]])


def test_one_token_that_its_row_all_but_rules_out(rng):
    tokens = np.append(rng.integers(2, size=999), 2)
    assert not is_sampled_from(tokens, np.tile([0.5, 0.5, 1e-35], (1000, 1)), alpha=1e-15)
