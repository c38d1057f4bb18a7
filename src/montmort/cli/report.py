"""`montmort report`."""

from pathlib import Path

import click

from montmort.cli import options
from montmort.errors import InvalidArgument
from montmort.text import printable

DEFAULT_SEED = 1708


@click.command("report")
@options.paths
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="reports/verification.md",
    show_default=True,
    help="The front page. Figures and further pages go in a folder beside it.",
)
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"Default: {DEFAULT_SEED}, or with --check the report's own.",
)
@click.option("--check", is_flag=True, help="Write nothing; fail if the report is out of date.")
@options.scale
@options.scheduler
def command(
    paths: tuple[Path, ...],
    output: Path,
    seed: int | None,
    check: bool,
    scale: int | None,
    scheduler: str | None,
) -> None:
    """Check claims and write a Markdown report.

    With no PATH, report on the bundled proofs.
    """
    from montmort.cli.running import run_claims, summarise
    from montmort.report import staleness, store
    from montmort.report.pages import render
    from montmort.report.stamp import Stamp

    output = store.place_for(output, to_write=not check)
    recorded = Stamp.read(output) if check else Stamp(seed=DEFAULT_SEED, scale=1, versions={})
    if recorded is None:
        click.echo(printable(f"Stale: there is no report at {output}."))
        raise SystemExit(1)
    finished = run_claims(
        paths,
        seed=recorded.seed if seed is None else seed,
        scale=scale or recorded.scale,
        scheduler=scheduler,
    )
    summarise(finished)
    if not finished.claims:
        raise SystemExit(1)
    if any(each.topic.path.resolve() == output.resolve() for each in finished.claims):
        raise InvalidArgument(f"{output} holds claims; give the report another name with -o")
    report = render(finished, output.name)
    if check:
        if difference := staleness.first_difference(report, output, recorded):
            click.echo(printable(f"Stale: {difference}\nRun the same command without --check."))
            raise SystemExit(1)
        elsewhere = " (simulated figures not compared: made with other libraries or processor)"
        scope = "" if recorded.has_setting_of(report.stamp) else elsewhere
        click.echo(printable(f"{output} is current{scope}."))
    else:
        for old, kept in store.write(report, output).items():
            click.echo(printable(f"{old} may hold your own work, and is kept as {kept}."))
        click.echo(printable(f"Wrote {output}."))
    raise SystemExit(0 if finished.passed else 1)
