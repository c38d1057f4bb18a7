"""Time each feature as users call it: `python benchmarks/interfaces.py`.

Each row is the wall-clock time of a new process, the best of three if it is short.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

CLAIM = """
import montmort as mm

@mm.claim("Nobody gets their own coat back 36.8% of the time")
def coats(rng):
    law = mm.FixedPoints(n=52)
    yield mm.rounds_to(law.pmf(0), "0.368")
    yield mm.testing.follows(mm.simulate.fixed_points(n=52, trials=100_000, rng=rng), law)
"""
OTHER_TESTS = """
import pytest

@pytest.mark.parametrize("n", range(2000))
def test_square(n):
    assert n * n >= n
"""
STEP = (
    "import sympy, montmort as mm; t = sympy.Symbol('t', real=True); "
    "assert mm.derive.at_most(sympy.log(sympy.cosh(t)), t**2 / 2)"
)
CHANCE = (
    "from montmort.derive import *; X = variable('X', mean=0, variance=1); "
    "assert at_most(4 * Pr(abs(X) >= 2), 1)"
)
SHUFFLE = "import montmort as mm; mm.law_of(lambda rng: rng.permutation({}))"
FORMULAS = [
    r"(Ax + 1)^2 = A^2 x^2 + 2 \cdot A x + 1",
    r"\ln(Ax) \le Ax - 1",
    r"\sum_{k=1}^n Ak = \frac{An(n + 1)}{2}",
    r"\int_0^\infty e^{-At} \, dt = \frac{1}{A}",
    r"\Pr(Z \ge A) \le \frac{x}{A}",
]
DOMAIN = r"<!-- check section: x > 0, n \ge 1, Z \ge 0, \mathbb{E}[Z] = x -->"
READ = (
    "import re; from montmort.derive.notation.formula import Reading; "
    "text = open('200.md').read(); where = re.search('section: (.*) -->', text)[1]; "
    "[Reading(each, where) for each in text.split('$$')[1::2]]"
)
MONTMORT, PYTEST = ("-m", "montmort"), ("-m", "pytest", "-p", "no:cacheprovider")
POISSON = ("--law", "Poisson(rate=4)")
JOBS = {
    "Python alone": ("-c", "pass"),
    "import, and one value": ("-c", "import montmort as mm; mm.Poisson(rate=4).cdf(3).digits()"),
    "import, and one derivation step": ("-c", STEP),
    "import, and one step about a chance": ("-c", CHANCE),
    "import, and the law of a shuffle of 6": ("-c", SHUFFLE.format(6)),
    "the same for a shuffle of 8": ("-c", SHUFFLE.format(8)),
    "`montmort --help`": (*MONTMORT, "--help"),
    "`montmort eval`, 1000 rows": (*MONTMORT, "eval", "OutOfBag(rows=1000).ccdf(400)"),
    "`montmort eval`, 10¹⁸ rows": (*MONTMORT, "eval", "OutOfBag(rows=10**18).ccdf(4*10**17)"),
    "`montmort check`, 10³ lines": (*MONTMORT, "check", "1000.csv", *POISSON),
    "`montmort check`, 10⁶ lines": (*MONTMORT, "check", "1000000.csv", *POISSON),
    "`montmort check`, 10⁷ lines": (*MONTMORT, "check", "10000000.csv", *POISSON),
    "`montmort verify`, a claim of 10⁵ shuffles": (*MONTMORT, "verify", "coats.py"),
    "the same with `--scale 100`": (*MONTMORT, "verify", "coats.py", "--scale", "100"),
    "the same claim under pytest": (*PYTEST, "coats.py"),
    "import, and read 200 formulas in LaTeX": ("-c", READ),
    "`montmort verify`, which also checks them": (*MONTMORT, "verify", "200.md"),
    "the same for 2000 formulas": (*MONTMORT, "verify", "2000.md"),
    "200 formulas under pytest": (*PYTEST, "200.md"),
    "`montmort survey`, 200 formulas": (*MONTMORT, "survey", "200.md"),
    "pytest, 2000 other tests, without the plugin": (*PYTEST, "-p", "no:montmort", "other.py"),
    "the same with the plugin": (*PYTEST, "other.py"),
    "`montmort verify --only`, one bundled claim": (*MONTMORT, "verify", "--only", "all_heads"),
    "`montmort verify`, all bundled claims": (*MONTMORT, "verify"),
    "the same with `--scale 10`": (*MONTMORT, "verify", "--scale", "10"),
    "`montmort report`, all bundled claims": (*MONTMORT, "report"),
}


def notes(formulas):
    """No two formulas are the same."""
    each = (FORMULAS[i % len(FORMULAS)].replace("A", str(i + 2)) for i in range(formulas))
    return "\n\n".join([DOMAIN, *(f"<!-- check: -->\n$$ {formula} $$" for formula in each)])


def best_time(arguments, folder):
    times = []
    while len(times) < 3 and sum(times) < 10:
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "coats.py").write_text(CLAIM)
        Path(folder, "other.py").write_text(OTHER_TESTS)
        for formulas in (200, 2000):
            Path(folder, f"{formulas}.md").write_text(notes(formulas))
        for lines in (10**3, 10**6, 10**7):
            samples = np.random.default_rng().poisson(4, lines).tolist()
            Path(folder, f"{lines}.csv").write_text("\n".join(map(str, ["count", *samples])))
        print("| Job | Seconds |\n|---|--:|")
        for job, arguments in JOBS.items():
            print(f"| {job} | {best_time(arguments, folder):.2f} |", flush=True)


if __name__ == "__main__":
    main()
