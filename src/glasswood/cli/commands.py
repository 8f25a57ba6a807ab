"""The commands. Heavy imports wait inside them, so that help and mistakes come back at once."""

from typing import Annotated

import typer

from glasswood import __version__
from glasswood.cli.deciding import optimize, what_if
from glasswood.cli.groups import with_groups
from glasswood.cli.predicting import predict
from glasswood.cli.studying import demo, findings, fit, report
from glasswood.cli.tables import convert, inspect

COMMANDS = report, findings, what_if, optimize, fit, predict, inspect, convert, demo

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
    epilog="Exit status: 0 done, 1 out of memory or a bug, 2 bad input, 130 interrupted, "
    "141 the output was closed.",
)
for command in COMMANDS:
    app.command()(with_groups(command))


def show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"glasswood {__version__}", flush=True)
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, help="Show the version.")
    ] = False,
) -> None:
    """Fit a random forest to a table, and say plainly what drives the target.

    Examples:
      glasswood demo
      glasswood report sales.csv --target price
      glasswood report --help
    """
