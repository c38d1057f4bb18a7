"""The lazy number and its certified evaluation.

A `Real` is an expression graph. Each question (digits, a float, a sign) is answered by evaluating
the graph in Arb's ball arithmetic, with more bits until the answer is certain; zeros and ties fall
back on cancellation and exact rationals.
"""

from montmort.real.computed import marked, require_steady, rests_on, unmarked
from montmort.real.decide import MAX_DIGITS
from montmort.real.exact import MAX_EXACT_BITS, require_exact_size, to_ball, to_fmpq, to_fraction
from montmort.real.functions import (
    ceil,
    certified,
    constant,
    erf,
    erfc,
    exp,
    expm1,
    floor,
    gamma,
    is_symbolic,
    lift,
    log,
    log1p,
    loggamma,
    or_symbol,
    pi,
    plain,
    sqrt,
)
from montmort.real.number import Real
from montmort.real.precision import extra_precision, working_precision

__all__ = [
    "MAX_DIGITS",
    "MAX_EXACT_BITS",
    "Real",
    "ceil",
    "certified",
    "constant",
    "erf",
    "erfc",
    "exp",
    "expm1",
    "extra_precision",
    "floor",
    "gamma",
    "is_symbolic",
    "lift",
    "log",
    "log1p",
    "loggamma",
    "marked",
    "or_symbol",
    "pi",
    "plain",
    "require_exact_size",
    "require_steady",
    "rests_on",
    "sqrt",
    "to_ball",
    "to_fmpq",
    "to_fraction",
    "unmarked",
    "working_precision",
]
