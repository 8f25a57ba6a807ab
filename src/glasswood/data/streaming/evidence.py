"""What a piece shows of its columns' types, so that they can be settled for the whole table."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from glasswood.data.reading.census import spellings_of
from glasswood.data.reading.conforming import as_levels
from glasswood.data.reading.loading import Loaded
from glasswood.data.reading.numbers import CODE
from glasswood.data.reading.stacking import stacked
from glasswood.data.reading.table import Table

SAMPLE_ROWS, SAMPLE_CELLS = 1_000, 20_000
FULLY_SAMPLED = 50
"""Pieces. Later ones give fewer and fewer rows, which bounds the evidence."""

MOST_SPELLINGS, MOST_ODD, MOST_IN_ALL = 2_000, 20, 20_000


class Evidence(NamedTuple):
    sample: Table  # rows in their true proportions, and the piece's notes
    spellings: dict[str, pl.Series]  # of text: all of them, unless they are many
    oddities: dict[str, pl.Series]  # some codes such as 007, and some that are no numbers
    text_bytes: dict[str, int]
    size: int
    file: str

    @classmethod
    def of(cls, table: Table, compacted: pl.DataFrame, file: str, number: int) -> Self:
        """For the piece with this number."""
        frame, spellings, oddities = table.frame, {}, {}
        texts = [column for column in frame if column.dtype == pl.String]
        for column in texts:
            dtype = compacted[column.name].dtype
            found = dtype.categories if isinstance(dtype, pl.Enum) else column.drop_nulls()
            spellings[column.name] = found.clear() if len(found) > MOST_SPELLINGS else found
            oddities[column.name] = odd_among(found)
        n_bytes = {it.name: int(it.str.len_bytes().cast(pl.Int64).sum()) for it in texts}
        sample = replace(table, frame=sampled(frame, number))
        return cls(sample, spellings, oddities, n_bytes, len(frame), file)


def sampled(frame: pl.DataFrame, number: int) -> pl.DataFrame:
    """Random rows; and for each column that they would show as empty, one with a value."""
    most = min(SAMPLE_ROWS, SAMPLE_CELLS // max(1, frame.width))
    most = 1 + int(most * min(1, FULLY_SAMPLED / (1 + number)))
    rows = np.random.default_rng(number).choice(len(frame), min(most, len(frame)), False)
    unseen = (frame[it.name] for it in frame[rows] if not it.count())
    firsts = [it.is_not_null().arg_true()[0] for it in unseen if it.count()]
    return frame[np.union1d(rows, np.array(firsts, np.int64))]


def odd_among(text: pl.Series) -> pl.Series:
    codes = text.filter(text.str.contains(CODE))
    words = text.filter(text.cast(pl.Float64, strict=False).is_null())
    return pl.concat(
        [it.head(MOST_SPELLINGS).unique().sort().head(MOST_ODD) for it in (codes, words)]
    )


def as_one_table(evidence: Sequence[Evidence]) -> Table:
    """The samples, and below them the spellings that they lack. Its rows are not real ones."""
    table = stacked([it.sample for it in evidence])
    columns = []
    for column in table.frame:
        if column.dtype == pl.String:
            usual = thinned(it.spellings.get(column.name) for it in evidence)
            odd = thinned(it.oddities.get(column.name) for it in evidence)
            others = pl.concat([usual, odd]).unique(maintain_order=True)
            column = pl.concat([column, others.filter(~others.is_in(column.implode()))])
        columns.append(column)
    longest = max(map(len, columns), default=0)
    table.frame = pl.DataFrame([it.extend_constant(None, longest - len(it)) for it in columns])
    return table


def merged_levels(table: Table, loaded: Loaded) -> dict[str, pl.Series]:
    """The levels of each column in which loading the table made one of several spellings."""
    found = {}
    for column in loaded.frame:
        if column.dtype == table.frame[column.name].dtype == pl.String:
            levels = spellings_of(column)
            written = as_levels(spellings_of(table.frame[column.name]), loaded.formats[column.name])
            if len(levels) < len(spellings_of(written)):
                found[column.name] = levels
    return found


def thinned(each: Iterable[pl.Series | None]) -> pl.Series:
    found = pl.concat([pl.Series(dtype=pl.String), *(it for it in each if it is not None)])
    distinct = found.unique(maintain_order=True)
    return distinct.gather_every(1 + len(distinct) // MOST_IN_ALL)
