"""Reading a column as the kind of thing that it is known to hold."""

from collections import Counter
from collections.abc import Callable

import polars as pl

from glasswood.data.reading import numbers
from glasswood.data.reading.dates import (
    dates_if_midnight,
    parse_dates,
    parse_numbered_days,
    parse_times,
    plain_dates,
)
from glasswood.data.reading.day_order import day_order, leader
from glasswood.data.reading.formats import Format, Typed, is_text
from glasswood.data.reading.options import option
from glasswood.data.reading.spellings import GAPS, is_filled, parse_truths, without
from glasswood.data.reading.table import Table
from glasswood.errors import InputError, listing
from glasswood.tallies import Tally
from glasswood.wording import counted

MOST_LISTED = 4
KIND_NAMES = {"truths": "true or false", "times": "times of day"}


def conform(values: pl.Series, wanted: Format, table: Table, decimal: str | None) -> Typed:
    """The column as the kind that is wanted, if it is text. `decimal` is the user's own choice."""
    typed = Typed(values, wanted)
    if wanted.kind == "text":
        return Typed(as_levels(values, wanted), wanted)
    if wanted.kind == "dates" and values.dtype.is_numeric():
        given = without_numbers(values, wanted.missing) if wanted.missing else values
        days = convert(spelled_out(given), parse_numbered_days, wanted)
        return typed if days.notes else days._replace(values=dates_if_midnight(days.values))
    if is_text(values) and wanted.kind != "other":
        text = without(values.cast(pl.String).str.strip_chars(), list(wanted.missing))
        if wanted.kind == "numbers":
            typed = read_numbers(text, wanted, table, decimal)
        elif wanted.kind == "dates":
            typed = read_dates(text, wanted, table)
        else:
            typed = convert(text, parse_truths if wanted.kind == "truths" else parse_times, wanted)
    if wanted.unit == "%" and (is_text(values) or table.separator):
        typed = doubt_bare_percentages(typed, values)
    if wanted.missing and typed.values.dtype.is_numeric():
        return typed._replace(values=without_numbers(typed.values, wanted.missing))
    return typed


def doubt_bare_percentages(typed: Typed, written: pl.Series) -> Typed:
    if not typed.values.dtype.is_numeric() or written.cast(pl.String).str.contains("%").any():
        return typed
    if (large := typed.values.filter(typed.values.abs() > 1)).is_empty():
        return typed
    note = (
        f"Column {written.name!r} held percentages, read as fractions, so its bare {large[0]:g} "
        f"counts as {large[0]:.0%}. If it means {large[0]:g}%, write the sign."
    )
    return typed._replace(notes=(*typed.notes, note))


def spelled_out(column: pl.Series) -> pl.Series:
    """pandas holds whole numbers with gaps as floats, but 12.0 is not how anyone writes them."""
    try:
        text = column.cast(pl.String)
    except pl.exceptions.PolarsError:
        raise InputError(
            f"Column {column.name!r} holds {column.dtype}, which cannot be given another type."
        ) from None
    return text.str.strip_suffix(".0") if column.dtype.is_float() else text


def as_levels(values: pl.Series, wanted: Format) -> pl.Series:
    if wanted.truths and (
        is_text(values) or values.dtype.is_numeric() or values.dtype == pl.Boolean
    ):
        values = values.cast(pl.String)
        levels = parse_truths(values.str.strip_chars()).cast(pl.UInt32)
        values = pl.Series(values.name, wanted.truths).gather(levels).fill_null(values)
    if not is_text(values) or (
        wanted.is_verbatim and not wanted.missing and values.dtype != pl.String
    ):
        return values
    gaps = [""] if wanted.is_verbatim else GAPS
    text = values.cast(pl.String)
    return without(text if wanted.is_verbatim else text.str.strip_chars(), [*gaps, *wanted.missing])


def without_numbers(values: pl.Series, missing: tuple[str, ...]) -> pl.Series:
    """-200 is missing however it is written."""
    unwanted = pl.Series(missing).str.replace(",", ".").cast(pl.Float64, strict=False)
    if values.dtype.is_integer():
        unwanted = unwanted.filter(unwanted == unwanted.round())
    return without(values, unwanted.cast(values.dtype, strict=False).drop_nulls())


def read_dates(text: pl.Series, wanted: Format, table: Table) -> Typed:
    if (moments := plain_dates(text)) is not None:
        return Typed(moments, wanted)
    day_first, note = day_order(text.unique(maintain_order=True), wanted.day_first)
    if table.is_partial and wanted.day_first not in (None, day_first):
        # Pieces whose dates fit either order will have been read the other way.
        raise InputError(
            f"Column {text.name!r} has dates with the {leader(bool(day_first))} first, unlike "
            "those expected. If all are so, say so with --day-first or --month-first (day_first=)."
        )
    found = wanted._replace(day_first=day_first)
    typed = convert(text, lambda spellings: parse_dates(spellings, day_first), found)
    return typed._replace(notes=(*typed.notes, note)) if note else typed


def read_numbers(text: pl.Series, wanted: Format, table: Table, chosen: str | None) -> Typed:
    if plain := numbers.plain_numbers(text, chosen):
        return Typed(plain[0], wanted._replace(decimal=plain[1] or wanted.decimal))
    spellings = numbers.without_unit(text.unique(maintain_order=True).drop_nulls(), wanted.unit)
    decimal = chosen or find_decimal(spellings, wanted.decimal, table)

    def parse(spellings: pl.Series) -> pl.Series:
        bare = numbers.without_unit(spellings, wanted.unit)
        values = numbers.parse_numbers(bare, decimal or ".", is_strict=chosen is not None)
        # Only these two words: among numbers, T may be a trace of rain and F a grade.
        truths = bare.str.to_lowercase().replace_strict({"false": 0, "true": 1}, default=None)
        return values.fill_null(truths.cast(values.dtype))

    return with_signs(convert(text, parse, wanted._replace(decimal=decimal)), spellings)


def with_signs(typed: Typed, spellings: pl.Series) -> Typed:
    """Say what became of currency and percent signs."""
    found = spellings.filter(spellings.str.contains("[1-9]")).str.extract(f"({numbers.CURRENCY}|%)")
    signs = found.drop_nulls().unique(maintain_order=True).to_list()
    if len(signs) > 1:
        remark = f"mixes {listing(signs, most=4)}. No amount was converted"
    elif signs == ["%"] and found.has_nulls():
        remark = "has a percent sign on only some values. 5% was read as 0.05, and 5 as 5"
    else:
        words = ["Percentages read as fractions" if s == "%" else f"Amounts in {s}" for s in signs]
        found_format = typed.format._replace(unit="%") if signs == ["%"] else typed.format
        return typed._replace(format=found_format, decisions=tuple(words))
    return typed._replace(notes=(*typed.notes, f"Column {spellings.name!r} {remark}."))


def find_decimal(spellings: pl.Series, expected: str | None, table: Table) -> str | None:
    """By the column's own values, or else the file's, the training table's, or convention."""
    marks, unclear = numbers.weigh_marks(spellings)
    if len(marks) == 1:
        return marks.pop()
    if unclear.is_empty():
        return expected
    if not marks and (decimal := table.decimal or usual_decimal(spellings, expected, table)):
        return decimal
    raise InputError(
        f"In column {spellings.name!r}, the mark in {unclear[0]!r} could set off decimals or "
        f"thousands. Name the decimal mark, '.' or ',', with {option('decimal')}."
    )


def usual_decimal(spellings: pl.Series, expected: str | None, table: Table) -> str | None:
    has_commas = spellings.str.contains(",", literal=True).any()
    if table.separator == ";":  # the sign of a country with decimal commas, but no proof
        return None if has_commas and expected == "." else expected
    # Decimals that lose their trailing zeros, as in 987 beside 1,234, would have shown 1,5 too.
    are_thousands = table.separator == "," or spellings.str.contains("[$£]|^-?[0-9]{2,3}$").any()
    return expected or ("." if are_thousands or not has_commas else None)


def convert(text: pl.Series, parse: Callable[[pl.Series], pl.Series], found: Format) -> Typed:
    """Parse a column by way of its distinct spellings. Those that do not fit become missing."""
    spellings = text.unique(maintain_order=True)
    spellings = spellings.filter(is_filled(spellings))
    values = parse(spellings)
    parsed = text.replace_strict(spellings, values, default=None, return_dtype=values.dtype)
    strays = spellings.filter(values.is_null())
    if strays.is_empty():
        return Typed(parsed, found)
    counts = Counter(dict.fromkeys(strays.head(MOST_LISTED + 1), 0))
    counts[strays[0]] = int(text.is_in(strays.implode()).sum())
    return Typed(parsed, found, (Tally(counts, on_strays, text.name, found.kind),))


def on_strays(counts: Counter[str], name: str, kind: str) -> str:
    """Only the sum of the counts means anything."""
    examples = f"{', such as' if len(counts) > MOST_LISTED else ':'} "
    return (
        f"Column {name!r} holds {KIND_NAMES.get(kind, kind)}, apart from "
        f"{counted(counts.total(), 'value')} treated as missing"
        f"{examples}{listing(list(counts)[:MOST_LISTED])}."
    )
