"""The different values in columns of text, and the first facts about each of them."""

from itertools import accumulate
from typing import NamedTuple

import polars as pl

from glasswood.data.reading.conforming import as_levels
from glasswood.data.reading.dates import DATE
from glasswood.data.reading.formats import Format
from glasswood.data.reading.levels import level_keys
from glasswood.data.reading.numbers import NUMBER_START
from glasswood.data.reading.spellings import is_filled, without


class Census(NamedTuple):
    spellings: pl.Series
    text: pl.Series  # less outer spaces
    is_present: pl.Series  # if the column is one of numbers or dates
    is_shaped: pl.Series  # at all like a number, a date or a time
    levels: pl.Series  # what each is, if the column is one of text
    keys: pl.Series


def spellings_of(column: pl.Series) -> pl.Series:
    return column.unique().drop_nulls()


def take_census(each: list[pl.Series], missing: tuple[str, ...]) -> list[Census]:
    """Of all the columns' spellings at once, since a call costs more than a few levels do."""
    if not each:
        return []
    spellings = pl.concat(each, rechunk=True)
    text = without(spellings.str.strip_chars(), list(missing))
    is_present = is_filled(text)
    is_shaped = is_present & (text.str.contains(NUMBER_START) | text.str.contains(DATE))
    levels = as_levels(spellings, Format("text", missing=missing))
    whole = Census(spellings, text, is_present, is_shaped, levels, level_keys(spellings))
    starts = accumulate(map(len, each), initial=0)
    return [
        Census(*(facts.slice(start, len(own)) for facts in whole))
        for start, own in zip(starts, each, strict=False)
    ]
