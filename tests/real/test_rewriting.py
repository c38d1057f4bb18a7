"""Every rewriting keeps the value, and the value is mpmath's."""

import operator
from fractions import Fraction

import mpmath
from hypothesis import given, settings
from hypothesis import strategies as st

from montmort import Real, real
from montmort.real import simplify
from montmort.real.expression import enclose

NUMBERS = [Fraction(x) for x in ("2", "3", "4", "6", "8", "12", "1/2", "2/3", "9/4", "1000")]
# Each keeps its arguments above 0, and is given as ours and as mpmath's.
UNARY = [
    (lambda x: real.log(1 + x), lambda x: mpmath.log(1 + x)),
    (lambda x: abs(real.log(x)) + 1, lambda x: abs(mpmath.log(x)) + 1),
    (lambda x: real.exp(1 / (1 + x)), lambda x: mpmath.exp(1 / (1 + x))),
    (lambda x: real.log(real.exp(x)), lambda x: x),
    (lambda x: real.erfc(1 / (1 + x)), lambda x: mpmath.erfc(1 / (1 + x))),
    (lambda x: real.gamma(1 + 4 / (1 + x)), lambda x: mpmath.gamma(1 + 4 / (1 + x))),
    (real.sqrt, mpmath.sqrt),
    (lambda x: x**2, lambda x: x**2),
]
BINARY = [operator.add, operator.mul, operator.truediv, lambda x, y: (x + y) / (2 * y + 2 * x) + y]

trees = st.recursive(
    st.sampled_from(NUMBERS),
    lambda parts: (
        st.tuples(st.sampled_from(UNARY), parts) | st.tuples(st.sampled_from(BINARY), parts, parts)
    ),
    max_leaves=6,
)


def build(tree, theirs):
    if isinstance(tree, Fraction):
        return mpmath.mpf(tree.numerator) / tree.denominator if theirs else Real(tree)
    head, *parts = tree
    return (head[theirs] if len(parts) == 1 else head)(*(build(part, theirs) for part in parts))


@settings(max_examples=200)
@given(trees, trees)
def test_the_simplest_form_has_the_same_value(first, second):
    value = build(first, False) - build(second, False)
    with mpmath.workdps(90):
        sides = build(first, True), build(second, True)
        expected, scale = Real(sides[0] - sides[1]), Real(sum(sides))
    with real.working_precision(250):
        for node in (value._node, simplify.exact_form(value._node)[0]):
            assert abs(enclose(node).ball() - expected.ball()) < 1e-55 * scale.ball()
