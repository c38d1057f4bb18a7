"""Condorcet's jury.

Each voter is right with chance p, and the majority decides. A tie, among an even number of voters,
goes to a coin.
"""

from fractions import Fraction

import montmort as mm

JURY = 1001
SIZES = [1, 3, 11, 31, 101, 301, 1001, 3001, 10_001]


def verdicts(rng, **voters):
    return mm.simulate.votes(voters=JURY, **voters, trials=100_000, rng=rng) > JURY // 2


@mm.claim(
    "A large majority of independent poor judges is reliable",
    sources=["nomads.condorcet-majority"],
    expect="refuted",
)
def any_poor_judges():
    yield mm.compare(mm.majority(voters=JURY, p="0.49"), ">", "1/2", "1001 at 0.49 beat a coin")


@mm.claim(
    "A large majority is reliable if each judge is right more than half of the time",
    sources=["nomads.condorcet-majority"],
    qualifies=any_poor_judges,
)
def better_than_a_coin(rng):
    """A wrong majority needs the share of right votes to fall from p to a half.

    Hoeffding's bound makes that ever rarer. Below a half, the majority is as reliably wrong.
    """
    yield mm.all_of(
        (
            mm.compare(
                1 - mm.majority(voters=n, p=p),
                "<=",
                mm.hoeffding(n=n, epsilon=Fraction(p) - Fraction(1, 2)) / 2,
                f"{n:,} voters at {p}",
            )
            for p, n in (("0.6", JURY), ("0.51", JURY), ("0.51", 10**5 + 1), ("0.501", 10**9 + 1))
        ),
        "the chance of a wrong majority is at most exp(-2(p - 1/2)²n)",
    )
    right = mm.majority(voters=JURY, p="0.51")
    yield mm.compare(right, ">", "0.51", "1001 voters at 0.51 beat any one of them")
    counts = mm.enumeration.heads(n=4, p="0.7")
    for ties, share in (("lose", 0), ("coin", Fraction(1, 2)), ("win", 1)):
        won = (counts[4] + counts[3] + share * counts[2]) / Fraction(sum(counts.values()))
        what = f"counting four voters at 0.7 gives the majority with ties={ties!r}"
        yield mm.compare(won, "==", mm.majority(voters=4, p="0.7", ties=ties), what, "enumeration")
    yield mm.testing.has_mean(verdicts(rng, p="0.51"), right, (0, 1), what="a right majority")
    yield any_edge_grows()


@mm.claim("Correlation can break the result", sources=["nomads.condorcet-needs-independence"])
def copying_a_leader(rng):
    """Each voter copies a coin-tossing leader with chance 0.2, or else is right with chance 0.6.

    So each is right with chance 0.58. But when the leader is wrong only 48% are right, and a large
    majority follows the leader.
    """
    copying = {"p": "0.6", "copying": "0.2"}
    correlated, independent = (
        mm.majority(voters=JURY, **copying),
        mm.majority(voters=JURY, p="0.58"),
    )
    yield mm.compare(
        mm.majority(voters=1, **copying), "==", "0.58", "one voter has a skill of 0.58"
    )
    yield mm.compare(1 - independent, "<", "1e-6", "1001 independent such voters hardly ever err")
    yield mm.compare(correlated, "<", "0.58", "1001 who copy do worse than one alone")
    yield mm.rounds_to(mm.majority(voters=10**6 + 1, **copying), "0.500000", "a million's chance")
    yield mm.testing.has_mean(verdicts(rng, **copying), correlated, (0, 1), what="a right majority")
    yield with_and_without_a_leader(copying)


@mm.claim("Condorcet's theorem dates from 1785", sources=["nomads.condorcet-date"])
def condorcet_date():
    yield mm.remark("History, with nothing to compute.")


# Figures and tables


def any_edge_grows():
    return mm.Figure(
        title="A majority amplifies any edge, in either direction",
        x_label="voters",
        y_label="chance that the majority is right",
        log_x=True,
        series=[by_size(f"p = {p}", p=p) for p in ("0.6", "0.51", "0.49")],
    )


def with_and_without_a_leader(copying):
    return mm.Figure(
        title="Voters of the same skill, 0.58, with and without a leader",
        x_label="voters",
        y_label="chance that the majority is right",
        log_x=True,
        series=[by_size("independent", p="0.58"), by_size("a fifth copy the leader", **copying)],
    )


def by_size(label, **voters):
    return mm.Series(
        label=label, x=SIZES, y=[float(mm.majority(voters=n, **voters)) for n in SIZES]
    )
