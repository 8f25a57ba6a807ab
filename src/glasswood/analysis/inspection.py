"""What does each column hold, and how was the table read?"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from glasswood.data.reading.dates import may_be_days
from glasswood.data.reading.formats import Format, Typed, format_of
from glasswood.data.reading.loading import survey
from glasswood.data.reading.options import TYPES, ReadOptions
from glasswood.data.reading.sources import name_of
from glasswood.errors import listing
from glasswood.results.overview import Overview
from glasswood.wording import as_typed, counted, rounded

KINDS = {kind: word for word, kind in TYPES.items()}
VALUES_WIDTH = 36


def inspect(source: Any, **options: Any) -> Overview:
    """Each column's kind, range or commonest levels and missing share, and the decisions taken.

    The options are those of `gw.read`.
    """
    loaded, decisions, columns = survey(source, ReadOptions(**options))
    size = f"{counted(loaded.frame.height, 'row')} and {counted(loaded.frame.width, 'column')}"
    found = overview(columns.values(), f"{name_of(source)} has {size}.")
    return replace(found, notes=(*decisions, *found.notes, *loaded.notes))


def columns_of(frame: pl.DataFrame, formats: Mapping[str, Format], most: int) -> Overview:
    """The first of the columns that a model reads."""
    columns = [Typed(it, formats.get(it.name) or format_of(it)) for it in frame[:, :most]]
    first = f" These are the first {most}." * (frame.width > most)
    return overview(columns, f"The model reads {counted(frame.width, 'column')}.{first}")


def overview(columns: Collection[Typed], headline: str) -> Overview:
    taken = {it.values.name: decisions_about(it) for it in columns}
    lines = [describe(it) | {"decisions": "; ".join(taken[it.values.name])} for it in columns]
    return Overview(table=pl.DataFrame(lines), headline=headline, notes=tuple(grouped(taken)))


def describe(column: Typed) -> dict[str, Any]:
    values, kind = column.values, column.format.kind
    present = values.drop_nans().drop_nulls() if values.dtype.is_float() else values.drop_nulls()
    is_plain = not (values.dtype.is_nested() or values.dtype.is_object())
    if present.is_empty() or not is_plain:
        summary = ""
    elif kind in ("text", "truths") or values.dtype == pl.Binary:
        summary = commonest(present)
    else:
        summary = " to ".join(map(extreme, dict.fromkeys([present.min(), present.max()])))
    return {
        "column": values.name,
        "kind": KINDS.get(kind, str(values.dtype.base_type()).lower()) if len(present) else "empty",
        "missing": 1 - len(present) / len(values),
        "distinct": present.n_unique() if is_plain else None,
        "values": summary,
    }


def extreme(value: object) -> str:
    text = as_typed(value)
    if isinstance(value, float):
        return rounded(value) if len(text) > 9 else text
    return text.removesuffix("+00:00").removesuffix(":00") if text.count(":") > 1 else text


def commonest(values: pl.Series) -> str:
    """As many of the commonest levels as fit in a cell."""
    counts = (
        values.alias("level")
        .value_counts()
        .top_k(VALUES_WIDTH, by=["count", "level"], reverse=[False, True])
    )
    ranked = counts.sort("count", "level", descending=[True, False])["level"]
    text = ", ".join(map(as_typed, ranked))
    return text if len(text) <= VALUES_WIDTH else f"{text[: VALUES_WIDTH - 1].rsplit(', ', 1)[0]}…"


def decisions_about(column: Typed) -> list[str]:
    found = column.format
    shown = {
        "Day first": found.kind == "dates" and found.day_first is True,
        "Month first": found.kind == "dates" and found.day_first is False,
        "Times in UTC": getattr(column.values.dtype, "time_zone", None) == "UTC",
        "Decimal comma": found.kind == "numbers" and found.decimal == ",",
        "Numbers, which --type can make dates": may_be_dates(column.values),
        f"Amounts in {found.unit}": found.unit is not None,
    }
    return [*(decision for decision, is_so in shown.items() if is_so), *column.decisions]


def may_be_dates(values: pl.Series) -> bool:
    return bool(re.search("(?i)date|day|time", values.name)) and may_be_days(values)


def grouped(decisions: dict[str, list[str]]) -> list[str]:
    """Each decision once, with the columns that it concerns."""
    columns = defaultdict(list)
    for name, taken in decisions.items():
        for decision in taken:
            columns[decision].append(name)
    return [f"{listing(names, most=6)}: {decision}." for decision, names in columns.items()]
