"""How each operation is carried out: as a closed form, as an exact table, or as a lazy law."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import Any

from montmort.definitions import checked_function
from montmort.errors import InvalidArgument, LimitExceeded, MontmortError
from montmort.laws import categorical
from montmort.laws.algebra import tables
from montmort.laws.algebra.affine import Affine
from montmort.laws.algebra.copies import Copies
from montmort.laws.algebra.expectations import chance_of, expectation
from montmort.laws.algebra.extremes import Extreme
from montmort.laws.algebra.images import Image, trimmed
from montmort.laws.algebra.pieces import K, Piece, pieces_of
from montmort.laws.algebra.scaled import Scaled
from montmort.laws.algebra.sums import Sum
from montmort.laws.base.discrete import DiscreteLaw
from montmort.laws.base.finite import Finite
from montmort.laws.base.law import Law
from montmort.laws.base.values import exactly, given_as
from montmort.laws.binomial import Binomial
from montmort.laws.categorical import Categorical, law_from
from montmort.laws.geometric import Geometric
from montmort.laws.negative_binomial import NegativeBinomial
from montmort.laws.poisson import Poisson
from montmort.outcomes import as_outcome, whole_weights
from montmort.parameters import Number, count, datum
from montmort.real import Real

Function = Callable[[Any], Any]

# The families in which one parameter adds up, when the others are equal.
_ADDITIVE: dict[type, str] = {Binomial: "n", Poisson: "rate", NegativeBinomial: "successes"}
_LISTED = 1024
# An unbounded support ends in a float infinity, and Python cannot add a far larger int to that.
_MAX_TERM = 10**200


def add(law: Any, other: Any) -> Any:
    if not isinstance(other, Law):
        return affine(_discrete(law), 1, datum("a term", other))
    a, b = _discrete(law), _discrete(other)
    if closed := _closed_sum(a, b):
        return closed
    for one, another in ((a, b), (b, a)):
        if (ends := one.support())[0] == ends[1]:
            return affine(another, 1, ends[0])
    if tables.is_short(a) and tables.is_short(b):
        first, second = tables.weights_of(a), tables.weights_of(b)
        if first and second and (total := tables.add(first, second)):
            return Finite.from_weights(total)
    (a, a_scale, a_shift), (b, b_scale, b_shift) = _reduced(a), _reduced(b)
    # With a common spacing taken out, the sum is on the integers, and has holes only near its ends.
    common = tables.spacing([0, abs(a_scale)], [0, abs(b_scale)])
    parts = _parts(a, a_scale // common)
    for part in _parts(b, b_scale // common):
        for i, old in enumerate(parts):
            if merged := _merged(old, part):
                parts[i] = merged
                break
        else:
            parts.append(part)
    return affine(Sum(tuple(parts)) if parts[1:] else parts[0], common, a_shift + b_shift)


def subtract(law: Any, other: Any) -> Any:
    return add(law, -_discrete(other) if isinstance(other, Law) else -datum("a term", other))


def multiply(law: Any, factor: Any) -> Any:
    if isinstance(factor, Law):
        raise InvalidArgument("a law can be multiplied by a number, but not by another law")
    return affine(_discrete(law), datum("a factor", factor), 0)


def divide(law: Any, divisor: Any) -> Any:
    if isinstance(divisor, Law) or not (exact := datum("a divisor", divisor)):
        raise InvalidArgument("a law can be divided only by a number other than 0")
    return affine(_discrete(law), 1 / exact, 0)


def affine(law: Any, scale: Any, shift: Any) -> Any:
    if isinstance(law, Affine | Scaled):
        return affine(law.law, scale * law.scale, scale * law.shift + shift)
    if (scale, shift) == (1, 0):
        return law
    if not scale:
        return Finite.from_weights({shift: 1})
    if is_whole := scale.denominator == shift.denominator == 1:
        scale, shift = int(scale), int(shift)
    if weights := tables.weights_of(law, tables.SHORT if is_whole else _LISTED):
        return Finite.from_weights({scale * value + shift: ways for value, ways in weights.items()})
    if is_whole:
        if max(abs(scale), abs(shift)) > _MAX_TERM:
            raise LimitExceeded(f"a factor or a term is past the limit of {_MAX_TERM:.0e}")
        return Affine(law, scale, shift)
    return Scaled(law if scale > 0 else Affine(law, -1, 0), abs(Fraction(scale)), Fraction(shift))


def sum_of(operand: Any, n: Number) -> Any:
    law, n = _discrete(operand), count("n", n)
    if n < 2:
        return law if n else Finite.from_weights({0: 1})
    if closed := _closed_sum(law, law, n):
        return closed
    if isinstance(law, Sum):
        return reduce(add, [sum_of(part, n) for part in law.parts])
    if isinstance(law, Copies):
        return Copies(law.law, count("n", law.n * n))
    if (ends := law.support())[0] == ends[1]:
        return Finite.from_weights({n * ends[0]: 1})
    if (weights := tables.weights_of(law)) and (total := tables.sum_of(weights, n)):
        return Finite.from_weights(total)
    base, scale, shift = _reduced(law)
    return affine(Copies(law, n) if base is law else sum_of(base, n), scale, n * shift)


def extreme(operand: Any, n: Number, greatest: bool) -> Any:
    law, n = _discrete(operand), count("n", n, 1)
    if n == 1 or len(set(law.support())) == 1:
        return law
    if (weights := tables.weights_of(law)) and (table := tables.extreme(weights, n, greatest)):
        return Finite.from_weights(table)
    base, scale, shift = _reduced(law)
    if base is not law:
        return affine(extreme(base, n, greatest == (scale > 0)), scale, shift)
    return Extreme(law, n, greatest)


def image(law: Any, f: Function) -> Any:
    checked_function("f", f, "a value")
    if weights := tables.weights_of(law, _LISTED):
        return law_from(categorical.mapped(weights, f))
    if isinstance(law, Affine | Scaled):
        return image(law.law, _after(law, f))
    pieces = _possible(law, pieces_of(law, exactly(f)))
    units, varies = list(map(_denominator, pieces)), any(piece.varies for piece in pieces)
    if all(units) and ((unit := math.lcm(*units)) == 1 or varies):
        whole = [
            x._replace(value=x.value * unit if x.varies else int(datum("f", x.value) * unit))
            for x in pieces
        ]
        return affine(Image(law, tuple(whole), is_conditional=False), Fraction(1, unit), 0)
    if varies:
        raise LimitExceeded("on a wide support, f must give only fractions, or only a few values")
    chances: dict[Any, Real] = {}
    for piece in pieces:
        label = as_outcome(piece.value)
        chances[label] = chances.get(label, 0) + chance_of(law, piece)
    try:
        exact = {label: chance.fraction() for label, chance in chances.items()}
    except MontmortError as error:
        raise InvalidArgument(
            "f gives values that are not whole numbers, and a table of those needs fractions that "
            f"{law!r} cannot give; have f give whole numbers, or use expect"
        ) from error
    return law_from(whole_weights(exact))


def given(law: Any, f: Function) -> Any:
    checked_function("f", f, "a value")
    if weights := tables.weights_of(law, _LISTED):
        return Finite.from_weights(categorical.kept(weights, f))
    if isinstance(law, Affine | Scaled):
        return affine(given(law.law, _after(law, f)), law.scale, law.shift)
    pieces = pieces_of(law, lambda k: bool(f(k)))
    if not (kept := _possible(law, (piece._replace(value=K) for piece in pieces if piece.value))):
        raise categorical.never_true()
    return law if all(piece.value for piece in pieces) else Image(law, kept, is_conditional=True)


def expect(law: Any, f: Function) -> Real:
    checked_function("f", f, "a value")
    if isinstance(law, Finite):
        return categorical.averaged(law.weights, f)
    if isinstance(law, Affine | Scaled):
        return expect(law.law, _after(law, f))
    pieces = pieces_of(law, exactly(f))
    exact = [x if x.varies else x._replace(value=categorical.real_value(x.value)) for x in pieces]
    return expectation(law, exact, has_moments=True)


def _discrete(law: Any) -> Any:
    if isinstance(law, Categorical):
        return law.as_numbers()
    if not isinstance(law, DiscreteLaw | Scaled):
        raise InvalidArgument(f"only discrete laws can be combined, and {law!r} is not one")
    return law.taken_exactly()


def _closed_sum(a: DiscreteLaw, b: DiscreteLaw, copies: int = 2) -> DiscreteLaw | None:
    """`a` plus `copies - 1` copies of `b`, if that stays in their family."""
    a, b = (NegativeBinomial(1, x.p) if type(x) is Geometric else x for x in (a, b))
    if type(a) is not type(b) or (name := _ADDITIVE.get(type(a))) is None:
        return None
    mine, theirs = dict(a._parameters), dict(b._parameters)
    sizes = mine.pop(name), theirs.pop(name)
    if mine != theirs:
        return None
    return type(a)(**mine, **{name: sizes[0] + (copies - 1) * sizes[1]})


def _merged(a: DiscreteLaw, b: DiscreteLaw) -> DiscreteLaw | None:
    """Two parts of a sum as one, if a closed form or a table holds it."""
    if isinstance(a, Finite) and isinstance(b, Finite):
        total = tables.add(a.weights, b.weights)
        return Finite.from_weights(total) if total else None
    if isinstance(a, Affine) and isinstance(b, Affine) and a.scale == b.scale:
        closed = _closed_sum(a.law, b.law)
        return closed and affine(closed, a.scale, a.shift + b.shift)
    return _closed_sum(a, b)


def _reduced(law: Any) -> tuple[DiscreteLaw, Any, Any]:
    """A law on the integers, with the scale and the shift that make this one of it."""
    if isinstance(law, Affine | Scaled):
        return law.law, law.scale, law.shift
    if isinstance(law, Finite):
        step, least = tables.spacing(law.weights), law.support()[0]
        if step != 1 or not law._is_whole:
            return affine(law, 1 / Fraction(step), -least / Fraction(step)), step, least
    return law, 1, 0


def _parts(law: DiscreteLaw, scale: int) -> list[DiscreteLaw]:
    return [affine(part, scale, 0) for part in (law.parts if isinstance(law, Sum) else [law])]


def _after(law: Affine | Scaled, f: Function) -> Function:
    return lambda k: f(given_as(k * law.scale + law.shift))


def _possible(law: DiscreteLaw, pieces: Iterable[Piece]) -> tuple[Piece, ...]:
    return tuple(kept for piece in pieces if (kept := trimmed(law, piece)))


def _denominator(piece: Piece) -> int:
    """What makes its values whole, or 0 if they are no fractions.

    A polynomial of degree d that is whole at d + 1 values of a run is whole on all of it.
    """
    if piece.varies:
        ks = map(piece.point, range(min(piece.value.degree() + 1, piece.count)))
        return math.lcm(*(piece.at(k).denominator for k in ks))
    try:
        return 0 if isinstance(piece.value, str) else datum("f", piece.value).denominator
    except MontmortError:
        return 0
