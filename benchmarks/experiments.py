"""Time the exact law of a function against exhaust and icepool, and print a Markdown table.

python benchmarks/experiments.py [WORD...]

It needs the extra `bench`. Words choose the jobs whose names hold them. Each side starts from
nothing and ends with whole weights for every outcome, and the two laws must be equal. Times are
processor times, the least of several runs.
"""

import sys
import time
from collections import Counter
from fractions import Fraction

import exhaust
import icepool

import montmort as mm

SECONDS_A_SIDE = 1.0
MOST_RUNS = 40


def shuffle(n):
    def ours(rng):
        items = list(range(n))
        for i in range(n - 1, 0, -1):
            j = rng.integers(i + 1)
            items[i], items[j] = items[j], items[i]
        return tuple(items)

    def theirs(state):
        items = list(range(n))
        for i in range(n - 1, 0, -1):
            j = state.randint(0, i)
            items[i], items[j] = items[j], items[i]
        return tuple(items)

    return lambda: mm.law_of(ours), lambda: Counter(exhaust.space(theirs))


def occupancy(n):
    def ours(seen, rng):
        return seen + (rng.integers(n) >= seen)

    def theirs(seen, draw):
        return seen + (draw >= seen)

    return (
        lambda: mm.law_after(ours, start=0, steps=n),
        lambda: icepool.map(theirs, 0, icepool.Die(range(n)), repeat=n),
    )


def ruin(n):
    def ours(money, rng):
        return money + (1 if rng.random() < 0.4 else -1)

    def theirs(money, bet):
        return money if money in (0, n) else money + bet

    return (
        lambda: mm.law_until(ours, start=n // 2, stop=lambda money: money in (0, n)),
        lambda: icepool.map(theirs, n // 2, icepool.Die({1: 2, -1: 3}), repeat="inf"),
    )


def dice(n):
    return (
        lambda: (mm.DiscreteUniform(n=6) + 1).sum_of(n),
        lambda: n @ icepool.Die(range(1, 7)),
    )


JOBS = [
    ("every path of a shuffle of {}", "exhaust", 1.5, shuffle, (6, 7)),
    ("occupancy, {} items and steps", "icepool", 50, occupancy, (100, 200, 300)),
    ("gambler's ruin, {} states", "icepool", 5, ruin, (50, 100, 200)),
    ("a sum of {} dice", "icepool", 50, dice, (100, 300, 500)),
]


def timed(*sides):
    """The least time and the result of each side. They take turns, so as to meet the same load."""
    times, results = [[] for _ in sides], [None] * len(sides)
    for _ in range(MOST_RUNS):
        for i, side in enumerate(sides):
            if sum(times[i]) < SECONDS_A_SIDE:
                start = time.process_time()
                results[i] = side()
                times[i].append(time.process_time() - start)
    return zip(map(min, times), results, strict=True)


def main(words):
    print("| Job | Peer | montmort | Peer's time | Ratio | Target |\n|---|---|--:|--:|--:|--:|")
    for name, peer, target, job, sizes in JOBS:
        for n in sizes if not words or any(word in name for word in words) else ():
            (ours, law), (theirs, weights) = timed(*job(n))
            total = sum(ways for _, ways in weights.items())
            assert law.table() == {k: Fraction(ways, total) for k, ways in weights.items() if ways}
            cells = (
                f"{ours * 1e3:.1f} ms | {theirs * 1e3:,.1f} ms | {theirs / ours:.1f}x | {target}x"
            )
            print(f"| {name.format(n)} | {peer} | {cells} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
