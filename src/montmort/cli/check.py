"""`montmort check`."""

import io
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from montmort.cli.sample_files.layout import SEPARATORS, Options
from montmort.errors import InvalidArgument
from montmort.text import printable

if TYPE_CHECKING:
    from montmort.cli.sample_files.reading import SampleFile


@click.command("check")
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--law", required=True, metavar="LAW", help="For example 'OutOfBag(rows=100)'.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME",
    help="The column of values: a heading, or 1, 2, ... Repeat it to test several.",
)
@click.option("--counts", metavar="NAME", help="The column that counts each value, if any.")
@click.option("--alpha", default="1e-9", show_default=True, metavar="P", help="False-alarm rate.")
@click.option(
    "--precision",
    metavar="STEP",
    help="The samples' rounding, such as 0.5 or bfloat16. Default: worked out.",
)
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the samples over the law, as .png, .svg or .pdf.",
)
@click.option(
    "--separator",
    type=click.Choice(list(SEPARATORS)),
    metavar="MARK",
    help="One of , ; | tab space. Default: worked out.",
)
@click.option(
    "--decimal",
    type=click.Choice([".", ","]),
    metavar="MARK",
    help="A point or a comma. Default: worked out.",
)
@click.option("--encoding", default=Options.encoding, metavar="NAME", help="Default: UTF-8.")
@click.option(
    "--header/--no-header",
    default=None,
    help="Whether the first row is a heading. Default: worked out.",
)
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several.")
def command(
    file: BinaryIO,
    law: str,
    columns: tuple[str, ...],
    alpha: str,
    precision: str | None,
    plot: Path | None,
    separator: str,
    **layout: Any,
) -> None:
    """Test whether the samples in FILE are independent draws from a law.

    FILE is CSV, TSV, one value a line, .xlsx or .npy, and may be compressed. Without it, or as -,
    it is standard input.
    """
    from montmort.calculator.expression import parse_law
    from montmort.exhibits import Figure
    from montmort.report.figures import draw
    from montmort.testing import are_independent, follows
    from montmort.testing.statistics.budget import Budget, chance

    parsed, budget = parse_law(law), Budget(chance("alpha", alpha))
    if file.isatty():
        raise InvalidArgument("give a file of samples, or pipe them in")
    if len(columns) > 1 and (plot or layout["counts"]):
        raise InvalidArgument("--plot and --counts each go with a single --column")
    options = Options(separator=SEPARATORS.get(separator), labels=_labels(parsed), **layout)
    read = _read(file, columns, options)
    level = budget.spend(ways=len(read) + 1) if len(read) > 1 else budget.alpha
    findings = [
        follows(each.samples, parsed, level, what=each.heading, precision=precision).finding()
        for each in read
    ]
    notes = [note for each in read for note in each.notes]
    notes += [
        each.suspicion
        for each, found in zip(read, findings, strict=True)
        if each.suspicion and not found.passed
    ]
    if len(read) > 1 and all(findings):
        try:
            findings.append(
                are_independent(*(each.samples for each in read), alpha=level).finding()
            )
            notes.append(f"streams 0 to {len(read) - 1} are the columns {', '.join(columns)}")
        except InvalidArgument as error:
            notes.append(f"the columns' independence of each other was not tested: {error}")

    for note in dict.fromkeys(notes):
        click.echo(printable(f"Note: {note}."), err=True)
    click.echo(printable("\n\n".join(map(str, findings))))
    click.echo(f"Correct samples fail this test with probability at most {budget.alpha:g}.")
    if plot:
        figures = [exhibit for exhibit in findings[0].exhibits if isinstance(exhibit, Figure)]
        if not figures:
            raise InvalidArgument("this law is too narrow or too scattered to plot")
        draw(figures[0], plot)
    raise SystemExit(0 if all(findings) else 1)


def _labels(law: Any) -> dict[str, Any]:
    """The law's labels by their text, if any is not a number."""
    labels = getattr(law, "weights", ())
    return {str(each): each for each in labels} if any(isinstance(x, str) for x in labels) else {}


def _read(file: BinaryIO, columns: tuple[str, ...], options: Options) -> list["SampleFile"]:
    from montmort.cli.sample_files.reading import read_samples

    try:
        if len(columns) < 2:
            return [read_samples(file, replace(options, column=next(iter(columns), None)))]
        content = file.read()
        read = [read_samples(io.BytesIO(content), replace(options, column=x)) for x in columns]
    except (InvalidArgument, LookupError) as error:
        raise InvalidArgument(f"{getattr(file, 'name', '<stdin>')}: {error}") from None
    return [
        replace(each, heading=each.heading or f"column {name}")
        for each, name in zip(read, columns, strict=True)
    ]
