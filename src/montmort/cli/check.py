"""`montmort check`."""

from pathlib import Path
from typing import Any, BinaryIO

import click

from montmort.cli.sample_files.layout import SEPARATORS, Options
from montmort.errors import InvalidArgument
from montmort.text import printable


@click.command("check")
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--law", required=True, metavar="LAW", help="For example 'OutOfBag(rows=100)'.")
@click.option("--column", metavar="NAME", help="The column of values: a heading, or 1, 2, ...")
@click.option("--counts", metavar="NAME", help="The column that counts each value, if any.")
@click.option("--alpha", default="1e-9", show_default=True, metavar="P", help="False-alarm rate.")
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
def command(
    file: BinaryIO, law: str, alpha: str, plot: Path | None, separator: str, **layout: Any
) -> None:
    """Test whether the samples in FILE follow a law.

    FILE is CSV, TSV, one value a line, or .npy. Without it, or as -, it is standard input.
    """
    from montmort.calculator.expression import parse_law
    from montmort.cli.sample_files.reading import read_samples
    from montmort.exhibits import Figure
    from montmort.report.figures import draw
    from montmort.testing import follows

    parsed = parse_law(law)
    if file.isatty():
        raise InvalidArgument("give a file of samples, or pipe them in")
    try:
        read = read_samples(file, Options(separator=SEPARATORS.get(separator), **layout))
    except (InvalidArgument, LookupError, UnicodeError) as error:
        raise InvalidArgument(f"{getattr(file, 'name', '<stdin>')}: {error}") from None
    finding = follows(read.samples, parsed, alpha, what=read.heading).finding()
    for note in read.notes:
        click.echo(f"Note: {note}.", err=True)
    click.echo(printable(str(finding)))
    click.echo(f"Correct samples fail this test with probability at most {finding.false_alarm:g}.")
    if plot:
        figures = [exhibit for exhibit in finding.exhibits if isinstance(exhibit, Figure)]
        if not figures:
            raise InvalidArgument("this law is too narrow or too scattered to plot")
        draw(figures[0], plot)
    raise SystemExit(0 if finding.passed else 1)
