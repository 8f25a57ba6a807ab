"""Columns as centred numbers on one scale, for methods that go by variance."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.columns import Column, DateColumn, EmptyColumn, NumberColumn
from glasswood.data.encoding.expansion import count_unordered_levels
from glasswood.data.encoding.inverse import decode, is_plain_number
from glasswood.data.encoding.kinds import Kind
from glasswood.data.encoding.schema import Schema
from glasswood.errors import InputError, check_count, listing
from glasswood.wording import counted

MOST_LEVELS = 30
LARGEST = 1e150
"""Beyond this, squares overflow."""

FEWEST_NUMBERED, FEWEST_NAMED = 30, 200
"""It takes this many columns to suggest one instrument: fewer if they are pixel1, pixel2, ..."""

MOST, LIKE, FAR = 0.8, 4, 10
"""In a shared unit, most ranges are like the median one, and none is far above it."""


@dataclass(frozen=True, eq=False)
class Measures:
    """A *measure* is a number, a date, a place in an order, or a 0/1 flag for one level.

    The methods take `values`, which are (rows, columns): the first feature of each column.
    """

    columns: tuple[Column, ...]
    sources: NDArray[np.int64]  # (measures,): the column of each, ascending
    levels: NDArray[np.int64]  # (measures,): the level that it flags, or -1
    ends: NDArray[np.float64]  # (2, measures): the finite extremes, which stand in for infinities
    means: NDArray[np.float64]
    scales: NDArray[np.float64]  # 0 where the column never varied
    is_standardised: bool

    @classmethod
    def fit(
        cls, columns: Sequence[Column], values: NDArray[Any], standardise: object, one_hot: int
    ) -> Self:
        one_hot = min(check_count("one_hot", one_hot, least=0), max(2, len(values) // 2))
        ends = finite_ends(columns, values)
        is_standardised = wants_standardising(standardise, columns, ends)
        pairs = [
            (position, level)
            for position, column in enumerate(columns)
            if is_standardised or is_plain_number(column) or isinstance(column, EmptyColumn)
            if (n_levels := count_unordered_levels(column)) <= one_hot
            for level in range(n_levels) or [-1]
        ]
        sources, levels = np.array(pairs, np.int64).reshape(-1, 2).T
        zeros, ones = np.zeros(len(pairs)), np.ones(len(pairs))
        ends = np.where(levels < 0, ends[:, sources], [zeros, ones])
        raw = cls(tuple(columns), sources, levels, ends, zeros, ones, is_standardised)
        return raw._centred(raw._spread_out(values))

    def _centred(self, matrix: NDArray[np.float64]) -> Self:
        is_known = ~np.isnan(matrix)
        with np.errstate(invalid="ignore"):  # an empty column has no mean
            means = matrix.sum(axis=0, where=is_known) / is_known.sum(axis=0)
        is_constant = ~(self.ends[0] < self.ends[1])
        means[is_constant] = self.ends[0, is_constant]  # which a sum would only come close to
        matrix -= means
        matrix[~is_known] = 0
        variances = np.einsum("rm,rm->m", matrix, matrix) / len(matrix)
        # A column's flags share one scale, so that it counts once however many levels it has.
        spreads = np.sqrt(np.bincount(self.sources, variances))[self.sources]
        if not spreads.any():
            raise InputError(
                f"No column that can be used varies among the {counted(len(matrix), 'sample')}. "
                "Components need numbers, dates or text of a few levels, in rows that differ."
            )
        return replace(
            self, means=means, scales=spreads if self.is_standardised else np.sign(spreads)
        )

    @property
    def left_out(self) -> list[str]:
        """A note, if any column has no measure."""
        used = set(self.sources.tolist())
        names = [column.name for at, column in enumerate(self.columns) if at not in used]
        reason = (
            "text of too many levels (see one_hot=)"
            if self.is_standardised
            else "not in the numbers' shared unit (see standardise=)"
        )
        return [f"Left out {listing(names, most=6)}: {reason}."] if names else []

    def apply(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """(rows, measures), with a gap at the mean."""
        matrix = self._spread_out(values)
        matrix -= self.means
        matrix /= np.where(self.scales > 0, self.scales, np.inf)
        matrix[np.isnan(matrix)] = 0
        return matrix

    def unscaled(self, matrix: NDArray[np.float64]) -> NDArray[np.float64]:
        return matrix * self.scales + self.means

    def to_frame(self, unscaled: NDArray[np.float64]) -> pl.DataFrame:
        """The columns in their own units. Text takes its likeliest level."""
        positions, firsts = np.unique(self.sources, return_index=True)
        columns = []
        for position, part in zip(positions, np.split(unscaled, firsts[1:], axis=1), strict=True):
            column, feature = self.columns[position], part[:, 0]
            if count_unordered_levels(column):
                is_gap = 1 - part.sum(axis=1) > part.max(axis=1)
                feature = np.where(is_gap, np.nan, part.argmax(axis=1))
            columns.append(decode(column, feature))
        return pl.DataFrame(columns)

    def _spread_out(self, values: NDArray[Any]) -> NDArray[np.float64]:
        matrix = values[:, self.sources].astype(np.float64, copy=False)
        flags = self.levels >= 0
        matrix[:, flags] = matrix[:, flags] == self.levels[flags]
        if (is_infinite := np.isinf(matrix)).any():
            np.copyto(matrix, matrix.clip(*self.ends), where=is_infinite)
        return matrix


def number_columns(names: Sequence[str]) -> tuple[Column, ...]:
    """Those of a plain array."""
    return tuple(NumberColumn(name, Kind("numbers")) for name in names)


def first_features(schema: Schema | None, features: NDArray[Any]) -> NDArray[Any]:
    """Of a date, that is the time elapsed."""
    if schema is None or not any(isinstance(column, DateColumn) for column in schema.columns):
        return features
    return features[:, [span.start for span in schema.features_of.values()]]


def finite_ends(columns: Sequence[Column], values: NDArray[Any]) -> NDArray[np.float64]:
    """(2, columns), with NaN for a column that has no finite value."""
    if np.isinf(values).any():
        values = np.where(np.isinf(values), np.nan, values)
    ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)], np.float64)
    for position in np.flatnonzero((np.abs(ends) > LARGEST).any(axis=0)).tolist():
        name = columns[position].name
        raise InputError(f"Column {name!r} has values beyond ±{LARGEST:g}. Use larger units.")
    return ends


def wants_standardising(
    given: object, columns: Sequence[Column], ends: NDArray[np.float64]
) -> bool:
    if isinstance(given, bool | np.bool_):
        return bool(given)
    if not isinstance(given, str) or given != "auto":
        raise InputError(f"standardise must be True, False or 'auto', not {given!r}.")
    ranges = ends[1] - ends[0]
    numbers = [
        at for at, column in enumerate(columns) if is_plain_number(column) and ranges[at] > 0
    ]
    if len(numbers) < max(FEWEST_NUMBERED, MOST * np.count_nonzero(ranges > 0)):
        return True
    stems = Counter(re.sub(r"\d+", "", columns[at].name) for at in numbers)
    is_family = len(numbers) >= FEWEST_NAMED or max(stems.values()) >= MOST * len(numbers)
    ratios = ranges[numbers] / np.median(ranges[numbers])
    are_like = np.mean((ratios >= 1 / LIKE) & (ratios <= LIKE)) >= MOST and ratios.max() <= FAR
    return not (is_family and are_like)
