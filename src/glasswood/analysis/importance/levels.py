"""The levels of a category, ranked as if each were a yes/no column."""

from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.importance.lineup import table_of
from glasswood.analysis.importance.rises import Estimates, Numbers, Sample
from glasswood.data.encoding.columns import CategoryColumn
from glasswood.data.encoding.options import several
from glasswood.errors import InputError
from glasswood.wording import as_typed

MOST_LEVELS = 100
"""Of one column. The commonest are ranked."""


class Levels(NamedTuple):
    """Those of one column in some rows, the commonest first. A gap is one too."""

    column: str
    features: Numbers
    names: list[str]
    numbers: Numbers  # of each row's level; -1 past the commonest

    @classmethod
    def of(cls, case: Case, name: str, sample: Sample) -> Self:
        column, span = case.schema.column(name), case.schema.features_of[name]
        values = sample.part.frame[name].gather(sample.numbers)
        if isinstance(column, CategoryColumn):  # to the model, a new level is a gap
            codes = pl.Series(column.codes(values), nan_to_null=True).cast(pl.Int64)
            values = column.values.gather(codes)
        elif values.dtype.is_float():
            values = values.fill_nan(None)
        _, firsts, numbers, counts = np.unique(
            values.rank("dense").fill_null(0),
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        if len(counts) > MOST_LEVELS and not isinstance(column, CategoryColumn):
            raise InputError(
                f"{name!r} is a quantity with over {MOST_LEVELS} values, so it has no levels. Ask "
                "for its dependence, or if they are codes, name it in the Study's categories=."
            )
        commonest, places = (
            np.argsort(-counts, kind="stable")[:MOST_LEVELS],
            np.full_like(counts, -1),
        )
        places[commonest] = np.arange(len(commonest))
        names = [as_typed(value) for value in values.gather(firsts[commonest])]
        return cls(name, np.arange(span.start, span.stop), names, places[numbers])


def levels_asked(case: Case, asked: Any, sample: Sample) -> list[Levels]:
    """Of the columns that are named or, given True, of every category."""
    if asked is True:
        asked = [it.name for it in case.schema.columns if isinstance(it, CategoryColumn)]
    if not (names := dict.fromkeys(map(str, several(asked)))):
        raise InputError("There is no category to rank the levels of. Name a column in levels=.")
    return [Levels.of(case, name, sample) for name in names]


def table_of_levels(columns: list[Levels], found: Estimates) -> pl.DataFrame:
    labels = {
        "column": [it.column for it in columns for _ in it.names],
        "level": [name for it in columns for name in it.names],
    }
    counts = np.concatenate([np.bincount(it.numbers + 1)[1:] for it in columns])
    table = table_of(labels, found).with_columns(rows=counts)
    return table.sort("importance", descending=True, maintain_order=True)
