"""The command line's words for the keywords of `gw.Study`."""

import csv
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from glasswood.cli.groups import Group, given, pairs
from glasswood.errors import InputError

TESTING = "Testing"
TREND_WORDS = {"true": True, "false": False, "auto": "auto"}

Seed = Annotated[int, Option(help="Fixes every random choice.")]


class Task(StrEnum):
    regression = "regression"
    classification = "classification"


class Align(StrEnum):
    weekday = "weekday"
    day_of_month = "day-of-month"


def study_options(
    target: Annotated[str, Option(help="The column to predict.")],
    time: Annotated[str | None, Option(help="A date column: test on the latest rows.")] = None,
    group: Annotated[str | None, Option(help="A column whose groups are held out whole.")] = None,
    log_target: Annotated[bool, Option("--log-target", help="Count relative errors.")] = False,
    clip_negative: Annotated[
        bool, Option("--clip-negative", help="Take targets below 0 as 0.")
    ] = False,
    task: Annotated[Task | None, Option(help="Where the guess would be wrong.")] = None,
    join: Annotated[
        list[str] | None, Option(metavar="FILE[:KEY]", help="A side table. Can be repeated.")
    ] = None,
    seed: Seed = 0,
) -> dict[str, Any]:
    return given(locals(), task=task and task.value, join=join or None)


def validation_options(
    horizon: Annotated[str | None, Option(help="The period to hold out, such as 6w.")] = None,
    cutoff: Annotated[str | None, Option(help="Or the first date to hold out.")] = None,
    future: Annotated[Path | None, Option(help="Or a file with a period of that length.")] = None,
    validation: Annotated[str | None, Option(help="Or a share of the rows, or a file.")] = None,
    test: Annotated[
        str | None, Option(help="Rows to seal: a share, a file, or true for as many.")
    ] = None,
    recent: Annotated[str | None, Option(help="Use only the latest period, such as 2y.")] = None,
    baseline: Annotated[
        list[str] | None, Option(help="A column for the baseline to group by. Can be repeated.")
    ] = None,
    baseline_period: Annotated[str | None, Option(help="How far back the baseline looks.")] = None,
    history: Annotated[
        bool, Option("--history", help="Try the target's past as features.")
    ] = False,
    history_by: Annotated[
        list[str] | None, Option(help="The same, grouped by this column. Can be repeated.")
    ] = None,
    recency: Annotated[bool, Option("--recency", help="Try weighting recent rows more.")] = False,
    half_life: Annotated[str | None, Option(help="The same, with this half-life.")] = None,
    trial: Annotated[bool, Option(help="Use those two only if they win a back-test.")] = True,
    trend: Annotated[
        list[str] | None,
        Option(help="A column to follow beyond the data. Can be repeated. Or true, false or auto."),
    ] = None,
) -> dict[str, Any]:
    return given(
        locals(),
        validation=as_rows(validation),
        test=as_rows(test),
        baseline=baseline or None,
        history=history_by or history,
        recency=half_life or recency,
        trend=TREND_WORDS.get(" ".join(trend or []).lower(), trend or None),
        history_by=None,
        half_life=None,
    )


def column_options(
    drop: Annotated[list[str] | None, Option(help="A column to ignore.")] = None,
    known: Annotated[
        list[str] | None, Option(help="A column that is known in advance, and so is no leak.")
    ] = None,
    category: Annotated[
        list[str] | None, Option(help="A column of numbers that are codes.")
    ] = None,
    order: Annotated[list[str] | None, Option(help="COLUMN=Low,Medium,High")] = None,
    placeholder: Annotated[
        list[str] | None, Option(help="COLUMN=VALUE that means missing; or VALUE, in any column.")
    ] = None,
    fill: Annotated[list[str] | None, Option(help="COLUMN=VALUE that a gap stands for.")] = None,
    derive: Annotated[list[str] | None, Option(help="NAME=SQL for a new column.")] = None,
    one_hot: Annotated[int | None, Option(help="A 0/1 feature a level, up to this many.")] = None,
    fill_median: Annotated[bool, Option("--fill-median", help="Fill gaps, and flag them.")] = False,
) -> dict[str, Any]:
    placeholders: dict[str | None, list[str]] = {}
    for text in placeholder or []:
        column, _, value = text.rpartition("=")
        placeholders.setdefault(column or None, []).append(value)
    orders = named("--order", order, "size=Low,Medium,High")
    return given(
        {"drop": drop, "categories": category, "one_hot": one_hot, "fill_median": fill_median},
        order={
            name: next(csv.reader([text], skipinitialspace=True)) for name, text in orders.items()
        },
        known=known,
        placeholders=placeholders,
        fill=pairs("--fill", fill, "promotion=false"),
        derive=named("--derive", derive, "'age=sold - made'"),
    )


def forest_options(
    n_estimators: Annotated[int | None, Option("--n-estimators", "--trees", help="Trees.")] = None,
    min_samples_leaf: Annotated[int | None, Option(help="The fewest rows in a leaf.")] = None,
    max_features: Annotated[
        str | None, Option(help="Per split: a count, a share, sqrt or log2.")
    ] = None,
    max_samples: Annotated[str | None, Option(help="Rows per tree: a count or a share.")] = None,
) -> dict[str, Any]:
    return given(locals(), max_features=as_number(max_features), max_samples=as_number(max_samples))


def named(option: str, texts: list[str] | None, example: str) -> dict[str, str]:
    """Repeated NAME=TEXT options. The first = counts, since the text may hold others."""
    found = {}
    for name, _, text in (text.partition("=") for text in texts or []):
        if not text.strip():
            raise InputError(f"{option} takes a name and more, as in {example}, not {name!r}.")
        found[name.strip()] = text.strip()
    return found


def as_number(text: str | None) -> Any:
    """A count or a share; other text is left for the Study to accept or refuse."""
    for kind in int, float:
        with suppress(ValueError):
            return kind(text) if text is not None else None
    return text


def as_rows(text: str | None) -> Any:
    """Rows to hold out: 0.2, 20%, true, or else the name of a file."""
    if text and text.lower() == "true":
        return True
    percentage = as_number(text[:-1]) if text and text.endswith("%") else None
    return percentage / 100 if isinstance(percentage, int | float) else as_number(text)


StudyOptions = Annotated[dict[str, Any], Group(study_options, "The question")]
Testing = Annotated[dict[str, Any], Group(validation_options, TESTING)]
Columns = Annotated[dict[str, Any], Group(column_options, "Columns; most can be repeated")]
ForestOptions = Annotated[dict[str, Any], Group(forest_options, "The forest")]
