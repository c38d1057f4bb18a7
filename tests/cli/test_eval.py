import subprocess
import sys

import pytest

import montmort as mm
from montmort.calculator.expression import evaluate, parse_law


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["FixedPoints(n=52).pmf(0)"], "0.36787944117144232159552377016146086744581113103177"),
        (["mm.OutOfBag(rows=1000).pmf(368)", "--digits", "4"], "0.04043"),
        (["majority(voters=4, p=0.7, ties='lose')"], "0.6517"),
        (["1/4", "--digits", "4"], "0.2500"),
        (["-1/4"], "-0.25"),
        (["(DiscreteUniform(6) + 1).sum_of(3).pmf(10)", "--exact"], "1/8"),
        (["(1 - 2 * Binomial(1, 1/3) / 4).table()", "--exact"], "(1/2, 1/3)\n(1, 2/3)"),
        (["(-Poisson(2) + Poisson(3)).map(abs).pmf(1)", "--digits", "6"], "0.305039"),
        (["Poisson(3).expect(lambda k: max(k - 5, 0))", "--digits", "6"], "0.134621"),
        (["Poisson(3).given(lambda k: k > 2 and k < 9/2).pmf(3)", "--exact"], "4/7"),
        (["Poisson(3).expect(lambda k: (k - 3)**2 if k % 1 == 0 else 0)"], "3"),
        (["Binomial(2, 1/2).expect(lambda k: log(k + 1))", "--digits", "4"], "0.6212"),
        (["Categorical({'a': 1, 'b': 0.5}).pmf(['a', 'c'])", "--exact"], "2/3\n0"),
        (["Categorical({(0, 1): 1, (1, 0): 3}).pmf((1, 0))"], "0.75"),
        (["Categorical({'a': 1, 'b': 3}).given(lambda x: x != 'a').pmf('b')"], "1"),
        (["Categorical([1, 3]).max_of(2).mean()", "--exact"], "15/16"),
        (["Binomial(2, 1/3).pmf(range(3))", "--exact"], "4/9\n4/9\n1/9"),
        (["0.1 + 0.2 == 0.3"], "True"),
        (["0.100000000000000000001 - 0.1"], "1e-21"),
        (["0.36 < FixedPoints(52).pmf(0) < 1/e"], "False"),
        (["(1 - 1/10**18)**10**18", "--digits", "20"], "0.36787944117144232141"),
        (["9**9**9", "--digits", "3"], "4.28e+369693099"),
        (["subfactorial(5)/factorial(5)", "--exact"], "11/30"),
        (["subfactorial(100)", "--digits", "3"], "3.43e+157"),
        (["Poisson(rate=1000).iccdf(1)", "--digits", "3"], "0"),
        (["Poisson(1).support()"], "(0, inf)"),
        (["clopper_pearson(4, 20, 0.95)", "--digits", "3"], "(0.0573, 0.437)"),
        (["clopper_pearson(4, 20, 0.95)[-1] == clopper_pearson(4, 20, 0.95).upper"], "True"),
        (["Finite({-1: 0.1, 2: 9/10}).mean()"], "1.7"),
        (["trees_for_oob(rows=1000, confidence=0.99, weights=[9]*100 + [1]*900)"], "1380"),
        (["2*[1] + range(5, 10**18, 10**18 - 6)"], f"1\n1\n5\n{10**18 - 1}"),
        (["log10(Binomial(1000, 0.1).pmf(1000))", "--digits", "5"], "-1000.0"),
        (["-inf == Poisson(1).logpmf(-1) < 0"], "True"),
        (["  [0.5,\n 'é', 0.25]\n"], "0.5\né\n0.25"),
    ],
)
def test_prints(montmort, arguments, printed):
    result = montmort("eval", *arguments)
    assert (result.exit_code, result.output) == (0, printed + "\n")


def test_a_law_shows_its_facts(montmort):
    lines = montmort("eval", "Binomial(n=4, p=1/2)").output.splitlines()
    assert lines[0] == "Binomial(n=4, p=0.5)"
    assert [line.split(maxsplit=1) for line in lines[1:3]] == [["support", "0 to 4"], ["mean", "2"]]


def test_a_law_shows_what_it_can_when_one_fact_is_past_a_limit(montmort):
    result = montmort("eval", "DrawnExactly(times=2, items=10**18)")
    assert result.exit_code == 0
    assert "limit" in result.output


def test_a_table_may_hold_fractions(montmort):
    assert montmort("eval", "Finite({0.5: 1/2, 1/3: 1/2}).mean()", "--exact").output == "5/12\n"


def test_a_continuous_law_gives_fewer_digits_by_default(montmort):
    assert montmort("eval", "NomadDistance(100, 10).mean()").output == "0.570390553709641\n"


def test_prints_past_pythons_limit_on_digits(montmort):
    assert len(montmort("eval", "subfactorial(3000)").output) == 9132
    assert montmort("eval", "(1/10)**5000", "--exact").output == f"1/1{'0' * 5000}\n"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Binomal(10, 0.5)", "did you mean Binomial?"),
        ("poisson(1)", "did you mean Poisson?"),
        ("binom.sf(3, 10, 0.5)", "called Binomial"),
        ("Poisson(1).sf(3)", "called ccdf"),
        ("Poisson(1).ppf(0.5)", "called icdf"),
        ("Poisson(1).cfd(3)", "did you mean cdf?"),
        ("Poisson(mu=1)", "called rate"),
        ("hoeffding(n=1, epsilom=2)", "did you mean epsilon?"),
        ("Binomial(n=10)", "missing a required argument: 'p'"),
        ("Poisson(1).mean", "must be called"),
        ("Binomial(n=10, p=1.5)", "from 0 to 1, not 1.5"),
        ("Binomial(n=-1, p=0.5)", "not -1"),
        ("Binomial(n=10**10**10, p=0.5)", "limit"),
        ("Finite({0: 0.5, 0.0: 0.5})", "repeats"),
        ("Poisson(rate=1, rate=2)", "repeats"),
        ("Poisson(1).support()[2]", "from -2 to 1"),
        ("2^3", "**"),
        ("1/0", "divides by zero"),
        ("1/(exp(1) - e)", "divides by zero"),
        ("inf - inf", "infinity"),
        ("(1 + 1/10**30)**inf", "infinity"),
        ("1 +", "cannot read"),
        ("[1]*10**6 + [1]", "limit"),
        ("range(10**18)", "limit"),
        pytest.param("1" * 5000, "too long", id="long"),
        pytest.param("-" * 5000 + "1", "too deeply", id="deep"),
    ],
)
def test_refuses_in_one_line_with_advice(montmort, text, advice):
    result = montmort("eval", "--", text)
    assert result.exit_code == 2
    assert advice in result.output
    assert result.output.count("\n") == 1


@pytest.mark.parametrize(
    "text",
    [
        "open('made', 'w')",
        "__import__('os')",
        "Poisson(1).__class__",
        "'a'.upper()",
        "[k for k in [1]]",
        "(lambda: 1)()",
        "f'{1}'",
        "(k := 1)",
        "hoeffding(*[1, 2])",
        "hoeffding(**{1: 2})",
        "claim('a')",
        "DiscreteLaw()",
    ],
)
def test_nothing_outside_the_language_is_run(text):
    with pytest.raises(mm.InvalidArgument):
        evaluate(text)


def test_exact_is_refused_for_an_irrational_or_with_digits(montmort):
    assert montmort("eval", "e", "--exact").exit_code == 2
    assert montmort("eval", "1", "--exact", "--digits", "3").exit_code == 2


def test_parse_law():
    assert parse_law("Binomial(n=1e3, p=1/3)") == mm.Binomial(n=1000, p="1/3")
    with pytest.raises(mm.InvalidArgument, match="expected a law"):
        parse_law("Poisson(1).mean()")


def test_a_value_loads_no_heavy_library():
    script = (
        "import sys; from montmort.cli import main\n"
        "main(['eval', 'OutOfBag(rows=1000).ccdf(400)'], standalone_mode=False)\n"
        "assert not {'sympy', 'scipy', 'numpy', 'matplotlib', 'rich'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("floor(log10(1000))", 3),
        ("ceil(log(1024)/log(2))", 10),
        ("log2(1/8)", -3),
        ("log10(10**10**9)", 10**9),
        ("gamma(5) - factorial(4)", 0),
        ("erf(2) + erfc(2)", 1),
    ],
)
def test_exact_values_of_functions(text, expected):
    assert evaluate(text) == expected
