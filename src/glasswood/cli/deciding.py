"""The commands that ask what a change would do, and which change is best."""

import csv
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rich.console import Console
from typer import Option

from glasswood.cli.groups import Group, Reading, given, with_groups
from glasswood.cli.study_options import (
    Columns,
    ForestOptions,
    StudyOptions,
    Testing,
    as_number,
    named,
)
from glasswood.cli.tables import TableFile
from glasswood.errors import InputError
from glasswood.files import check_destination
from glasswood.wording import counted, printable

if TYPE_CHECKING:
    from glasswood.study import Study

STEPS = re.compile(r"(-?\d+(?:\.\d+)?)\.\.(-?\d+(?:\.\d+)?)(?:/(\d{1,4}))?")
N_STEPS = 10


def row_options(
    rows: Annotated[Path | None, Option(help="Ask about this file's rows instead.")] = None,
    where: Annotated[str | None, Option(help="Only rows that meet this SQL condition.")] = None,
    label: Annotated[str | None, Option(help="The class to count. By default the second.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .csv or .parquet file for each row's answer.")
    ] = None,
    ids: Annotated[
        list[str] | None, Option("--id", help="A column to copy to that file. Can be repeated.")
    ] = None,
) -> dict[str, Any]:
    return given(locals())


Rows = Annotated[dict[str, Any], Group(row_options, "The rows")]
Texts = list[str] | None


@with_groups
def what_if(
    file: TableFile,
    options: StudyOptions,
    rows: Rows,
    testing: Testing,
    columns: Columns,
    reading: Reading,
    forest: ForestOptions,
    values: Annotated[Texts, Option("--set", help="COLUMN=VALUE. Each can be repeated.")] = None,
    shift: Annotated[Texts, Option(help="COLUMN=5, or for dates COLUMN=2w.")] = None,
    scale: Annotated[Texts, Option(help="COLUMN=1.1")] = None,
    by: Annotated[Texts, Option(help="A column that makes segments.")] = None,
) -> None:
    """Show what the forest expects if some columns are set, shifted or scaled."""
    asked = changes_in(values, shift, scale, "--set")
    if len({name for name, *_ in asked}) < len(asked):
        raise InputError("A column is changed twice. Change it once, or use optimize to compare.")

    def ask(study: "Study", **rows: Any) -> Any:
        return study.what_if(
            {name: make(text) for name, make, text in asked}, by=by or None, **rows
        )

    answer(ask, file, options | testing | columns | forest, reading, **rows)


@with_groups
def optimize(
    file: TableFile,
    options: StudyOptions,
    rows: Rows,
    testing: Testing,
    columns: Columns,
    reading: Reading,
    forest: ForestOptions,
    lever: Annotated[
        Texts, Option(help="COLUMN=A,B,C, or COLUMN=5..25/9 for 9 steps. Each can be repeated.")
    ] = None,
    shift: Annotated[Texts, Option(help="COLUMN=-5,5")] = None,
    scale: Annotated[Texts, Option(help="COLUMN=0.9,1.1")] = None,
    objective: Annotated[
        str | None, Option(help="SQL for a row's worth, such as 'margin * prediction'.")
    ] = None,
    minimize: Annotated[bool, Option("--minimize", help="Lower the objective.")] = False,
    cost: Annotated[str | None, Option(help="SQL for a row's cost, such as '20 * offer'.")] = None,
    one_off: Annotated[bool, Option("--one-off", help="Only rows that change pay it.")] = False,
    budget: Annotated[float | None, Option(help="The most that all the rows may cost.")] = None,
    unobserved: Annotated[
        bool, Option("--unobserved", help="Allow situations unlike any in the table.")
    ] = False,
) -> None:
    """Find the best action for each row, and the best single policy."""
    asked = changes_in(lever, shift, scale, "--lever")

    def ask(study: "Study", **rows: Any) -> Any:
        levers: dict[str, list[Any]] = {}
        for name, make, text in asked:
            levers.setdefault(name, []).extend(map(make, listed(text)))
        aim = {"minimize": minimize, "cost": as_number(cost), "one_off": one_off, "budget": budget}
        return study.optimize(levers, objective, unobserved=unobserved, **aim, **rows)

    answer(ask, file, options | testing | columns | forest, reading, **rows)


def changes_in(
    values: Texts, shifts: Texts, scales: Texts, option: str
) -> list[tuple[str, Callable[[str], Any], str]]:
    """Each column, what makes a change of its text, and that text."""
    if not (values or shifts or scales):
        raise InputError(f"Say what can change, with {option} COLUMN=VALUE, --shift or --scale.")
    from glasswood.analysis.decisions.moves import Scale, Shift

    kinds = (option, values, str), ("--shift", shifts, Shift), ("--scale", scales, Scale)
    return [
        (name, make, value)
        for flag, texts, make in kinds
        for text in texts or ()
        for name, value in named(flag, [text], "price=10").items()
    ]


def listed(text: str) -> list[Any]:
    if steps := STEPS.fullmatch(text):
        low, high, count = float(steps[1]), float(steps[2]), max(2, int(steps[3] or N_STEPS))
        return [float(f"{low + (high - low) * at / (count - 1):.6g}") for at in range(count)]
    return next(csv.reader([text], skipinitialspace=True))


def answer(
    ask: Callable[..., Any],
    file: Path,
    keywords: dict[str, Any],
    reading: dict[str, Any],
    rows: Path | None = None,
    output: Path | None = None,
    ids: Texts = None,
    **asking: Any,
) -> None:
    from glasswood.data.reading.loading import read
    from glasswood.data.reading.options import ReadOptions
    from glasswood.data.writing import writer_for
    from glasswood.models.ids import beside, can_be_reopened, read_ids
    from glasswood.study import Study

    source, how = rows or file, ReadOptions(**reading)
    if ids and not (output and can_be_reopened(source)):
        raise InputError("--id copies a column from a file to the output. Give a file, and -o.")
    if output := output and output.expanduser():
        check_destination(output, [file.expanduser(), source.expanduser()])
    write = output and writer_for(output)
    kept, _ = read_ids(source, ids or [], how.for_other_files() if rows else how)
    study = Study(file, **keywords, **reading)
    if output:
        check_destination(output, study._files)  # side tables, too
    # A Study forgets the columns that it drops, but where, by and the objective may read them.
    is_needed = keywords.get("drop") and can_be_reopened(file)
    found = ask(study, X=rows or (read(file, **reading) if is_needed else None), **asking)
    Console().print(found)
    if write:
        table = found.rows
        write(beside([it.gather(table["row"]) for it in kept], table.get_columns()))
        print(printable(f"Wrote {counted(len(table), 'row')} to {output}"))
