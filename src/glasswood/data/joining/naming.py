"""From the names that the user typed to columns and keys."""

import re
from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from glasswood.data.joining.keys import Key, key_between, zone_of
from glasswood.data.joining.specs import Join
from glasswood.data.reading.formats import format_of
from glasswood.errors import InputError, unknown_column


def folded(name: str) -> str:
    """Store ID, store_id and StoreId are one name."""
    return re.sub(r"[\s_.-]", "", name).casefold()


def find_name(name: str, columns: Sequence[str]) -> str | None:
    if name in columns:
        return name
    alike = [column for column in columns if folded(column) == folded(name)]
    return alike[0] if len(alike) == 1 else None


def column(name: str, frame: pl.DataFrame, table: str = "side") -> pl.Series:
    if (found := find_name(name, frame.columns)) is None:
        raise InputError(f"In the {table} table: {unknown_column(name, frame.columns)}")
    return frame[found]


def free_name(wanted: str, taken: Iterable[str]) -> str:
    used, name, number = {name.casefold() for name in taken}, wanted, 1
    while name.casefold() in used:
        name = f"{wanted}_{(number := number + 1)}"
    return name


def split_names(names: str | Sequence[str], known: Sequence[str], marks: str = ",+") -> list[str]:
    """Text is a list of names, unless the commas or plus signs belong to a column's own name."""
    if not isinstance(names, str):
        return list(names)
    if not marks or names in known or all(find_name(name, known) for name in names.split("=")):
        return [names]
    return [name for part in names.split(marks[0]) for name in split_names(part, known, marks[1:])]


def split_pair(text: str, main: pl.DataFrame) -> tuple[str, str]:
    left, _, right = text.partition("=")
    return (text, text) if text in main.columns else (left, right or left)


def named_keys(join: Join, main: pl.DataFrame, side: pl.DataFrame, time: str | None) -> list[Key]:
    """The keys that the user gave, if any, and then the time of an as-of join."""
    if isinstance(join.on, Mapping):
        names = list(join.on.items())
    else:
        texts = split_names(join.on or [], main.columns + side.columns)
        names = [split_pair(text, main) for text in texts]
    if isinstance(join.as_of, str):
        names.append(split_pair(join.as_of, main))
    pairs = [(column(left, main, "main").name, column(right, side).name) for left, right in names]
    clock = None
    if join.as_of:
        clock = pairs[-1] if isinstance(join.as_of, str) else find_clock(pairs, main, side, time)
    exact = [pair for pair in dict.fromkeys(pairs) if pair != clock]
    keys = [checked_key(main[left], side[right], as_of=False) for left, right in exact]
    return [*keys, checked_key(main[clock[0]], side[clock[1]], as_of=True)] if clock else keys


def find_clock(
    pairs: list[tuple[str, str]], main: pl.DataFrame, side: pl.DataFrame, time: str | None
) -> tuple[str, str]:
    """The time of an as-of join: among the keys, or else the only one that it could be."""
    main_dates, side_dates = date_columns(main), date_columns(side)
    times = [time] if time in main.columns else main_dates
    for options in (
        [pair for pair in pairs if pair[0] == time],
        [pair for pair in pairs if pair[0] in main_dates],
        [(name, twin) for name in times if (twin := find_name(name, side.columns))],
        [(name, other) for name in times for other in side_dates],
    ):
        if len(options) == 1:
            return options[0]
    raise InputError(
        "It is not clear which columns hold the time. Name them, the main table's first, as in "
        "FILE:asof=sold=date or gw.Join(table, as_of='sold=date')."
    )


def date_columns(frame: pl.DataFrame) -> list[str]:
    return [values.name for values in frame if format_of(values).kind == "dates"]


def checked_key(main: pl.Series, side: pl.Series, *, as_of: bool) -> Key:
    if key := key_between(main, side, as_of=as_of):
        return key
    advice = "An as-of time is dates or numbers in both." if as_of else "Choose another key."
    if format_of(main).kind == format_of(side).kind == "dates":
        advice = "Give both a time zone, as in 2024-01-31T09:00-05:00, or neither."
    raise InputError(
        f"The main table's {main.name!r} holds {contents(main)} and the side table's "
        f"{side.name!r} holds {contents(side)}, which cannot be matched. {advice}"
    )


def contents(values: pl.Series) -> str:
    if zone := zone_of(values.dtype):
        return f"times in {zone}"
    words = {"truths": "true or false", "other": f"{values.dtype} values"}
    kind = format_of(values).kind
    return "times without a zone" if values.dtype == pl.Datetime else words.get(kind, kind)
