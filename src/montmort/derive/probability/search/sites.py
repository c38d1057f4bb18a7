"""Where the means and the events of a term are."""

from collections.abc import Iterator

from montmort.derive.language import terms as t
from montmort.derive.language.terms import Term
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules.moments import averaged

# An index, and its two ends.
Ranges = tuple[tuple[Term, Term, Term], ...]
# The body of a mean, with the ranges of the sums around it.
Site = tuple[Term, Ranges]


def _inside(total: Term, ranges: Ranges) -> Site:
    k = t.variable(f"#site {len(ranges)}", integer=True)
    return t.body_at(total, k), (*ranges, (k, total.args[2], total.args[3]))


def sites(term: Term, ranges: Ranges = ()) -> Iterator[Site]:
    if body := averaged(term):
        yield body, tuple(each for each in ranges if each[0] in body.free)
    if term.op == "sum":
        yield from sites(*_inside(term, ranges))
    elif term.op not in t.BINDERS:
        for arg in term.args:
            yield from sites(arg, ranges)


def bodies(*terms: Term) -> list[Term]:
    """Those of the means that depend on no index."""
    found = (body for term in terms for body, ranges in sites(term) if not ranges)
    return list(dict.fromkeys(found))


def counted(body: Term, ranges: Ranges) -> Iterator[Site]:
    """The events that are counted in a test, as `some` and `every` do."""
    for total in (x for x in r.sources(body) if x.op == "sum" and r.is_event(body)):
        site = _inside(total, ranges)
        if r.is_event(site[0]):
            yield site
            yield from counted(*site)


def outside_sums(term: Term) -> Iterator[Term]:
    if r.is_random(term):
        yield term
        for arg in () if term.op in t.BINDERS else term.args:
            yield from outside_sums(arg)


def events(term: Term) -> list[Term]:
    """Those in the term that are not made of others."""
    found = filter(r.is_event, outside_sums(term))
    return [x for x in dict.fromkeys(found) if not any(map(r.is_event, outside_sums(x.args[0])))]
