"""A test's false-alarm rate, as a budget that its parts draw on."""

from montmort.parameters import Number, double, out_of_range

ALPHA = 1e-9
_LEAST = 1e-100
_MARGIN = 2.0**-40  # held back from each share, so that rounding never adds up to an excess


class Budget:
    """A chance of a false alarm, to be shared out. By the union bound the shares may be added.

    Statistics take a budget and not a number, so none can be used twice or left uncounted. The
    size of a share must never depend on the evidence that it is then used to judge.
    """

    def __init__(self, alpha: float) -> None:
        self.alpha, self._left = alpha, 1.0

    def part(self, share: float) -> "Budget":
        """A share of the whole, for a part that shares it out in turn."""
        return Budget(self.spend(share))

    def spend(self, share: float = 1.0, *, ways: float = 1) -> float:
        """The level of each of `ways` checks that together use this share of the whole."""
        self._left -= (share := share * (1 - _MARGIN))
        if self._left < 0:
            raise RuntimeError(f"the parts of this test spend {1 - self._left:.3g} times its alpha")
        return self.alpha * share / ways


def chance(name: str, value: Number) -> float:
    allowed = f"a number from {_LEAST} up to, but not including, 1"
    if not _LEAST <= (rate := double(name, value, allowed)) < 1:
        raise out_of_range(name, value, allowed)
    return rate
