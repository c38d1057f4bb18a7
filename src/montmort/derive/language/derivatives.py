"""Derivatives and continuity."""

from collections.abc import Callable

from montmort.derive.language import terms as t
from montmort.derive.language.functions import FUNCTIONS
from montmort.derive.language.terms import ONE, UNDEFINED, ZERO, Term, TooHard


def _slope(f: Term) -> Callable[[Term], Term] | None:
    return FUNCTIONS[f.op].slope if f.op in FUNCTIONS else None


def differentiate(f: Term, x: Term) -> Term:
    """The derivative, written so that it is undefined wherever the chain rule does not apply.

    So where both `f` and the result are defined, `f` is defined nearby and differentiable.
    """
    if x not in f.free:
        return ZERO
    if f == x:
        return ONE
    args = f.args
    if f.op == "add":
        return t.add(*(differentiate(arg, x) for arg in args))
    if f.op == "mul":
        moving = (i for i, arg in enumerate(args) if x in arg.free)
        return t.add(*(t.mul(*args[:i], differentiate(args[i], x), *args[i + 1 :]) for i in moving))
    if f.op == "pow":
        base, exponent = args
        if x in exponent.free:
            return f * differentiate(exponent * t.log(base), x)
        if exponent == ZERO:
            return 0 * differentiate(base, x)
        lowered = base ** (exponent - 1) if t.is_integer(exponent) else f / base
        return exponent * lowered * differentiate(base, x)
    if slope := _slope(f):
        return slope(args[0]) * differentiate(args[0], x)
    if f.op == "product":
        return differentiate(t.exp_of_sum(f), x)
    if f.op == "guarded":
        return differentiate(args[0], x) + 0 * args[0]
    if f.op == "switch":
        test, negative, _, positive = args
        slopes = differentiate(negative, x), UNDEFINED, differentiate(positive, x)
        if x not in test.free:
            return t.switch(test, slopes[0], differentiate(args[2], x), slopes[2])
        return t.switch(test, *slopes) + 0 * differentiate(test, x)
    if f.op == "sum" and not any(x in end.free for end in args[2:]):
        index = t.fresh(f.free, integer=True)
        return t.bind("sum", index, differentiate(t.body_at(f, index), x), *args[2:])
    if f.op == "integral" and _moves_only_its_ends(f, x):
        # The last term makes sure that the integrand is defined around each end that moves.
        ends = [(side, end) for side, end in zip((-1, 1), args[2:], strict=False) if x in end.free]
        y = t.fresh(f.free)
        bend = differentiate(t.body_at(f, y), y)
        rates = (side * t.body_at(f, end) * differentiate(end, x) for side, end in ends)
        return t.add(*rates, *(0 * t.substitute(bend, {y: end}) for _, end in ends))
    raise TooHard(f"no rule gives the derivative of this {f.op}")


def _moves_only_its_ends(integral: Term, x: Term) -> bool:
    index, body = integral.args[:2]
    return x not in body.free and is_continuous(body, index)


def is_continuous(f: Term, x: Term) -> bool:
    """Whether `f` is continuous in `x` on the set where it is defined."""
    if x not in f.free or f == x:
        return True
    if f.op == "pow" and x in f.args[1].free:  # 0**x jumps at 0.
        return False
    if f.op == "integral":
        return x not in f.args[1].free and all(is_continuous(end, x) for end in f.args[2:])
    smooth = _slope(f) is not None or f.op in ("add", "mul", "pow", "guarded")
    return smooth and all(is_continuous(arg, x) for arg in f.args)
