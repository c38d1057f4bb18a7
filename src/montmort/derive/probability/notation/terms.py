"""The terms that this layer adds to the checker's language.

A *member* is one random variable; `expect(body)` is an expectation; a *slope* is the derivative
of a term that holds one. The prover never meets the last two. It sees a member only while it
compares two forms of one outcome, and then takes it for an unknown number.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache

from montmort.derive.language import terms as t
from montmort.derive.language.facts import ANY, POSITIVE, Fact, Signs
from montmort.derive.language.terms import ONE, ZERO, Term


class Name(str):
    """The label of a member. It has no quotes, so that no function's name can be taken for it."""

    def __repr__(self) -> str:
        return f"random {super().__repr__()}"


def member(name: str, *indices: Term) -> Term:
    return Term("function", *indices, label=Name(name))


def is_member(term: Term) -> bool:
    return isinstance(term.label, Name)


def expect(body: Term) -> Term:
    return Term("expect", body)


def has_sign(test: Term, signs: Signs) -> Term:
    """1 where the test has one of these signs, and otherwise 0."""
    return t.switch(test, *(int(sign in signs) for sign in (-1, 0, 1)))


def is_event(term: Term) -> bool:
    return term.op == "switch" and {*term.args[1:]} <= {ZERO, ONE}


def joined(test: Term) -> tuple[Term, ...]:
    """The events, if this is the sum that tests their union or the product that tests all."""
    return test.args if test.op in ("add", "mul") and all(map(is_event, test.args)) else ()


def unpacked(fact: Fact) -> list[Fact]:
    """What a fact about an indicator says of its test."""
    term, signs = fact
    if is_event(term):
        allowed = frozenset(s for s in ANY if term.args[2 + s].whole in signs)
        return unpacked(Fact(term.args[0], allowed))
    if term.op == "mul" and joined(term) and 0 not in signs:
        return [each for arg in term.args for each in unpacked(Fact(arg, signs & POSITIVE))]
    return [fact]


@lru_cache(maxsize=20_000)
def is_random(term: Term) -> bool:
    """Whether it varies from outcome to outcome."""
    return is_member(term) or (term.op != "expect" and any(map(is_random, term.args)))


def has_means(term: Term) -> bool:
    return "expect[" in term.text


def is_unknown(term: Term) -> bool:
    """Whether it holds a function with no formula, such as a mean that has no closed form."""
    return term.uses(*t.OPAQUE)


def is_closed(term: Term) -> bool:
    """Whether a part of a term uses no index that is bound around it."""
    return not any(x.label.startswith("@") for x in term.free)


def size(binder: Term) -> Term:
    return binder.args[3] - binder.args[2] + 1


def gaps(x: Term, low: Term | None, high: Term | None) -> list[Term]:
    """How far x is inside each end of a range. None is an infinite end."""
    return [side * (x - end) for side, end in ((1, low), (-1, high)) if end]


def centred(x: Term) -> Term:
    return x - expect(x)


def members(term: Term) -> list[Term]:
    return list(dict.fromkeys(filter(is_member, term.walk())))


def sources(term: Term) -> Iterator[Term]:
    """The outermost members, and random sums and products, of which the term is a function."""
    if is_member(term) or (term.op in t.BINDERS and is_random(term)):
        yield term
    elif is_random(term):
        for arg in term.args:
            yield from sources(arg)


def first_kink(term: Term) -> Term | None:
    """A switch or a size that is always evaluated, and whose test has no cases of its own."""
    needed = (
        () if term.op in t.BINDERS else term.args[: 1 if term.op in ("switch", "guarded") else None]
    )
    inner = next(filter(None, map(first_kink, needed)), None)
    return inner or (term if term.op in ("switch", "abs") else None)


def branches(kink: Term) -> dict[Term, Signs]:
    """Each value of a switch or a size, with the signs of its test at which it is taken."""
    test = kink.args[0]
    values = kink.args[1:] if kink.op == "switch" else (-test, test, test)
    return {x: frozenset(sign for sign in ANY if values[1 + sign] == x) for x in values}


def partial_parts(term: Term) -> Iterator[Term]:
    """The largest parts that could be undefined, leaving aside members and random sums."""
    is_natural_power = term.op == "pow" and (term.args[1].whole or 0) > 0
    if term.op in ("add", "mul", "abs", "exp") or is_natural_power:
        yield from (part for arg in term.args for part in partial_parts(arg))
    elif term.op == "switch" and not any(any(partial_parts(arg)) for arg in term.args[1:]):
        yield from partial_parts(term.args[0])
    elif term.args and term not in sources(term):
        yield term


def mapped(term: Term, change: Callable[[Term], Term], depth: int = 0) -> Term:
    """Change each part once, from the inside out. Bound indices are made free meanwhile."""
    if term.op in t.BINDERS:
        k = t.fresh(term.free, term.op != "integral", prefix=f"#mapped {depth} ")
        body, *ends = (mapped(x, change, depth + 1) for x in (t.body_at(term, k), *term.args[2:]))
        return change(t.bind(term.op, k, body, *ends, label=term.label))
    parts = [mapped(arg, change, depth) for arg in term.args]
    whole = t.rebuild(term, parts) if parts else term
    # -(-x) is rebuilt as x, which has been changed already.
    return change(whole) if whole.op == term.op else whole


def linear(term: Term, moves: Callable[[Term], bool] = is_random) -> dict[Term, Term]:
    """The term as a sum of parts that move, each with a coefficient that does not."""
    if not moves(term):
        return {ONE: term}
    pairs = [(term, ONE)]
    moving = list(filter(moves, term.args))
    if term.op == "add":
        pairs = [pair for arg in term.args for pair in linear(arg, moves).items()]
    elif term.op == "mul":
        scale = t.mul(*(arg for arg in term.args if arg not in moving))
        inner = linear(moving[0], moves) if len(moving) == 1 else {t.mul(*moving): ONE}
        pairs = [(part, scale * c) for part, c in inner.items()]
    elif term.op == "sum" and moving == [term.args[1]]:
        k = t.fresh(term.free, integer=True)
        pairs = [_summed(k, *pair, term) for pair in linear(t.body_at(term, k), moves).items()]
    found: dict[Term, Term] = {}
    for part, c in pairs:
        found[part] = found.get(part, ZERO) + c
    return found


def _summed(k: Term, part: Term, c: Term, whole: Term) -> tuple[Term, Term]:
    if k not in part.free:
        return part, t.bind("sum", k, c, *whole.args[2:]) if k in c.free else c * size(whole)
    factors = c.args if c.op == "mul" else (c,)
    inside = t.mul(part, *(each for each in factors if k in each.free))
    outside = t.mul(*(each for each in factors if k not in each.free))
    return t.bind("sum", k, inside, *whole.args[2:]), outside


def tidied(term: Term) -> Term:
    """With each outermost random sum split by linearity, so that equal sums look alike."""
    found = {each: linear(each) for each in sources(term) if each.op == "sum"}
    values = {each: t.add(*(c * part for part, c in found[each].items())) for each in found}
    return with_sources(term, values)


def with_sources(term: Term, values: dict[Term, Term]) -> Term:
    """As `t.replace`, but not inside a sum or a product."""
    if term in values or not is_random(term) or term.op in t.BINDERS:
        return values.get(term, term)
    return t.rebuild(term, [with_sources(arg, values) for arg in term.args])
