from collections import Counter
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import montmort as mm
from montmort.testing.samples.tally import exact_array, tally

VALUES = [3, 0, 3, 120, 3]


def as_dict(samples):
    found = tally(samples)
    return dict(zip(found.values.tolist(), found.counts.tolist(), strict=True))


@pytest.mark.parametrize(
    "samples",
    [
        VALUES,
        iter(VALUES),
        Counter(VALUES),
        {np.int8(3): np.uint64(3), 0.0: 1.0, Fraction(120): 1, 7: 0},
        [Decimal(3), False, 3.0, Fraction(120), np.uint8(3)],
        np.array(VALUES)[:, None],
        pd.Series(VALUES, index=list("abcde")),
        pd.Series(VALUES, name="count"),
        pd.Series(VALUES, dtype="Int64"),
        pd.Series(VALUES, dtype="category"),
        pd.DataFrame({"x": VALUES}),
        *(np.array(VALUES, kind) for kind in ["i1", "u1", ">i4", "u8", "f2", "f4", "g", object]),
    ],
)
def test_every_form_gives_the_same_counts(samples):
    assert as_dict(samples) == Counter(VALUES)


@given(st.lists(st.integers(-(2**70), 2**70) | st.floats(allow_nan=False), min_size=1))
def test_no_value_is_rounded(values):
    assert as_dict(values) == Counter(values)


@pytest.mark.parametrize("kind", ["i1", "u1", "i8", "u8"])
def test_the_ends_of_an_integer_type(kind):
    ends = [np.iinfo(kind).min, np.iinfo(kind).max - 1, np.iinfo(kind).max]
    assert as_dict(np.array(ends, kind)) == Counter(ends)
    assert as_dict(np.array(ends[1:], kind)) == Counter(ends[1:])


def test_the_range_may_grow_either_way_in_a_long_sample():
    samples = np.repeat([5000, 4999, 9000, -3, 2.5], 40_000)
    for end in (160_000, 200_000):
        assert as_dict(samples[:end]) == Counter(samples[:end].tolist())


def test_edges_are_compared_exactly_across_types():
    found = tally(np.array([2**63, 2**63 + 1, 2**63 + 2], np.uint64))
    assert found.between(exact_array([-1, 2**63 + 1])).tolist() == [0, 2, 1]


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ([1.0, np.nan], r"samples\[1\] is NaN"),
        ([1, None], r"samples\[1\] is None"),
        (pd.Series([1, None], dtype="Int64"), r"samples\[1\] is"),
        ({np.nan: 3}, "is NaN"),
        (["1", "2"], "must be a number"),
        ([1j], "must be a number"),
        (np.array(["2020-01-01"], "M8[ns]"), "must be a number"),
        (np.ma.array([1, 2], mask=[0, 1]), "masked"),
        (np.zeros((3, 4)), "one-dimensional"),
        ([[1], [2, 3]], "different lengths"),
        (pd.Series(VALUES).value_counts(), "value_counts"),
        ({1, 2}, "must be a sequence"),
        ("123", "must be a sequence"),
        (5, "must be a sequence"),
        ({1: -1}, "count of 1"),
        ({1: 0.5}, "count of 1"),
    ],
)
def test_what_cannot_be_counted_is_refused(samples, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        tally(samples)


def test_the_limit_on_counts():
    with pytest.raises(mm.LimitExceeded):
        tally({0: 2**63, 1: 2**63})


def test_float16_with_many_ties_is_counted_in_order(rng):
    """Some builds of NumPy missort it."""
    for _ in range(5):
        samples = rng.normal(0, 0.02, 50_000).clip(-0.04, 0.04).round(2).astype(np.float16)
        assert np.all(np.diff(tally(samples).values) > 0)
