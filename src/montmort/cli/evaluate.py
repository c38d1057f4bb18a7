"""`montmort eval`: print the value of one expression."""

import click

from montmort.text import printable


@click.command("eval", context_settings={"ignore_unknown_options": True})
@click.argument("expression")
@click.option(
    "--digits",
    type=click.IntRange(min=1),
    metavar="N",
    help="Round to N significant digits.  [default: 50, or 15 for NomadDistance; counts in full]",
)
@click.option("--exact", is_flag=True, help="Print exact fractions.")
def command(expression: str, digits: int | None, exact: bool) -> None:
    """Print the value of EXPRESSION, with every digit certified.

    It is written as in Python, with the laws and formulas of montmort, but it is only parsed and
    never executed. 0.1 is exactly a tenth, and 1/3 exactly a third.

    \b
    montmort eval 'OutOfBag(rows=1000).ccdf(400)'
    montmort eval 'Binomial(n=10, p=1/3).pmf([0, 1, 2])' --exact
    montmort eval 'clopper_pearson(successes=4, n=20, confidence=0.95)' --digits 6
    """
    if exact and digits is not None:
        raise click.UsageError("give --digits or --exact, not both")
    from montmort.calculator.display import Display
    from montmort.calculator.expression import evaluate, usual_digits

    value = evaluate(expression)
    display = Display(digits, exact, usual_digits(expression))
    click.echo(printable(display.of(value)))
