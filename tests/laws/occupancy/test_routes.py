"""The contours' balls against the sieve's fractions. Low precision lets the error terms show."""

import pytest
from flint import arb, fmpq
from hypothesis import assume, example, given
from hypothesis import strategies as st

from montmort.laws.occupancy import sieve, waiting
from montmort.laws.occupancy.urns import Urns
from montmort.numerics import saddle_point
from montmort.real import working_precision

precisions = st.sampled_from([4, 20, 64, 200])


@st.composite
def experiments(draw):
    items = draw(st.integers(2, 80) | st.sampled_from([10**3, 10**9, 10**30]))
    draws = draw(st.integers(2, 600 if items <= 80 else 40))
    marks = draw(st.sampled_from([(0,), (0, 1), (1,), (2,), (draws // items + 1,), (draws // 2,)]))
    return Urns(items, draws, marks)


def assert_encloses(ball, value, bits):
    with working_precision(2000):
        assert ball.contains(arb(value))
    assert ball.rel_accuracy_bits() >= bits - 2


@given(experiments(), precisions, st.sampled_from([1, -1]))
@example(Urns(10**30, 5, (1,)), 20, 1)  # A triple is far rarer than its neighbours, the pairs.
@example(Urns(2, 602, (489,)), 64, 1)  # The second mass is far below the first's contour.
def test_masses(urns, bits, step):
    run = range(urns.ends[0], urns.ends[1] + 1)[::step]
    with working_precision(bits):
        balls = urns.masses(run)
    for marked, ball in zip(run, balls, strict=True):
        assert_encloses(ball, sieve.exact_mass(urns, marked), bits)


@given(experiments(), precisions, st.data())
def test_summed_tails(urns, bits, data):
    low, high = urns.ends
    assume(low < high)
    marked = data.draw(st.integers(low + 1, high))
    at_least = sieve.exact_at_least(urns, marked)
    with working_precision(bits):
        upper, lower = urns.tail(range(marked, high + 1)), urns.tail(range(marked - 1, low - 1, -1))
    assert_encloses(upper, at_least, bits)
    assert_encloses(lower, 1 - at_least, bits)


@given(st.integers(70, 400), st.integers(1, 400), st.integers(1, 200) | st.just(10**18), precisions)
def test_waiting_tails(seen, repeats, unseen, bits):
    items, draws = seen + unseen, seen + repeats
    assume(waiting.is_smooth(draws, seen))
    at_most = sieve.exact_at_least(Urns(items, draws, (0,)), unseen)
    with working_precision(bits):
        ball = waiting.distinct_tail(items, draws, seen, more=at_most > fmpq(1, 2))
    assert_encloses(ball, min(at_most, 1 - at_most), bits)


@given(st.integers(2, 40), st.integers(0, 500), precisions, st.data())
def test_crowded_sieve(items, more, bits, data):
    draws = 50 * items + more
    times = data.draw(st.sampled_from([0, 1, draws // items, draws // 2, draws]))
    urns = Urns(items, draws, (times,))
    marked = data.draw(st.integers(max(urns.ends[0], 1), urns.ends[1]).filter(urns.is_possible))
    for at_least, exact in (False, sieve.exact_mass), (True, sieve.exact_at_least):
        with working_precision(bits):
            ball = sieve.crowded_ball(urns, marked, at_least=at_least)
        assert_encloses(ball, exact(urns, marked), bits)


class Exponential:
    """exp(z^period)/z^m on the circle of this radius: with period 2 it has a second peak, at π."""

    def __init__(self, radius, power, period):
        self.radius, self.power, self.period = arb(radius), power, period

    def value(self, log_ratio):
        exponent = self.radius**self.period * (self.period * log_ratio).expm1()
        return (exponent - self.power * log_ratio).exp()

    def growth(self, step):
        return self.value(step)

    def envelope(self, start, stop):
        return (self.radius**self.period * ((self.period * start.union(stop)).cos() - 1)).exp()


@pytest.mark.parametrize(("radius", "power", "period"), [(100, 100, 1), (90, 100, 1), (10, 200, 2)])
@pytest.mark.parametrize("spread", [1, 10, 300])
@pytest.mark.parametrize("bits", [3, 30])
def test_rule_is_sound_however_badly_it_is_steered(radius, power, period, spread, bits):
    f = Exponential(radius, power, period)
    with working_precision(300):
        rule = saddle_point.trapezoid(f, spread, bits)
        mean = (1 + 2 * sum(f.value(angle).real for angle in rule.angles)) / rule.points
        true = f.radius**power * (-(f.radius**period)).exp() / arb.fac_ui(power // period)
        assert abs(mean - true) < rule.error < 2.0**-bits
