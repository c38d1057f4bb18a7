import re
from collections import Counter

import numpy as np
import pytest

import montmort as mm
from montmort.testing import assert_bootstrap, is_bootstrap

WEIGHTS = np.repeat([9, 1], [10, 90])


@pytest.mark.parametrize("form", [np.asarray, list, iter, np.ndarray.tolist, np.uint8, np.float64])
def test_a_correct_bootstrap_passes_in_any_form(form, rng):
    resamples = rng.integers(100, size=(2000, 100))
    before = resamples.copy()
    assert "would have caught" in str(assert_bootstrap(form(resamples), rows=100))
    assert np.array_equal(resamples, before)


def test_a_generator_may_reuse_its_buffer(rng):
    def resamples(buffer):
        for _ in range(500):
            buffer[:] = rng.integers(50, size=20)
            yield buffer

    assert_bootstrap(resamples(np.empty(20, int)), rows=50, draws=20)


def test_a_row_that_is_never_drawn_is_named(rng):
    message = "row 999 was never drawn in 200 resamples; about 200 draws were expected"
    with pytest.raises(AssertionError, match=message):
        assert_bootstrap(rng.integers(999, size=(200, 1000)), rows=1000)


def test_a_subsample_is_not_a_bootstrap(rng):
    subsamples = [rng.choice(1000, 632, replace=False) for _ in range(50)]
    with pytest.raises(AssertionError, match="resample 0 has 632 indices, not 1,000"):
        assert_bootstrap(subsamples, rows=1000)
    with pytest.raises(AssertionError, match="rows left out"):
        assert_bootstrap(subsamples, rows=1000, draws=632)


@pytest.mark.parametrize("index", [-1, 10, 0.5, np.nan])
def test_an_index_that_is_no_row(index):
    with pytest.raises(AssertionError, match=r"resample 1 holds .* not a row from 0 to 9"):
        assert_bootstrap([[1] * 10, [index] * 10], rows=10)


def test_repeating_one_resample_fails(rng):
    assert not is_bootstrap([rng.integers(100, size=100)] * 100, rows=100)


def test_a_few_resamples_of_many_rows(rng):
    assert_bootstrap(rng.integers(200_000, size=(5, 200_000)), rows=200_000)
    assert not is_bootstrap([rng.permutation(200_000)], rows=200_000)


@pytest.mark.parametrize("weighted", [False, True])
def test_one_row_among_many_is_named(weighted, rng):
    rows = 40_000
    weights = rng.uniform(1, 2, rows) if weighted else np.ones(rows)
    weights[777] = 2 if weighted else 1
    resamples = rng.choice(rows, (50, rows), p=weights / weights.sum())
    assert_bootstrap(resamples, rows, weights=weights)
    with pytest.raises(AssertionError, match="row 777 was never drawn"):
        assert_bootstrap(np.where(resamples == 777, 778, resamples), rows, weights=weights)


def test_weights(rng):
    resamples = rng.choice(100, (3000, 100), p=WEIGHTS / WEIGHTS.sum())
    assert "variance" in str(assert_bootstrap(resamples, rows=100, weights=WEIGHTS))
    assert not is_bootstrap(resamples, rows=100)
    with pytest.raises(AssertionError, match=r"row 0 was drawn .* its weight is 0"):
        assert_bootstrap(resamples, rows=100, weights=[0, *WEIGHTS[1:]])


def test_right_weights_and_mean_with_too_little_spread(rng):
    resamples = rng.choice(100, (20_000, 100), p=WEIGHTS / WEIGHTS.sum())
    distinct = 1 + np.count_nonzero(np.diff(np.sort(resamples)), axis=1)
    typical = resamples[abs(distinct - distinct.mean()) < 2]
    with pytest.raises(AssertionError, match="the variance of the rows left out was"):
        assert_bootstrap(typical, rows=100, weights=WEIGHTS)


def test_scikit_learn_forests(rng):
    pytest.importorskip("sklearn", minversion="1.9")
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(100, max_depth=1, random_state=0)
    features, labels = rng.normal(size=(100, 2)), rng.integers(2, size=100)
    assert_bootstrap(forest.fit(features, labels).estimators_samples_, rows=100)
    weighted = forest.fit(features, labels, sample_weight=WEIGHTS).estimators_samples_
    assert_bootstrap(weighted, rows=100, weights=WEIGHTS)
    assert not is_bootstrap(weighted, rows=100)
    forest.set_params(max_samples=40).fit(features, labels, sample_weight=WEIGHTS)
    assert_bootstrap(forest.estimators_samples_, rows=100, draws=40, weights=WEIGHTS)


@pytest.mark.parametrize(
    ("resamples", "keywords"),
    [
        ([], {}),
        ([[0, 1]], {}),
        ([0, 1], {}),
        ([[True, False]] * 100, {}),
        (None, {}),
        ([[0, 1]] * 100, {"weights": [1]}),
        ([[0, 1]] * 100, {"weights": [1, -1]}),
        ([[0, 1]] * 100, {"weights": [0, 0]}),
        ([[0, 1]] * 100, {"draws": 0}),
    ],
)
def test_refusals(resamples, keywords):
    with pytest.raises(mm.InvalidArgument):
        is_bootstrap(resamples, rows=2, **keywords)


def test_drawing_within_strata_is_not_a_bootstrap(rng):
    strata = rng.integers(50, size=(100, 100)) + np.repeat([0, 50], 50)
    with pytest.raises(AssertionError, match="50 draws from the first 50 rows was seen 100 times"):
        assert_bootstrap(strata, rows=100)


@pytest.mark.parametrize("rows", [3, 4])
def test_counts_of_resamples_give_the_same_result(rows, rng):
    resamples = rng.integers(3, size=(2000, 4))
    counts = Counter(map(tuple, resamples.tolist()))
    assert str(is_bootstrap(counts, rows, 4)) == str(is_bootstrap(resamples, rows, 4))


def test_a_few_single_draws_cannot_pass():
    with pytest.raises(mm.InvalidArgument, match="could not have failed"):
        is_bootstrap([[0], [1]], rows=2, draws=1)


def half_kept(rng):
    resamples = rng.integers(200, size=(100, 200))
    resamples[1::2, :60] = resamples[::2, :60]
    return resamples


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda r: r.integers(200, size=(50, 200))[[*range(49), 3]], "1 of 50 resamples repeat"),
        (half_kept, "in the previous resample"),
        (lambda r: r.permutation(np.arange(20_000) % 200).reshape(100, 200), "fit too well"),
        (
            lambda r: (r.integers(200, size=(100, 50, 1)) + np.arange(4)).reshape(100, 200) % 200,
            "left out|runs of rows|first 100",
        ),
    ],
)
def test_dependence_is_caught_and_named(draw, message, rng):
    with pytest.raises(AssertionError, match=message):
        assert_bootstrap(draw(rng), rows=200)


def test_groups(rng):
    groups = rng.permutation(np.arange(300) % 2)
    members = np.argsort(groups, kind="stable").reshape(2, 150)
    stratified = np.hstack([rng.choice(each, (40, 150)) for each in members])
    assert_bootstrap(rng.integers(300, size=(40, 300)), 300, groups=groups)
    assert_bootstrap(stratified, 300)
    with pytest.raises(AssertionError, match="groups are spread too evenly"):
        assert_bootstrap(stratified, 300, groups=np.array(["cat", "dog"])[groups])


def test_a_named_fault_is_caught_even_if_it_fills_whole_resamples(rng):
    found = is_bootstrap(rng.integers(20, size=(200, 20)), rows=20).finding().found
    rate = float(re.search(r"row 0 having probability ([\d.]+)", found)[1])
    caught = 0
    for _ in range(20):
        resamples = rng.integers(20, size=(200, 20))
        resamples[rng.random(200) < (rate - 0.05) / 0.95] = 0
        caught += not is_bootstrap(resamples, rows=20)
    assert caught >= 18


def test_scikit_learn_class_weights(rng):
    pytest.importorskip("sklearn", minversion="1.9")
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.utils.class_weight import compute_class_weight

    features, labels = rng.normal(size=(100, 2)), np.arange(100) < 70
    for class_weight in ["balanced", {False: 5, True: 1}]:
        forest = RandomForestClassifier(60, max_depth=1, class_weight=class_weight, random_state=0)
        resamples = forest.fit(features, labels, sample_weight=WEIGHTS).estimators_samples_
        by_class = compute_class_weight(
            class_weight, classes=forest.classes_, y=labels, sample_weight=WEIGHTS
        )
        assert_bootstrap(resamples, 100, weights=WEIGHTS * by_class[labels * 1])
        assert not is_bootstrap(resamples, 100, weights=WEIGHTS)


def test_tempered_weights_show_in_order_of_weight(rng):
    weights = rng.random(2000) + 0.1
    tempered = weights**0.9 / np.sum(weights**0.9)
    found = is_bootstrap(rng.choice(2000, (30, 2000), p=tempered), 2000, weights=weights)
    assert "likeliest" in str(found) or "least likely" in str(found)


def test_a_few_resamples_that_happen_to_be_in_order_still_show_their_strata(rng):
    rows = np.sort(np.hstack([50 * rng.integers(20, size=(3, 20)) + at for at in range(50)]))
    found = is_bootstrap(sorted(rows.tolist()), 1000, groups=np.arange(1000) % 50)
    assert "stratified" in str(found)


def test_a_sorted_list_of_resamples_is_tested_as_counts(rng):
    resamples = rng.integers(5, size=(2000, 5))
    assert "are sorted" in str(assert_bootstrap(sorted(resamples.tolist()), 5))
    assert not is_bootstrap(sorted((resamples % 4).tolist()), 5).passed
