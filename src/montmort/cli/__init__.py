"""The `montmort` command. Each subcommand imports what it needs only when it runs."""

import importlib
import io
import sys

import click

from montmort.errors import MontmortError
from montmort.text import printable

_MODULES = {
    "verify": "verify",
    "report": "report",
    "survey": "survey",
    "eval": "evaluate",
    "check": "check",
}


class Refusal(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{_MODULES[cmd_name]}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        # A terminal that lacks a character shows its escape instead.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (MontmortError, OSError) as error:
            raise Refusal(printable(" ".join(str(error).split()))) from error
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="montmort", prog_name="montmort")
def main() -> None:
    """Exact answers and machine-checked claims for the probability behind machine learning.

    Exits with 0 for success, 1 for a failed check and 2 for bad input.
    """
