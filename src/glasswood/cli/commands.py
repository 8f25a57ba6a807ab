"""The commands. Heavy imports wait inside them, so that help and mistakes come back at once."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.text import Text
from typer import Option

from glasswood import __version__
from glasswood.cli import deciding, predicting, tables
from glasswood.cli.groups import Group, Reading, with_groups
from glasswood.cli.study_options import (
    TESTING,
    Align,
    Columns,
    ForestOptions,
    StudyOptions,
    Testing,
)
from glasswood.files import check_destination
from glasswood.wording import printable

if TYPE_CHECKING:
    from glasswood.results.result import Result
    from glasswood.study import Study


app = typer.Typer(
    help="Fit a random forest to a table, and say plainly what drives the target.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Output = Annotated[Path, Option("--output", "-o", help="The HTML file to write.")]
ModelOutput = Annotated[Path, Option("--output", "-o", help="The model file to write.")]
Tests = Callable[["Study"], dict[str, "Result"]]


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


def further_tests(
    backtest: Annotated[int | None, Option(help="Also test on this many periods.")] = None,
    align: Annotated[Align | None, Option(help="Start those periods like the coming one.")] = None,
    unseal: Annotated[bool, Option("--unseal", help="Also score the sealed test rows.")] = False,
) -> Tests:
    def run(study: "Study") -> dict[str, "Result"]:
        extras = {}
        if backtest is not None or align:
            days: Any = align and align.value.replace("-", " ")
            extras["Does it hold on other rows?"] = study.backtest(
                3 if backtest is None else backtest, align=days
            )
        if unseal:
            extras["The sealed test"] = study.unseal()
        return extras

    return run


FurtherTests = Annotated[Tests, Group(further_tests, TESTING)]


@app.command()
@with_groups
def report(
    file: tables.TableFile,
    options: StudyOptions,
    testing: Testing,
    tests: FurtherTests,
    columns: Columns,
    reading: Reading,
    forest: ForestOptions,
    output: Output = Path("report.html"),
) -> None:
    """Fit a forest to a table, and write a report as one offline HTML file."""
    study = study_of(file, output, options | testing | columns | reading | forest)
    write_and_summarise(study, output, tests(study))


@app.command()
@with_groups
def fit(
    file: tables.TableFile,
    options: StudyOptions,
    testing: Testing,
    tests: FurtherTests,
    columns: Columns,
    reading: Reading,
    forest: ForestOptions,
    output: ModelOutput = Path("model.gw"),
) -> None:
    """Test a forest on held-out rows, then fit it to every row and save it."""
    study = study_of(file, output, options | testing | columns | reading | forest)
    show(study.notes, [study.score(), *tests(study).values()])
    path = study.save(output, refit=True)
    print(printable(f"Fitted again on every row, and wrote {path}"))


@app.command()
@with_groups
def findings(
    file: tables.TableFile,
    options: StudyOptions,
    testing: Testing,
    columns: Columns,
    reading: Reading,
    forest: ForestOptions,
) -> None:
    """Fit a forest to a table, and say what is wrong with the data or the test, worst first."""
    from glasswood.study import Study

    study = Study(file, **options | testing | columns | reading | forest)
    show(study.notes, [study.findings()])


app.command()(predicting.predict)
app.command()(deciding.what_if)
app.command()(deciding.optimize)


@app.command()
def demo(output: Output = Path("glasswood-demo.html")) -> None:
    """Write a report on what delays flights from New York, from data that comes with Glasswood."""
    from glasswood.demo.flights import demo_study

    write_and_summarise(demo_study(), output, {})


app.command()(tables.inspect)
app.command()(tables.convert)


def study_of(file: Path, output: Path, keywords: dict[str, Any]) -> "Study":
    check_destination(output.expanduser(), [file.expanduser()])
    from glasswood.study import Study

    return Study(file, **keywords)


def write_and_summarise(study: "Study", output: Path, extras: dict[str, "Result"]) -> None:
    path = study.report(output, extras)
    console, contents = Console(), study.contents
    show([contents.summary, *contents.data_notes], [contents.score, *extras.values()])
    console.print(Text(printable(contents.importance.headline), style="bold"))
    console.print(Text(printable(f"Wrote {path}")), soft_wrap=True)


def show(lines: Iterable[str], results: Iterable["Result"]) -> None:
    console = Console()
    for line in lines:
        console.print(Text(printable(line)))
    for result in results:
        console.print("", result, sep="\n")
    console.print()
