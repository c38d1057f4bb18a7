"""Test a random function against a law by running it down every branch."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from montmort.errors import MontmortError, Undecided
from montmort.evidence import Finding, Outcome
from montmort.experiments.bounds import narrowing, path_to
from montmort.experiments.function import outcome_of
from montmort.experiments.replay.explorer import MAX_PATHS, Explorer
from montmort.experiments.replay.loops import Bounds
from montmort.laws.algebra.tables import weights_of
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.finite import Finite
from montmort.laws.categorical import Categorical, law_from, mass_at
from montmort.outcomes import in_order
from montmort.parameters import Number, datum, out_of_range, shown
from montmort.real import Real
from montmort.text import counted, printable

_SHOWN_OUTCOMES = 6
_SEARCHED_VALUES = 1000


def has_law(
    function: Callable[[Any], Any],
    law: DiscreteLaw | Categorical | Mapping[Any, Number],
    *,
    tolerance: Number = 1e-12,
    like: type | None = None,
    max_paths: Number = MAX_PATHS,
) -> Finding:
    """Evidence that `function(rng)` has this `law`, to within `tolerance` in total variation.

    Nothing is sampled, so there is no false alarm and no miss. `law` is a discrete law, a
    `Categorical` or its weights. The default tolerance allows for the rounding of floats such as
    1/3. `like` and `max_paths` are as in `law_of`. A loop with no end of paths is explored until
    what is left cannot change the verdict, which is undecided if the limits come first.

    >>> def die(rng): return rng.integers(8) % 6
    >>> mm.testing.has_law(die, mm.DiscreteUniform(n=6)).passed
    False
    """
    allowed = "a number from 0 up to, but not including, 1"
    if not 0 <= (limit := datum("tolerance", tolerance, allowed)) < 1:
        raise out_of_range("tolerance", tolerance, allowed)
    target, call = _Target(law), outcome_of(function)
    with Explorer([function], like, max_paths) as explorer:
        outcome: Outcome = "undecided"
        for bounds in narrowing(explorer, call):
            # The distance is the sum of the excesses, to which the paths left add `left` at most.
            gaps = target.gaps(bounds.chances)
            least = sum((gap for gap in gaps.values() if gap > 0), Fraction(0))
            if least > limit or least + bounds.left <= limit:
                outcome = "failed" if least > limit else "passed"
                break
        lines = [_distance(least, bounds.left, explorer.runs)]
        if outcome == "failed":
            worst = max(in_order(gaps), key=lambda key: float(gaps[key]))
            witness = next(k for k in bounds.chances if [target.key(k)] == [worst])
            lines += target.most_off(gaps, bounds)
            path = path_to(explorer, call, witness)
            draws = [] if path is None else explorer.trail(call, path)
            lines += [f"These draws lead to {shown(witness)}:"] if draws else []
            lines += [f"  {draw}" for draw in draws]
        elif outcome == "undecided":
            lines += ["The limit on work was reached; raise the tolerance, or use law_until."]
    name = getattr(function, "__name__", "<")
    return Finding(
        kind="enumeration",
        outcome=outcome,
        claimed=printable(
            f"{'the function' if '<' in name else name} has the law {target.name}"
            + (f", to within {float(limit):g}" if limit else "")
        ),
        found=printable("\n".join(lines)),
        details={"distance": float(least), "unexplored": float(bounds.left)},
    )


def assert_law(
    function: Callable[[Any], Any],
    law: DiscreteLaw | Categorical | Mapping[Any, Number],
    *,
    tolerance: Number = 1e-12,
    like: type | None = None,
    max_paths: Number = MAX_PATHS,
) -> Finding:
    """Raise AssertionError unless `function(rng)` has this `law`, or `Undecided` if unsure.

    `tolerance`, `like` and `max_paths` are as in `has_law`, whose evidence it returns.

    >>> def die(rng):
    ...     while (face := rng.integers(8)) >= 6:
    ...         pass
    ...     return face
    >>> mm.testing.assert_law(die, mm.DiscreteUniform(n=6)).passed
    True
    """
    __tracebackhide__ = True
    evidence = has_law(function, law, tolerance=tolerance, like=like, max_paths=max_paths)
    found = evidence.found.replace("\n", "\n  ")
    if evidence.outcome == "undecided":
        raise Undecided(f"It cannot be told whether {evidence.claimed}:\n  {found}")
    if not evidence.passed:
        raise AssertionError(f"It is not so that {evidence.claimed}:\n  {found}")
    return evidence


class _Target:
    """The masses of the law that is claimed: fractions where they are known, or else `Real`s."""

    def __init__(self, law: Any) -> None:
        self.law = Categorical(law) if isinstance(law, Mapping) else law
        if not isinstance(self.law, DiscreteLaw | Categorical):
            raise out_of_range("law", law, "a discrete law, a Categorical or a mapping of weights")
        self.name, self.law = repr(self.law), self.law.taken_exactly()
        if isinstance(self.law, Categorical):
            self.law = law_from(dict(self.law.weights))
        elif isinstance(self.law, DiscreteLaw) and (weights := weights_of(self.law)):
            self.law = Finite.from_weights(weights)
        self._is_table = isinstance(self.law, Finite | Categorical)
        self._masses: dict[Any, Any] = {}
        if self._is_table:
            self._masses = self.merged(self.law.table())

    def key(self, outcome: Any) -> Any:
        """A float means its decimal, as in a law; and in a `Finite`, the value nearest to it."""
        if type(outcome) is not float or not math.isfinite(outcome):
            return outcome
        if isinstance(self.law, Finite) and self.law.is_possible(outcome):
            return self.law.icdf(self.law.cdf(outcome))
        return datum("an outcome", outcome)

    def merged(self, chances: Mapping[Any, Fraction]) -> dict[Any, Fraction]:
        by_key: dict[Any, Fraction] = {}
        for outcome, chance in chances.items():
            key = self.key(outcome)
            by_key[key] = by_key[key] + chance if key in by_key else chance
        return by_key

    def mass(self, key: Any) -> Any:
        if key not in self._masses and not self._is_table:
            self._masses[key] = mass_at(self.law, key)
        return self._masses.get(key, 0)

    def gaps(self, chances: Mapping[Any, Fraction]) -> dict[Any, Any]:
        return {key: self._gap(key, chance) for key, chance in self.merged(chances).items()}

    def _gap(self, key: Any, chance: Fraction) -> Any:
        if isinstance(mass := self.mass(key), Real) and float(mass) == float(chance):
            with suppress(MontmortError):  # A tie is far quicker to see between fractions.
                mass = self._masses[key] = mass.fraction()
        return chance - mass

    def most_off(self, gaps: dict[Any, Any], bounds: Bounds) -> list[str]:
        """The outcomes that are most off. One is known to be too rare only by more than `left`."""
        if self._is_table:
            others: Any = self._masses
        else:
            first = max(self.law.median() - _SEARCHED_VALUES // 2, self.law.icdf("1e-9"))
            others = range(first, min(first + _SEARCHED_VALUES, self.law.iccdf("1e-9") + 1))
        found = self.merged(bounds.chances)
        sizes = {key: float(gap) for key, gap in gaps.items()}
        sizes |= {key: -float(self.mass(key)) for key in others if key not in gaps}
        off = [key for key, size in in_order(sizes).items() if size > 0 or size < -bounds.left]
        off.sort(key=lambda key: -abs(sizes[key]))
        lines = ["Most off:"]
        for key in off[:_SHOWN_OUTCOMES]:
            chance = found.get(key, Fraction(0))
            side = "" if not bounds.left else "at least " if sizes[key] > 0 else "at most "
            chance += bounds.left if sizes[key] < 0 else 0
            ours, theirs = _chances(chance, self.mass(key))
            lines.append(f"  {shown(key)} has probability {side}{ours}, not {theirs}")
        return lines


def _distance(least: Any, left: Fraction, runs: int) -> str:
    if not left:
        return f"Over every path, the distance in total variation is {_chances(least, 0)[0]}."
    return (
        f"After {counted(runs, 'path')}, those left have probability {float(left):.3g}, so the "
        f"distance in total variation is from {float(least):.3g} to {float(least + left):.3g}."
    )


def _chances(*pair: Any) -> list[str]:
    """Short fractions as they are, and other numbers to enough digits to tell the two apart."""
    a, b = map(Real, pair)
    digits = next((n for n in (3, 6, 12, 18) if a.digits(n) != b.digits(n)), 30)
    return [
        str(x)
        if isinstance(x, int | Fraction) and x.denominator < 10**5
        else Real(x).digits(digits)
        for x in pair
    ]
