"""The commands. Heavy imports wait inside them, so that help and mistakes come back at once."""

from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.text import Text
from typer import Argument, Option

from glasswood import __version__
from glasswood.cli import tables
from glasswood.wording import printable

if TYPE_CHECKING:
    from glasswood.study import Study

FOREST = "The forest"

app = typer.Typer(
    help="Fit a random forest to a table, and say plainly what drives the target.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Output = Annotated[Path, Option("--output", "-o", help="The HTML file to write.")]


class Task(StrEnum):
    regression = "regression"
    classification = "classification"


def show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"glasswood {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, Option("--version", callback=show_version, help="Show the version.")
    ] = False,
) -> None:
    """Options that come before a command."""


@app.command()
def report(
    file: Annotated[Path, Argument(help="A CSV file, plain or gzipped, or a Parquet file.")],
    target: Annotated[str, Option(help="The column to predict.")],
    time: Annotated[str | None, Option(help="A date column: test on the latest rows.")] = None,
    log_target: Annotated[bool, Option("--log-target", help="Count relative errors.")] = False,
    task: Annotated[Task | None, Option(help="Where the guess would be wrong.")] = None,
    drop: Annotated[list[str] | None, Option(help="A column to ignore. Can be repeated.")] = None,
    day_first: Annotated[
        bool | None, Option("--day-first/--month-first", help="How to read 01/02/2024.")
    ] = None,
    output: Output = Path("report.html"),
    seed: Annotated[int, Option(help="Fixes every random choice.")] = 0,
    jobs: Annotated[int | None, Option(help="Threads; all cores if not given.")] = None,
    n_estimators: Annotated[
        int | None,
        Option("--n-estimators", "--trees", help="Trees to grow.", rich_help_panel=FOREST),
    ] = None,
    min_samples_leaf: Annotated[
        int | None, Option(help="The fewest rows in a leaf.", rich_help_panel=FOREST)
    ] = None,
    max_features: Annotated[
        str | None,
        Option(help="Per split: a count, a share, sqrt or log2.", rich_help_panel=FOREST),
    ] = None,
    max_samples: Annotated[
        str | None, Option(help="Rows per tree: a count or a share.", rich_help_panel=FOREST)
    ] = None,
) -> None:
    """Fit a forest to a table, and write a report as one offline HTML file."""
    from glasswood.files import check_destination

    check_destination(output.expanduser(), [file.expanduser()])
    from glasswood.study import Study

    forest = {
        "n_jobs": jobs,
        "n_estimators": n_estimators,
        "min_samples_leaf": min_samples_leaf,
        "max_features": as_number(max_features),
        "max_samples": as_number(max_samples),
    }
    study = Study(
        file,
        target,
        time=time,
        log_target=log_target,
        task=task.value if task else None,
        drop=drop,
        day_first=day_first,
        seed=seed,
        **{name: value for name, value in forest.items() if value is not None},
    )
    write_and_summarise(study, output)


@app.command()
def demo(output: Output = Path("glasswood-demo.html")) -> None:
    """Write a report on what delays flights from New York, from data that comes with Glasswood."""
    from glasswood.demo.flights import demo_study

    write_and_summarise(demo_study(), output)


app.command()(tables.inspect)
app.command()(tables.convert)


def as_number(text: str | None) -> Any:
    """A count or a share; other text is left for the forest to accept or refuse."""
    for kind in int, float:
        with suppress(ValueError):
            return kind(text) if text is not None else None
    return text


def write_and_summarise(study: "Study", output: Path) -> None:
    path = study.report(output)
    console, contents = Console(), study.contents
    for line in contents.summary, *contents.data_notes:
        console.print(Text(printable(line)))
    console.print(
        "",
        contents.score,
        "",
        Text(printable(contents.importance.headline), style="bold"),
        sep="\n",
    )
    console.print(Text(printable(f"Wrote {path}")), soft_wrap=True)
