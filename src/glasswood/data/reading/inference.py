"""Deciding what a column of text holds, from all of its values."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, cast

import polars as pl

from glasswood.data.reading.census import Census, spellings_of, take_census
from glasswood.data.reading.conforming import as_levels, conform, spelled_out
from glasswood.data.reading.dates import are_dates, are_times, may_be_days, plain_dates
from glasswood.data.reading.formats import Format, Typed, format_of, is_text
from glasswood.data.reading.levels import merge_spellings
from glasswood.data.reading.numbers import (
    are_codes,
    are_numbers,
    common_unit,
    plain_numbers,
    without_unit,
)
from glasswood.data.reading.options import TYPES, ReadOptions
from glasswood.data.reading.spellings import GAPS, are_truths, truth_pair, without
from glasswood.data.reading.table import SAMPLE_ROWS, Table
from glasswood.data.reading.zones import on_local_clock
from glasswood.errors import listing
from glasswood.wording import counted

NEARLY_ALL = 0.9
FEW_WORDS, MANY_VALUES = 3, 30
FEWEST_IDS = 100
FEWEST_ROWS_FOR_THREADS = 100_000
DATE_IN_NAME = re.compile(r"(?i:(?<![a-z])(?<!to.)date)(?![a-z])|(?<=[a-z])(?<!To)Date(?![a-z])")
"""As a word, so not in "candidate"; and not in "sales to date"."""


class Unclear(NamedTuple):
    """A column whose kind takes a look at each different value."""

    text: pl.Series
    spellings: pl.Series


def infer_all(columns: list[pl.Series], table: Table, options: ReadOptions) -> dict[str, Typed]:
    """Each column as numbers, dates, times, booleans or text."""
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        each = pool.map if len(table.frame) >= FEWEST_ROWS_FOR_THREADS else map
        found = list(each(partial(at_a_glance, table=table, options=options), columns))
        unclear = [it for it in found if isinstance(it, Unclear)]
        counts = take_census([it.spellings for it in unclear], options.missing)
        texts = [it.text for it in unclear]
        rest = each(partial(from_census, table=table, options=options), texts, counts)
        typed = [it if isinstance(it, Typed) else next(rest) for it in found]
    return {
        it.name: finished(it, own, table, options) for it, own in zip(columns, typed, strict=True)
    }


def finished(column: pl.Series, typed: Typed, table: Table, options: ReadOptions) -> Typed:
    if is_text(column) and getattr(typed.values.dtype, "time_zone", None):
        return typed._replace(values=on_local_clock(typed.values, column))
    return as_numbered_days(typed, table) if is_named_date(column, table, options) else typed


def is_named_date(column: pl.Series, table: Table, options: ReadOptions) -> bool:
    is_guessed = (table.separator or column.dtype == pl.String) and column.name not in options.types
    return bool(is_guessed and DATE_IN_NAME.search(column.name))


def as_numbered_days(typed: Typed, table: Table) -> Typed:
    """Under a name that says so, 20240131 and a spreadsheet's 45322 are dates."""
    if not may_be_days(typed.values):
        return typed
    days = conform(typed.values, Format("dates", missing=typed.format.missing), table, None)
    return days._replace(notes=typed.notes, decisions=("Numbers read as dates",))


def at_a_glance(column: pl.Series, table: Table, options: ReadOptions) -> Typed | Unclear:
    if column.name in options.types:
        kind = TYPES[options.types[column.name]]
        values = column if format_of(column).kind == kind else spelled_out(column)
        return read_as(values, Format(kind, is_verbatim=kind == "text"), table, options)
    if column.dtype == pl.Categorical and are_dates(spellings_of(column).cast(pl.String)).all():
        column = column.cast(pl.String)
    if isinstance(column.dtype, pl.Categorical | pl.Enum):
        return as_categories(column, options.missing)
    if column.dtype != pl.String:
        return read_as(column, format_of(column), table, options)
    if not options.missing:
        if (moments := plain_dates(column)) is not None:
            return Typed(moments, Format("dates", options.day_first))
        if plain := plain_numbers(column, options.decimal):
            return Typed(plain[0], Format("numbers", decimal=plain[1] or options.decimal))
    if is_free_text(column):
        return read_as(column, Format("text"), table, options)
    return Unclear(column, spellings_of(column))


def from_census(column: pl.Series, census: Census, table: Table, options: ReadOptions) -> Typed:
    found, doubt = examine(column, census)
    if found.kind != "text":
        return read_as(column, found, table, options)
    typed = as_text(column, census, options.missing)
    return typed._replace(decisions=(doubt, *typed.decisions)) if doubt else typed


def read_as(values: pl.Series, found: Format, table: Table, options: ReadOptions) -> Typed:
    decimal = options.decimal or ("." if values.dtype.is_float() and table.marks else None)
    known = found._replace(day_first=options.day_first, decimal=decimal, missing=options.missing)
    return conform(values, known, table, options.decimal)


def as_labels(column: pl.Series, typed: Typed, options: ReadOptions) -> Typed:
    """Classes keep their spelling, unless they are plain numbers or truths."""
    if column.dtype != pl.String or typed.format.kind in ("text", "truths"):
        return typed
    text = without(column.str.strip_chars(), list(options.missing))
    if plain_numbers(text, options.decimal):
        return typed
    return as_text(column, take_census([spellings_of(column)], options.missing)[0], options.missing)


def as_categories(column: pl.Series, missing: tuple[str, ...]) -> Typed:
    """The levels stand. If one is such as ?, later tables must not take it for missing."""
    if missing:
        column = without(column.cast(pl.String), list(missing)).cast(column.dtype)
    levels = spellings_of(column).cast(pl.String)
    found = Format("text", missing=missing, truths=truth_pair(levels))
    return Typed(column, found._replace(is_verbatim=not as_levels(levels, found).equals(levels)))


def is_mostly_distinct(n_distinct: int, column: pl.Series) -> bool:
    return n_distinct > max(FEWEST_IDS, (len(column) - column.null_count()) / 2)


def is_free_text(column: pl.Series) -> bool:
    """A quick answer for a long column of names or ids, which would be costly to list."""
    if len(column) <= 30 * SAMPLE_ROWS:
        return False
    sample = column.sample(SAMPLE_ROWS, seed=0, with_replacement=True).drop_nulls()
    if sample.n_unique() <= 0.95 * len(sample):
        return False
    found, doubt = examine(sample, take_census([spellings_of(sample)], ())[0])
    are_words = found.kind == "text" and not doubt
    return are_words and is_mostly_distinct(cast(int, column.approx_n_unique()), column)


def examine(column: pl.Series, census: Census) -> tuple[Format, str | None]:
    """The column's kind and, if it is text that might be taken for something else, the reason."""
    spellings, text = census.spellings, census.text
    if not census.is_present.all():
        spellings, text = spellings.filter(census.is_present), text.filter(census.is_present)
    if are_truths(text):
        return Format("truths"), None
    if are_mostly_words(column, census):
        return Format("text"), None
    doubt = None
    for found, fits in candidates(text):
        if found.kind == "numbers" and are_codes(text.filter(fits)):
            return Format("text"), "Codes, kept as text"
        words = text.filter(~fits)
        n_strays = count(column, spellings.filter(~fits))
        n_fitting = count(column, spellings.filter(fits)) if n_strays else len(column)
        if are_strays(words, int(fits.sum()), n_strays, n_fitting, found.unit is not None):
            return found, None
        if n_fitting > n_strays:
            doubt = f"Not {found.kind}, because of {listing(words.sort(), most=3)}"
    return Format("text"), doubt


def are_mostly_words(column: pl.Series, census: Census) -> bool:
    """Both among the different values and among the rows."""
    if not census.is_shaped.any():
        return True
    shaped = census.spellings.filter(census.is_shaped)
    words = census.spellings.filter(census.is_present & ~census.is_shaped)
    return len(words) > len(shaped) and count(column, words) > count(column, shaped)


def candidates(text: pl.Series) -> Iterator[tuple[Format, pl.Series]]:
    """Each kind that some of the spellings fit, with those that do."""
    if (fits := are_dates(text)).any():
        yield Format("dates"), fits
    if (fits := are_times(text)).any():
        yield Format("times"), fits
    fits = are_numbers(text)
    if 2 * fits.sum() < len(text) and (unit := common_unit(text)):
        yield Format("numbers", unit=unit), are_numbers(without_unit(text, unit))
    if fits.any():
        yield Format("numbers"), fits


def count(column: pl.Series, spellings: pl.Series) -> int:
    return int(column.is_in(spellings.implode()).sum()) if len(spellings) else 0


def are_strays(
    words: pl.Series, n_values: int, n_strays: int, n_fitting: int, has_unit: bool
) -> bool:
    """Whether the words among the values are accidents, rather than levels such as 0, a and b."""
    if n_fitting >= NEARLY_ALL * (n_fitting + n_strays):
        return n_values > len(words)
    if has_unit or len(words) > FEW_WORDS or n_values < FEW_WORDS * len(words):
        return False
    is_varied = n_values >= MANY_VALUES or (n_values >= 10 and n_fitting > n_strays)
    return is_varied or n_strays == len(words)


def as_text(column: pl.Series, census: Census, missing: tuple[str, ...]) -> Typed:
    """Levels, each in its commonest spelling. Ids may differ by case alone, so they stay apart."""
    found, spellings = Format("text", missing=missing), census.spellings
    if not census.levels.equals(spellings):
        column = as_levels(column, found)
        gaps = spellings.filter(spellings.str.strip_chars().is_in(GAPS[1:])).str.strip_chars()
        decisions = [f"{listing(gaps.unique().sort())} read as missing"] if len(gaps) else []
        spellings = spellings_of(column)
    else:
        decisions = []
    has_twins = census.keys.n_unique() < len(census.keys)
    if has_twins and not is_mostly_distinct(len(spellings), column):
        column, merged = merge_spellings(column)
        if merged:
            spellings = spellings_of(column)
            rarer, level = next(iter(merged.items()))
            decisions.append(f"Merged {counted(len(merged), 'spelling')}: {rarer!r} is {level!r}")
    if (spellings == "NA").any():
        decisions.append("'NA' kept as a level")
    return Typed(column, found._replace(truths=truth_pair(spellings)), (), tuple(decisions))
