"""`every` and `some` bind their index, as a Sum does."""

import pytest
import sympy as sp

import montmort as mm
from montmort.derive import every, some
from montmort.derive.language.statements import latex

i, j, n = sp.symbols("i j n", integer=True)
a = sp.IndexedBase("a", real=True)


def test_the_index_is_bound():
    condition = every(a[i] > j, (i, 1, n))
    assert condition.free_symbols == {a.label, j, n}
    assert condition.subs(i, 3) == condition
    assert condition.at(2) == (a[2] > j)


def test_a_value_is_not_captured_by_the_index():
    assert some(a[i] > j, (i, 1, j)).subs(j, i).at(2) == (a[2] > i)


def test_they_combine_and_print_as_conditions():
    condition = every(a[i] > 0, (i, 1, n))
    assert set((~condition & (n > 1)).args) == {~condition, n > 1}
    assert latex(condition) == r"{a}_{i} > 0 \text{ for all } i = 1, \dots, n"


@pytest.mark.parametrize("given", [(a[i], (i, 1, n)), (a[i] > 0, i), (a[i] > 0, (1, 1, n))])
def test_bad_input_is_refused(given):
    with pytest.raises(mm.InvalidArgument):
        every(*given)
