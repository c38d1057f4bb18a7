"""Symmetry: independent copies may change places without changing any mean."""

from montmort.derive.language import terms as t
from montmort.derive.language.facts import NONNEGATIVE, Fact
from montmort.derive.language.terms import Term
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules.model import Model
from montmort.derive.probability.rules.outcomes import is_within
from montmort.derive.prover.region import Region


def places(model: Model, region: Region, body: Term, name: str) -> tuple[list[Term], Term, Term]:
    """The indices at which the body picks out copies, and a range that holds them.

    Each permutation of that range keeps the mean of the body, and changes none of its sums
    or products. The list is empty if that was not shown.
    """
    _, first, last = model.whole(name)
    own = [x for x in r.members(body) if x.label == name]
    others = {each for each in model.reaches(body) if each.name != name}
    refusal: tuple[list[Term], Term, Term] = [], first, last
    if model.declared[name].kind != "iid":
        return refusal
    if others and not model.are_independent([{model.whole(name)}, others], region):
        return refusal
    sums = {x for x in body.walk() if x.op in ("sum", "product") and _runs_over(x, name)}
    for binder in sums:
        k = region.fresh(body, integer=True)
        first, last = min(sums).args[2:]
        if binder.args[2:] != (first, last) or not _is_even(t.body_at(binder, k), k, name):
            return refusal
    indices = list(dict.fromkeys(x.args[0] for x in own))
    bound = {binder.args[0] for binder in sums}
    lone = [i for i in indices if i not in bound]
    if not all(map(r.is_closed, [first, last, *lone])):
        return refusal
    different = all(0 not in region.signs(a - b) for i, a in enumerate(lone) for b in lone[:i])
    inside = not sums or all(is_within(region, i, first, last) for i in lone)
    return (sorted(lone), first, last) if different and inside else refusal


def _runs_over(binder: Term, name: str) -> bool:
    k, body = binder.args[:2]
    return any(x.label == name and k in x.args[0].free for x in r.members(body))


def _is_even(term: Term, k: Term, name: str) -> bool:
    """Whether k occurs only as the first index of these copies."""
    is_copy = r.is_member(term) and term.label == name and term.args[0] == k
    return term != k and all(_is_even(arg, k, name) for arg in term.args[is_copy:])


def moved(body: Term, name: str, to: dict[Term, Term]) -> Term:
    def move(part: Term) -> Term:
        is_copy = r.is_member(part) and part.label == name and part.args[0] in to
        return r.member(name, to[part.args[0]], *part.args[1:]) if is_copy else part

    return r.mapped(body, move)


def to_first_places(model: Model, region: Region, body: Term) -> tuple[Fact, Term] | None:
    """The body with its copies moved to the start of their range, if they are not there yet.

    The fact says that the range has room for them. It is true, but the prover may not see that.
    """
    for name in sorted({x.label for x in r.members(body)}):
        indices, first, last = places(model, region, body, name)
        targets = [region.normal(first + i).term for i in range(len(indices))]
        if set(indices) != set(targets):
            room = Fact(last - targets[-1], NONNEGATIVE)
            return room, moved(body, name, dict(zip(indices, targets, strict=True)))
    return None
