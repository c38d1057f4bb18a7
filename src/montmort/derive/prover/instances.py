"""The indices at which a sum, or a condition on every index, bears on a goal."""

from collections.abc import Iterable, Iterator

from montmort.derive.language import terms as t
from montmort.derive.language.context import Context
from montmort.derive.language.facts import within
from montmort.derive.language.terms import Term


def outside_binders(term: Term) -> Iterator[Term]:
    yield term
    for arg in term.args[2:] if term.op in t.BINDERS else term.args:
        yield from outside_binders(arg)


def indices(binder: Term, terms: Iterable[Term], region: Context) -> Iterator[Term]:
    """Integers in the binder's range, at which its body has something to do with these terms."""
    parts = [part for term in terms for part in outside_binders(term)]
    k, body, *ends = binder.args
    patterns = [part for part in body.walk() if part.op in t.OPAQUE and k in part.free]
    alike = [(p, part) for p in patterns for part in parts if part.args and part.label == p.label]
    guesses = [
        k - mine + theirs
        for pattern, part in alike
        for mine, theirs in zip(pattern.args, part.args, strict=False)
        if k in mine.free
    ]
    if alike or not patterns:  # Try also the indices of the sums that have been opened.
        guesses += [part for part in parts if part.op == "integer" and part.label.startswith("#")]
    for u in dict.fromkeys(region.normal(guess).term for guess in dict.fromkeys(guesses)):
        whole = k not in u.free and t.is_integer(u) and region.is_defined(u)
        if whole and all(region.holds(*fact) for fact in within(u, ends)):
            yield u
