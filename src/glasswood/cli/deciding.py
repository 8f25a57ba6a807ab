"""The commands that ask what a change would do, and which change is best."""

import csv
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Option

from glasswood.cli.groups import Group
from glasswood.cli.request import Asking, Request
from glasswood.cli.study_options import as_number, named
from glasswood.cli.voice import Speaking, Voice
from glasswood.errors import InputError
from glasswood.files import check_destination
from glasswood.wording import counted

if TYPE_CHECKING:
    from glasswood.study import Study

STEPS = re.compile(r"(-?\d+(?:\.\d+)?)\.\.(-?\d+(?:\.\d+)?)(?:/(\d{1,4}))?")
N_STEPS = 10


class RowOptions(NamedTuple):
    file: Path | None
    where: str | None
    label: str | None
    output: Path | None
    ids: list[str]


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
) -> RowOptions:
    return RowOptions(rows, where, label, output and output.expanduser(), ids or [])


Rows = Annotated[RowOptions, Group(row_options, "The rows")]
Texts = list[str] | None


def what_if(
    request: Asking,
    rows: Rows,
    voice: Speaking,
    values: Annotated[Texts, Option("--set", help="COLUMN=VALUE. Each can be repeated.")] = None,
    shift: Annotated[Texts, Option(help="COLUMN=5, or for dates COLUMN=2w.")] = None,
    scale: Annotated[Texts, Option(help="COLUMN=1.1")] = None,
    by: Annotated[Texts, Option(help="A column that makes segments.")] = None,
) -> None:
    """Show what the forest expects if some columns are set, shifted or scaled.

    Examples:
      glasswood what-if sales.csv --target price --set colour=red --by region
      glasswood what-if sales.csv --target price --scale size=1.1 -o rows.csv
    """
    asked = changes_in(values, shift, scale, "--set")
    if len({name for name, *_ in asked}) < len(asked):
        raise InputError("A column is changed twice. Change it once, or use optimize to compare.")

    def ask(study: "Study", **about: Any) -> Any:
        changes = {name: make(text) for name, make, text in asked}
        return study.what_if(changes, by=by or None, **about)

    answer(ask, ["effect", "total", "interval"], request, rows, voice)


def optimize(
    request: Asking,
    rows: Rows,
    voice: Speaking,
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
    """Find the best action for each row, and the best single policy.

    Examples:
      glasswood optimize sales.csv --target price --lever region=North,West
      glasswood optimize sales.csv --target price --shift size=1,2 --cost 3
    """
    asked = changes_in(lever, shift, scale, "--lever")

    def ask(study: "Study", **about: Any) -> Any:
        levers: dict[str, list[Any]] = {}
        for name, make, text in asked:
            levers.setdefault(name, []).extend(map(make, listed(text)))
        aim = {"minimize": minimize, "cost": as_number(cost), "one_off": one_off, "budget": budget}
        return study.optimize(levers, objective, unobserved=unobserved, **aim, **about)

    answer(ask, ["gain", "spend", "policy_gain", "policies"], request, rows, voice)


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
    ask: Callable[..., Any], figures: list[str], request: Request, rows: RowOptions, voice: Voice
) -> None:
    """`figures` are the members of the answer that JSON adds to its table."""
    from glasswood.data.reading.loading import read
    from glasswood.data.reading.options import ReadOptions
    from glasswood.data.reading.sources import can_be_reopened
    from glasswood.data.writing import writer_for
    from glasswood.models.ids import beside, read_ids

    source, output, how = rows.file or request.file, rows.output, ReadOptions(**request.reading)
    if rows.ids and not (output and can_be_reopened(source)):
        raise InputError("--id copies a column from a file to the output. Give a file, and -o.")
    if output:
        check_destination(output, [source.expanduser()])
    write = output and writer_for(output)
    kept, _ = read_ids(source, rows.ids, how.for_other_files() if rows.file else how)
    study = request.study(output)
    # A Study forgets the columns that it drops, but where, by and the objective may read them.
    is_needed = request.keywords.get("drop") and can_be_reopened(source)
    X = rows.file or (read(source, **request.reading) if is_needed else None)
    found, wrote = ask(study, X=X, where=rows.where, label=rows.label), []
    if write:
        table = found.rows
        write([beside([it.gather(table["row"]) for it in kept], table.get_columns())])
        wrote = [f"Wrote {counted(len(table), 'row')} to {output}"]
    facts = {name: getattr(found, name) for name in figures}
    voice.answer(found, *wrote, data_notes=study.notes, **facts, output=output)
