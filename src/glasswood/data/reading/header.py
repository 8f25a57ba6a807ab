"""Finding the row of names among the first rows of a file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, count
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.reading.dates import DATE, TIME
from glasswood.data.reading.numbers import are_numbers
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.spellings import is_filled
from glasswood.data.reading.table import ROW_LABEL
from glasswood.errors import listing
from glasswood.wording import counted

Row: TypeAlias = Sequence[str]

MOST_TITLE_ROWS = 50
ROWS_TO_RULE_OUT_CHANCE = 5


class Header(NamedTuple):
    row: int  # where the table starts
    first_data_row: int
    names: list[str]  # empty where the file gives none
    notes: list[str]
    decisions: list[str]


class Head:
    """The first rows that are not empty, and what kind of thing each cell holds."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.usual_length = Counter(map(len, reversed(rows))).most_common(1)[0][0]
        self.width = max(map(len, rows))
        self.cells = flatten(rows, self.width)
        filled = self._grid(is_filled(self.cells))
        self.is_value = filled & self._grid(are_values(self.cells))
        self.is_word = filled & ~self.is_value
        body = slice(-max(1, len(rows) // 2), None)
        self.is_typed = self.is_value[body].sum(axis=0) > 9 * self.is_word[body].sum(axis=0)

    def _grid(self, mask: pl.Series) -> NDArray[np.bool_]:
        return mask.to_numpy().reshape(-1, self.width)

    def n_names(self, row: int) -> int:
        return len(set(self.rows[row]) - {""})

    def n_words_over_values(self, row: int) -> int:
        return int((self.is_word[row] & self.is_typed).sum())

    def values(self, row: int) -> list[str]:
        """The row's numbers and dates, in columns of such."""
        return list(compress(self.rows[row], self.is_value[row] & self.is_typed))

    def is_series(self, row: int) -> bool:
        """Whether its values are headings, such as years or 0, 1, 2, unlike those below."""
        values, below = self.values(row), range(row + 1, len(self.rows))
        n_fewest = 1 if self.is_word[row].any() else 2
        if len(set(values)) < max(len(values), n_fewest) or not below:
            return False
        tests = [are_years, are_days, are_positions]
        tests += [are_rising] if len(below) >= ROWS_TO_RULE_OUT_CHANCE else []
        return any(
            test(values) and 20 * sum(test(self.values(other)) for other in below) < len(below)
            for test in tests
        )

    def is_data(self, row: int) -> bool:
        if self.n_words_over_values(row) or self.is_series(row):
            return False
        if self.is_typed.any():
            return bool(self.values(row))
        # Among words alone, a name does not come again in its own column.
        cells = self.rows[row]
        others = [other for other in self.rows[row + 1 :] if other != cells]
        recurs = [
            any(cell in other[at : at + 1] for other in others) for at, cell in enumerate(cells)
        ]
        return 2 * sum(recurs) > len(cells)

    def is_clearly_names(self, row: int) -> bool:
        return self.is_series(row) or (self.n_words_over_values(row) > 0 and not self.values(row))

    def is_units(self, row: int) -> bool:
        """Whether the row, unlike the rest, has kg, $ or dashes in place of values."""
        if row + 1 >= len(self.rows) or self.values(row) or self.width == 1:
            return False
        if (self.is_word[row + 1 :] & self.is_word[row] & self.is_typed).any():
            return False
        n_words = self.n_words_over_values(row)
        if (self.is_word[row] & ~self.is_typed).any():
            return n_words > 1 and self.n_names(row) > 2
        return n_words > 0 or set("".join(self.rows[row])) == {"-"}


def find_header(head: Head, options: ReadOptions) -> Header:
    row = 0 if options.skip_rows is not None else count_titles(head)
    has_names = not head.is_data(row) if options.header is None else options.header
    notes: list[str] = []
    decisions = []
    if row:
        title = next(filter(None, head.rows[0]))
        decisions.append(f"Skipped {counted(row, 'title row')}, from {title[:60]!r}.")
    if not has_names:
        decisions.append("The first row is data, so the columns are numbered.")
        return Header(row, row, [""] * len(head.rows[row]), notes, decisions)
    if has_units := options.header is None and head.is_units(row + 1):
        notes.append(
            f"Left out the row below the header, which holds units or labels: "
            f"{listing(filter(None, head.rows[row + 1]), most=4)}. "
            "To keep it, use --header (header=True in Python)."
        )
    return Header(row, row + 1 + has_units, list(head.rows[row]), notes, decisions)


def count_titles(head: Head) -> int:
    """Titles are emptier than the row of names below them."""
    last = min(len(head.rows) - 1, MOST_TITLE_ROWS)
    start = next((row for row in range(last) if not is_remark(head, row)), last)
    start = start if head.usual_length > 2 or not head.is_data(start) else 0
    fullest = head.n_names(start)
    for row in range(start + 1, last + 1):
        if (n_names := head.n_names(row)) > fullest:
            is_plausible = (
                n_names >= 2 * fullest
                and row < len(head.rows) - 1
                and len(head.rows[row]) == head.usual_length
                and head.rows[start][0] != ""
                and not head.is_data(row)
            )
            if is_plausible or head.is_clearly_names(row):
                start = row
            fullest = n_names
    return start


def is_remark(head: Head, row: int) -> bool:
    cells = head.rows[row]
    return len(cells) != head.usual_length > 1 and (len(cells) == 1 or cells[0].startswith("#"))


def are_years(values: list[str]) -> bool:
    return bool(values) and all(re.fullmatch(r"(19|20)\d\d", value) for value in values)


def are_days(values: list[str]) -> bool:
    return bool(values) and all(
        re.match(r"\d+[-/]\w|\d* ?[A-Za-z]{3}.*\d", text) for text in values
    )


def are_positions(values: list[str]) -> bool:
    return len(values) > 2 and all(value == str(at) for at, value in enumerate(values))


def are_rising(values: list[str]) -> bool:
    """In even steps, as ages, doses or wavelengths do."""
    try:
        steps = np.diff(np.array(values, float))
    except ValueError:
        return False
    return len(steps) > 1 and steps[0] > 0 and np.allclose(steps, steps[0])


def flatten(rows: Sequence[Row], width: int) -> pl.Series:
    padded = [cell for row in rows for cell in (*row, *[""] * (width - len(row)))]
    return pl.Series(padded, dtype=pl.String)


def are_values(cells: pl.Series) -> pl.Series:
    """Whether each cell is a number, a date, a time or a truth, rather than a word."""
    is_value = cells.cast(pl.Float64, strict=False).is_not_null()
    others = cells.filter(~is_value).unique()
    is_shaped = others.str.contains(DATE) | others.str.contains(TIME)
    is_truth = others.str.to_lowercase().is_in(["true", "false"])
    return is_value | cells.is_in(
        others.filter(are_numbers(others) | is_shaped | is_truth).implode()
    )


def distinct_names(given: Sequence[str]) -> list[str]:
    """A name for every column, and no name twice."""
    blank_first = ROW_LABEL if any(given) else "column_1"
    taken, names = set(given), {}
    for number, cell in enumerate(given, start=1):
        name = stem = cell or (blank_first if number == 1 else f"column_{number}")
        suffixes = count(2)
        while name in names or (name != cell and name in taken):
            name = f"{stem}_{next(suffixes)}"
        names[name] = number
    return list(names)
