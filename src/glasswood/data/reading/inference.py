"""Deciding what a column of text holds, from all of its values."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import polars as pl

from glasswood.data.reading.dates import are_dates, is_day_first, parse_dates
from glasswood.errors import InputError, listing
from glasswood.wording import counted

BLANKS = ["", "-", "--", ".", "?", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "<na>"]
"""Missing among numbers and dates. Among words they stay words: NA is Namibia."""

TRUTHS = {"true": True, "false": False}
NOT_A_PLAIN_WORD = r"(?i)\d|^(true|false|[-+]?inf(inity)?)$"
CODE = r"^0\d+$|^\d{19,}$"
DRESSED_NUMBER = r"""(?x)^ [-+\u2212(]? \p{Sc}? \s? [-\u2212]?
    (?: \d{1,3} (?:[.,'\u2019\s]\d{3})+ | \d+ ) (?:[.,]\d+)?
    \s? [%\p{Sc}]? [-)]? $"""
NEARLY_ALL = 0.9


class Inferred(NamedTuple):
    values: pl.Series
    note: str | None = None  # about the values that did not fit
    day_first: bool | None = None  # how its dates were written


def infer(column: pl.Series, day_first: bool | None) -> Inferred:
    """The column as numbers, dates, booleans or text."""
    if (
        column.dtype == pl.Categorical
        and are_dates(column.unique().drop_nulls().cast(pl.String)).all()
    ):
        column = column.cast(pl.String)
    if column.dtype != pl.String:
        return Inferred(column, day_first=day_first)
    text = column.str.strip_chars()
    match kind_of(text):
        case "truths":
            return convert(text, parse_truths, "true or false")
        case "dates":
            return convert_dates(text, day_first)
        case "numbers":
            return convert(text, parse_numbers, "numbers")
    return Inferred(text.replace("", None))


def kind_of(text: pl.Series) -> Literal["truths", "dates", "numbers", "text"]:
    # Each distinct spelling is examined once, weighted by how often it occurs.
    found = text.alias("text").value_counts()
    found = found.filter(is_filled(found["text"]))
    spellings, counts = found["text"], found["count"].to_numpy()

    def nearly_all(mask: pl.Series) -> bool:
        return bool(counts[mask.to_numpy()].sum() >= NEARLY_ALL * counts.sum() > 0)

    if not nearly_all(spellings.str.contains(NOT_A_PLAIN_WORD)):
        return "text"
    if parse_truths(spellings).null_count() == 0:
        return "truths"
    if nearly_all(are_dates(spellings)):
        return "dates"
    is_number = parse_numbers(spellings).is_not_null() | spellings.str.contains(DRESSED_NUMBER)
    is_code = spellings.str.contains(CODE).any() and spellings.str.contains(r"^-?\d+$").all()
    return "numbers" if nearly_all(is_number) and not is_code else "text"


def convert_dates(text: pl.Series, day_first: bool | None, *, is_settled: bool = False) -> Inferred:
    """Unless the order is settled, the column's own dates overrule `day_first`."""
    if not is_settled:
        day_first = is_day_first(text.unique(maintain_order=True), day_first)
    dates = convert(text, partial(parse_dates, day_first=day_first), "dates")
    return dates._replace(day_first=day_first)


def convert(text: pl.Series, parse: Callable[[pl.Series], pl.Series], kind: str) -> Inferred:
    """Parse a column by way of its distinct spellings. Those that do not fit become missing."""
    spellings = text.unique(maintain_order=True)
    spellings = spellings.filter(is_filled(spellings))
    values = parse(spellings)
    parsed = text.replace_strict(spellings, values, default=None, return_dtype=values.dtype)
    strays = spellings.filter(values.is_null())
    if strays.is_empty():
        return Inferred(parsed)
    if values.dtype.is_numeric():
        refuse_dressed_numbers(text, strays)
    n_strays = int(text.is_in(strays.implode()).sum())
    note = (
        f"Column {text.name!r} holds {kind}, apart from {counted(n_strays, 'value')} treated as "
        f"missing: {listing(strays, most=4)}."
    )
    return Inferred(parsed, note)


def is_filled(text: pl.Series) -> pl.Series:
    return ~text.str.to_lowercase().is_in(BLANKS).fill_null(True)


def parse_numbers(text: pl.Series) -> pl.Series:
    text = text.str.normalize("NFKC")  # full-width digits
    integers, floats = text.cast(pl.Int64, strict=False), text.cast(pl.Float64, strict=False)
    return integers if integers.null_count() == floats.null_count() else floats


def parse_truths(text: pl.Series) -> pl.Series:
    return text.str.to_lowercase().replace_strict(TRUTHS, default=None, return_dtype=pl.Boolean)


def refuse_dressed_numbers(text: pl.Series, others: pl.Series) -> None:
    """Taken as text or as missing, 1,234 or $5 would quietly give a wrong model."""
    dressed = others.filter(others.str.contains(DRESSED_NUMBER))
    if len(dressed):
        row = text.is_in(dressed.implode()).arg_max() or 0
        raise InputError(
            f"Column {text.name!r} has the number {text[row]!r} in row {row + 1:,}. Write numbers "
            "plainly, such as 1234.5, with no thousands separator, decimal comma or unit, "
            "or drop the column."
        )
