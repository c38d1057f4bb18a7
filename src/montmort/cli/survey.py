"""`montmort survey`."""

import contextlib
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from montmort.text import counted, printable

if TYPE_CHECKING:
    from montmort.claims.documents.marks import Stated
    from montmort.claims.survey import Surveyed

_COLOURS = {"checked": "green", "refuted": "yellow"}


@click.command("survey")
@click.argument(
    "paths",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
def command(paths: tuple[Path, ...]) -> None:
    """Try every formula in a document, and offer the marks to add.

    It runs no code, changes no file and fails nothing, since a definition is not an identity.
    """
    from montmort.claims.documents import kinds
    from montmort.claims.documents.marks import Fault, Stated
    from montmort.claims.survey import Surveyed, says_something, surveyed
    from montmort.cores import shared_out, spread
    from montmort.derive import latex  # noqa: F401 - Loaded once, for all the workers.

    entries = [entry for path in paths for entry in kinds.read(path).entries]
    formulas = [entry for entry in entries if isinstance(entry, Stated)]
    jobs = [(each,) for each in formulas if says_something(each)]
    tally: Counter[str] = Counter()
    with contextlib.closing(spread(surveyed, shared_out(jobs))) as outcomes:
        for (stated,), outcome in zip(jobs, outcomes, strict=True):
            try:
                result = outcome()
            except Exception as error:  # One formula must not hide the others.
                result = Surveyed("undecided", "", f"the checker stopped: {error!r}")
            tally[result.standing] += 1
            _show(stated, result)
    for fault in (entry for entry in entries if isinstance(entry, Fault)):
        click.echo(printable(f"{'bad mark':<10}{fault.place}: {fault.message}"))
    totals = ", ".join(f"{number} {standing}" for standing, number in tally.most_common())
    terms = len(formulas) - len(jobs)
    click.echo(
        f"\n{counted(len(jobs), 'formula')}{': ' * bool(jobs)}{totals}."
        + f" Passed over: {terms} with no relation." * bool(terms)
    )


def _show(stated: "Stated", result: "Surveyed") -> None:
    below = [f"read as {result.read_as}" * bool(result.read_as), result.found]
    if result.domain is not None and not stated.is_marked:
        mark = f"check: {result.domain}".strip()
        is_tex = stated.passage.path.suffix.lower() == ".tex"
        lead = "checked on a narrower domain; add" if result.domain else "add"
        below.append(f"{lead} {f'% {mark}' if is_tex else f'<!-- {mark} -->'}")
    heading = f"{stated.place()}: {' '.join(stated.formula.text.split())}"
    click.secho(f"{result.standing:<10}", fg=_COLOURS.get(result.standing), nl=False)
    click.echo(printable(f"\n{'':10}".join([heading, *filter(None, below)])))
