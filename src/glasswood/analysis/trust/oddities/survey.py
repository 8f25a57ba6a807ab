"""Which values each column holds, and how often, in a sample of the usual rows."""

from typing import NamedTuple, Self

import numpy as np

from glasswood.analysis.case import Case, remembered
from glasswood.analysis.codes import Floats, Numbers, codes_of
from glasswood.data.encoding.columns import DateColumn
from glasswood.wording import percent

MOST_ROWS, MOST_CELLS = 20_000, 4_000_000


class Counts(NamedTuple):
    codes: Floats  # one for each row
    distinct: Floats  # the finite ones, ascending
    sizes: Numbers  # their numbers of rows

    @classmethod
    def of(cls, codes: Floats) -> Self:
        return cls(codes, *np.unique(codes[np.isfinite(codes)], return_counts=True))


class Survey(NamedTuple):
    rows: Numbers
    columns: dict[str, Counts]  # the user's own, except dates


@remembered
def survey(case: Case) -> Survey:
    columns, own = case.schema.columns, set(case.usual.rows.frame.columns)
    rows = case.some_of(case.usual.rows, min(MOST_ROWS, MOST_CELLS // len(columns)))
    own -= {case.time, *case.schema.recipe.derived}
    names = [it.name for it in columns if it.name in own and not isinstance(it, DateColumn)]
    return Survey(rows, {name: Counts.of(codes_of(case, name, rows)) for name in names})


@remembered
def target_counts(case: Case) -> Counts:
    """Of all the usual rows, in a quantity's own units."""
    return Counts.of(case.target.as_written(case.usual.targets).to_numpy())


def share_of_rows(case: Case, share: float) -> str:
    return f"{percent(share)} of {'training' if case.has_training else 'validation'} rows"
