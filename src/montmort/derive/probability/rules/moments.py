"""An expectation that has no closed form, as an unknown function of the numbers in it.

E exp(tX) is one function at t, whatever t is. Its label hides the outcome from the prover, which
would otherwise split into cases on X. Its last arguments are the parameters of the variables.
"""

from collections import Counter
from collections.abc import Iterator

from montmort.derive.language.terms import Term, mul, rebuild
from montmort.derive.probability.notation import terms as r
from montmort.derive.probability.rules.model import Model

_BLANK = Term("blank")


class Moment(str):
    """The label: a body, with a blank for each largest part that is not random."""

    form: Term

    def __repr__(self) -> str:
        return f"mean of {self}"


def is_moment(term: Term) -> bool:
    return isinstance(term.label, Moment)


def moment(model: Model, body: Term, turned: bool = False) -> Term:
    """If `turned`, factors of one form are taken in the other order."""
    form, parts = _blanked(body, turned)
    label = Moment(form.text)
    label.form = form
    return Term(_kind(body), *parts, *model.parameters_of(body), label=label)


def _kind(body: Term) -> str:
    factors = Counter(body.args if body.op == "mul" else (body,))
    if all(factor.op == "exp" for factor in factors):
        return "positive"
    odd = (factor for factor, times in factors.items() if times % 2)
    are_sizes = all(x.op in ("exp", "abs") or r.is_event(x) for x in odd)
    return "nonnegative" if are_sizes else "function"


def _blanked(term: Term, turned: bool = False) -> tuple[Term, list[Term]]:
    def is_fixed(part: Term) -> bool:
        return r.is_closed(part) and not r.is_random(part)

    if is_fixed(term):
        return _BLANK, [term]
    args = term.args
    if term.op in ("add", "mul") and (fixed := list(filter(is_fixed, args))):
        args = (rebuild(term, fixed), *(arg for arg in args if arg not in fixed))
    parts = [_blanked(arg) for arg in args]
    if term.op in ("add", "mul"):
        parts = sorted(sorted(parts, reverse=turned), key=lambda part: part[0])
    form = Term(term.op, *(form for form, _ in parts), label=term.label)
    return form, [each for _, inner in parts for each in inner]


def averaged(term: Term) -> Term | None:
    """What it is the mean of, if it is an expectation or an unknown moment."""
    return term.args[0] if term.op == "expect" else body_of(term) if is_moment(term) else None


def body_of(moment: Term) -> Term:
    def filled(form: Term, parts: Iterator[Term]) -> Term:
        if form == _BLANK:
            return next(parts)
        return rebuild(form, [filled(arg, parts) for arg in form.args]) if form.args else form

    return mul(filled(moment.label.form, iter(moment.args)))
