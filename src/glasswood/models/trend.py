"""Fitting a trend: a straight line in each of a few features, with a forest on the remainder."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.data.encoding.columns import Column, DateColumn
from glasswood.data.encoding.inverse import is_plain_number
from glasswood.data.encoding.schema import Schema
from glasswood.estimators.forests import RandomForestRegressor
from glasswood.forest.line import Line
from glasswood.models.course import Course, Floats, means_in_order

MOST_ROWS, MOST_CELLS, FEWEST_ROWS = 2_000, 100_000, 500
N_FORESTS, N_TREES, LEAF_SIZE = 2, 4, 10
N_PASSES = 4
ECHO = 0.5
"""A feature that tells this share of where a row lies along the trend only repeats it."""

REACH = 10
"""Ranges of the training values, beyond which a line is flat: 9999-12-31 is no forecast."""

EDGE_ROWS = 30
SEASONS, TWO_YEARS = ("month", "week", "day of year"), 720


class Trend(NamedTuple):
    lines: tuple[Line, ...] = ()
    course: Course = Course()  # along the first line, with like rows compared

    def remainder(self, features: Floats, targets: NDArray[Any]) -> tuple[Floats, NDArray[Any]]:
        """What the trees learn from.

        Their outermost leaves set the level for all that lies beyond, so the outermost rows are
        given one value, which no split can part.
        """
        if not self.lines:
            return features, targets
        targets = targets - sum(line.of(features) for line in self.lines)
        features = features.copy(order="K")
        for values in (features[:, line.feature] for line in self.lines):
            if len(known := np.sort(values[is_known := np.isfinite(values)])):
                count = min(EDGE_ROWS, len(known) // 8)
                values[is_known] = values[is_known].clip(known[count], known[-1 - count])
        return features, targets


NO_TREND = Trend()


def can_trend(column: Column) -> bool:
    """Whether its first feature measures distances: the number itself, or the time elapsed."""
    return not column.ranks if isinstance(column, DateColumn) else is_plain_number(column)


def trend_features(schema: Schema, names: Sequence[str]) -> list[int]:
    """Of those columns that the schema has, and that can carry a trend."""
    spans = schema.features_of
    return [spans[it].start for it in names if it in spans and can_trend(schema.column(it))]


def fit_trend(
    features: Floats, targets: Floats, along: Sequence[int], categories: Mapping[int, int]
) -> Trend:
    """A first fit is corrected by comparing like rows, so a changing mix of rows is no trend."""
    most = min(MOST_ROWS, max(FEWEST_ROWS, MOST_CELLS // features.shape[1]))
    rows = some_rows(len(targets), most)
    along = [at for at in along if len(np.unique(finite(features[rows, at]))) > 1]
    for at in along:
        low, high = fences(finite(values := features[rows, at]), 0.25, 3)
        rows = rows[np.isfinite(values) & (low <= values) & (values <= high)]
    if not along or len(rows) <= len(along) + 1:
        return NO_TREND
    features, is_never_negative, targets = features[rows], targets.min() >= 0, targets[rows]
    places = features[:, along] - features[:, along].mean(axis=0)
    slopes = robust_slopes(places, targets)
    controls = np.where(are_echoes(features, along), 0, features)
    apart, left = places, tamed(targets - places @ slopes)
    for _ in range(N_FORESTS):
        within = less_like_rows(controls, left, categories)
        apart, left = np.column_stack([within(it) for it in apart.T]), within(left)
        correction = robust_slopes(apart, left)
        slopes, left = slopes + correction, left - apart @ correction

    lines = tuple(
        line_through(at, features[:, at], slope)._replace(stops_at_zero=bool(is_never_negative))
        for at, slope in zip(along, slopes, strict=True)
    )
    return Trend(lines, Course.of(places[:, 0], apart[:, 0], left + apart[:, 0] * slopes[0]))


def sceptical_trend(schema: Schema, features: Floats, targets: Floats, name: str) -> Trend:
    """Until the year has come round twice, any wandering could be put down to the season."""
    along, features = trend_features(schema, [name]), features.copy()
    if along and isinstance(column := schema.column(name), DateColumn):
        days = finite(features[:, along[0]])
        if not len(days) or np.ptp(days) < TWO_YEARS:
            features[:, along[0] + np.flatnonzero(np.isin(column.parts, SEASONS))] = 0
    return fit_trend(features, targets, along, schema.categories)


def line_through(feature: int, values: Floats, slope: float) -> Line:
    centre, least, most = values.mean(), values.min(), values.max()
    low, high = least - REACH * (most - least), most + REACH * (most - least)
    return Line(feature, float(slope), float(centre), float(low), float(high))


def are_echoes(features: Floats, along: Sequence[int]) -> NDArray[np.bool_]:
    """Such as a running id or the year. Rows that are alike in these have no trend to show."""
    found = np.zeros(features.shape[1], np.bool_)
    for values in features.T[list(along)]:
        in_order = features[np.argsort(values)]
        found |= (in_order[1:] >= in_order[:-1]).all(axis=0)
        found |= means_in_order(values, features).var(axis=0) > ECHO * values.var()
    return found


def less_like_rows(
    features: Floats, targets: Floats, categories: Mapping[int, int]
) -> Callable[[Floats], Floats]:
    """What takes from each row's value the mean of the rows that share its leaves."""
    model = RandomForestRegressor(
        N_TREES, min_samples_leaf=LEAF_SIZE, max_features=None, random_state=0, n_jobs=1
    )
    leaves = model.fit_encoded(features, targets, None, categories).forest_.leaves(features, 1)
    sizes = np.bincount(leaves.ravel())[leaves]

    def within(values: Floats) -> Floats:
        sums = np.bincount(leaves.ravel(), values.repeat(N_TREES))[leaves]
        return np.asarray(values - (sums / sizes).mean(axis=1))

    return within


def robust_slopes(places: Floats, targets: Floats) -> Floats:
    """Least squares, with the far residuals drawn in. The columns of `places` are centred."""
    scales = np.abs(places).max(axis=0).clip(min=np.finfo(np.float64).tiny)
    inverse, slopes = np.linalg.pinv(places / scales), np.zeros(places.shape[1])
    for _ in range(N_PASSES):
        residuals = tamed(targets - places @ slopes)
        slopes += inverse @ (residuals - residuals.mean()) / scales
    return slopes


def some_rows(n_rows: int, most: int = MOST_ROWS) -> NDArray[np.int64]:
    """In random order."""
    return np.random.default_rng(0).choice(n_rows, min(n_rows, most), replace=False)


def tamed(values: Floats) -> Floats:
    return values.clip(*fences(values, 0.1, 0.5))


def fences(values: Floats, tail: float, widths: float) -> tuple[float, float]:
    """Tukey's. There are none where most values are the same."""
    low, high = np.quantile(values, [tail, 1 - tail]) if len(values) else (0, 0)
    margin = widths * (high - low) or np.inf
    return float(low - margin), float(high + margin)


def finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]
