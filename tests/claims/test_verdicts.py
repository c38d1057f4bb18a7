"""What is taken on trust, presupposed or left unread never passes for proof or refutation."""

import json
from pathlib import Path

import pytest
import sympy

import montmort as mm
from montmort import unread
from montmort.claims.check import check
from montmort.derive import Chain, at_most, cited, equal
from montmort.evidence import Finding

x = sympy.Symbol("x", real=True)
CITING = """
import sympy
from montmort.derive import Chain, cited

@mm.claim("On trust", sources=["a.b"])
def trusting():
    x = sympy.Symbol("x", real=True)
    yield Chain(1 + x).at_most(sympy.exp(x), "Bernoulli", by=cited).at_most(sympy.exp(x) + 1)
"""


def true():
    return mm.compare(1, "<", 2)


def false():
    return mm.compare(2, "<", 1)


def trusted():
    return at_most(1 + x, sympy.exp(x), reason="Bernoulli", by=cited)


def open_question():
    return Finding(kind="value", outcome="undecided", claimed="a", found="b")


def judged(argument, expect="holds"):
    return check(mm.claim("it is so", expect=expect)(argument), "name", seed=0)


@pytest.mark.parametrize(
    ("argument", "verdict"),
    [
        (lambda: [trusted(), true()], "conditional"),
        (lambda: at_most(x, sympy.exp(x), using=trusted()), "conditional"),
        (lambda: [mm.premise(trusted()), true()], "conditional"),
        (lambda: equal(x, x + 1), "refuted"),
        (lambda: Chain(x).equals(x + 1).equals(x + 2), "refuted"),
        (lambda: Chain(x).equals(x + 1).at_most(x + 2), "error"),
        (lambda: [trusted()], "undecided"),
        (lambda: [mm.premise(true()), true()], "holds"),
        (lambda: [mm.premise(true()), false()], "refuted"),
        (lambda: [mm.premise(false()), false()], "error"),
        (lambda: [mm.premise(false()), true()], "error"),
        (lambda: [mm.premise(open_question()), false()], "error"),
        (lambda: [mm.premise(true())], "error"),
        (lambda: [mm.premise(1 < 2), true()], "error"),
    ],
)
def test_verdicts(argument, verdict):
    result = judged(argument)
    assert (result.verdict, result.as_expected) == (verdict, verdict in ("holds", "conditional"))
    assert judged(argument, "refuted").as_expected == (verdict == "refuted")


def test_a_wrong_step_is_named_as_the_fault():
    explanation = judged(lambda: Chain(x).equals(x + 1).equals(x)).explanation()
    assert "step 1 is refuted" in explanation
    assert "A step is wrong" in explanation


def test_every_front_end_shows_the_citations(montmort, run_pytest):
    (claim,) = json.loads(montmort("verify", "mine.py", "--json", mine=CITING).stdout)["claims"]
    assert (claim["verdict"], len(claim["citations"])) == ("conditional", 1)
    verified, tested = montmort("verify", "mine.py"), run_pytest("mine.py")
    assert verified.exit_code == tested.returncode == montmort("report", "mine.py").exit_code == 0
    report = Path("reports/verification.md").read_text("utf-8")
    assert "| `a.b` | conditional |" in report
    for output in (verified.stdout, tested.stdout, report):
        assert "conditional" in output
        assert "Bernoulli: " in output


@pytest.mark.parametrize(
    "forget",
    [
        false,
        open_question,
        lambda: mm.premise(false()),
        lambda: mm.all_of([true(), false()], "both"),
        lambda: mm.testing.follows([0] * 1000, mm.DiscreteUniform(n=6)),
        lambda: equal(x, x + 1).rhs,
        lambda: mm.derive.latex("x = x + 1"),
        lambda: mm.derive.lemma(lambda: equal(x, x + 1)).rhs,
        lambda: Chain(x).equals(x + 1).equals(1 + x),
        lambda: at_most(x, x + 2, using=equal(x, x + 1)),
    ],
)
def test_evidence_that_nobody_read_is_an_error(forget):
    def argument():
        forget()
        yield true()

    result = judged(argument)
    assert result.verdict == "error"
    assert f"{__file__}:" in result.reason


@pytest.mark.parametrize(
    "read",
    [
        true,
        trusted,
        lambda: bool(false()),
        lambda: repr(false()),
        lambda: mm.all_of([false(), false()], "both").outcome,
        lambda: equal(x, x + 1).counterexample,
        lambda: Chain(x).equals(x + 1).equals(x + 2).outcome,
        lambda: at_most(x, x + 2, using=[equal(x, x + 1), equal(x, x + 3)]).status,
    ],
)
def test_evidence_that_passed_or_was_read_is_no_error(read):
    with unread.watching() as dropped:
        read()
    assert dropped == []


def test_follows_typed_for_assert_follows_fails_the_test(run_pytest):
    source = """
    import pytest
    DIE = mm.DiscreteUniform(n=6)

    def test_typo():
        mm.testing.follows([0] * 1000, DIE)

    def test_caught():
        with pytest.raises(AssertionError):
            mm.testing.assert_follows([0] * 1000, DIE)
    """
    output = run_pytest(test_mine=source).stdout
    assert "1 failed, 1 passed" in output
    assert "test_mine.py:7: nobody read this evidence" in output
