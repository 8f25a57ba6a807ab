"""A table whose rows and columns are known, but whose text is not yet interpreted."""

from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from glasswood.data.reading.numbers import are_numbers, weigh_marks
from glasswood.data.reading.spellings import is_filled

SAMPLE_ROWS = 1_000
ROW_LABEL = "(row label)"
"""What a column with no name is called: pandas and R leave that of row labels unnamed."""


@dataclass(eq=False)
class Table:
    frame: pl.DataFrame
    separator: str | None = None
    marks: set[str] = field(default_factory=set)  # the decimal marks of numbers already parsed
    notes: list[str] = field(default_factory=list)  # what the user could not foresee
    decisions: list[str] = field(default_factory=list)  # what is routine
    n_rows_lost: int = 0  # empty ones above the last row, whose removal moved others up
    is_partial: bool = False  # whether other pieces hold more of its rows

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark that the columns of numbers prove, if they agree."""
        marks = set(self.marks)
        for column in self.frame.iter_columns():
            if column.dtype == pl.String and len(marks) < 2:
                sample = column.drop_nulls().head(SAMPLE_ROWS).str.strip_chars()
                shown, _ = weigh_marks(sample)
                if shown - marks and are_numbers(sample.filter(is_filled(sample))).all():
                    marks |= shown
        return marks.pop() if len(marks) == 1 else None
