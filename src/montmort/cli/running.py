"""Run claims with progress on a terminal, and say how it went."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.text import Text

from montmort.claims.checked import Checked
from montmort.claims.discovery.files import bundled_proofs
from montmort.claims.discovery.find import find
from montmort.claims.run import Run, run
from montmort.text import command_line, counted, printable, upper_bound

_COLOURS = {"holds": "green", "conditional": "cyan", "refuted": "yellow"}


def run_claims(
    paths: Sequence[Path],
    *,
    seed: int,
    scale: int,
    scheduler: str | None,
    only: Sequence[str] = (),
    list_each: bool = False,
) -> Run:
    found = find(paths, only)
    console = Console(stderr=not list_each)
    progress = Progress(
        "Checking claims",
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        auto_refresh=False,  # Its thread would rule out the quick way of starting workers.
        redirect_stderr=False,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    task = progress.add_task("", total=len(found))

    def on_checked(checked: Checked) -> None:
        progress.update(task, advance=1, refresh=True)
        if list_each:
            console.print(_line(checked), soft_wrap=True)

    with progress:
        return run(found, seed=seed, scale=scale, scheduler=scheduler, on_checked=on_checked)


def summarise(finished: Run) -> None:
    """Each failure with the way to replay it, then the totals."""
    screen = Console(soft_wrap=True)
    for checked in finished.failures:
        heading = printable(f"\nFAILED {checked.name}: {checked.claim.statement}")
        screen.print(Text(heading, "bold red"))
        screen.print(Text(printable(checked.result.explanation())))
        screen.print(Text(printable(f"Replay:  {_replay(finished, checked)}")))
    if not finished.claims:
        screen.print(Text("No claim was found, so nothing was verified.", "bold red"))
        return
    totals = ", ".join(f"{number} {verdict}" for verdict, number in finished.verdicts.most_common())
    ending = f"{len(finished.failures)} not as expected" if finished.failures else "All as expected"
    if not finished.checked_something:
        ending = "Nothing was verified"
    summary = f"\n{counted(len(finished.claims), 'claim')}: {totals}. {ending}."
    screen.print(Text(summary, "bold green" if finished.passed else "bold red"))
    rate = upper_bound(finished.false_alarm)
    screen.print(Text(f"Seed {finished.seed}; false-alarm rate at most {rate}."))


def _line(checked: Checked) -> Text:
    result = checked.result
    colour = _COLOURS.get(result.verdict, "dim")
    notes = {"skipped": result.reason, "remark": " ".join(result.remarks)}
    if result.verdict == result.expect != "holds":
        notes[result.verdict] = "as expected"
    below = [f"cites {each}" for each in result.citations]
    if checked.claim.place_of:
        below += [f"read as {each.claimed}" for each in result.evidence]
    return Text.assemble(
        (f"{result.verdict:<9} ", colour if result.as_expected else "bold red"),
        (printable(f"{checked.name}: "), "dim"),
        printable(checked.claim.statement),
        (printable(f" ({notes[result.verdict]})") if result.verdict in notes else "", "dim"),
        *((printable(f"\n{'':10}{each}"), "dim") for each in below),
    )


def _replay(finished: Run, checked: Checked) -> str:
    file = checked.topic.path
    path = [] if file.parent == bundled_proofs() else [f"{'./' * str(file).startswith('-')}{file}"]
    only = ["--only", checked.name] if checked.topic.loaded else []
    scale = ["--scale", str(finished.scale)] if finished.scale > 1 else []
    return command_line(["montmort", "verify", *path, *only, "--seed", str(finished.seed), *scale])


@contextlib.contextmanager
def standard_output_kept_clear() -> Iterator[None]:
    """Send to standard error even what a claim's subprocess or C library prints."""
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(original, 1)
        os.close(original)
