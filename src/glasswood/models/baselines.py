"""Finding the strongest simple forecast, from the training rows alone."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.data.clock import Clock
from glasswood.data.encoding.columns import DateColumn
from glasswood.data.encoding.schema import Schema
from glasswood.data.rows import Rows
from glasswood.data.splitting.inner import inner_split
from glasswood.data.target import Target
from glasswood.forest.loss import squared_errors
from glasswood.models.group_mean import GroupMean, Tier
from glasswood.models.keys import Key, groups_of, keys_of, label_of, named_keys, owner_of, refine
from glasswood.models.streamed.means import features_of, group_mean_of, panel_of

MOST_KEYS = 5
SHORTLIST = 12
"""After the first key, only this many of the others are tried."""

WORTH_A_KEY = 0.99
"""The squared error with one more key must be under this share of what it was."""

SEARCH_ROWS = 50_000
SEARCH_CELLS = 5_000_000
"""Wide tables and many classes are searched on fewer rows."""

SHORT_RHYTHMS = "weekday", "time of day"
"""The month would be found as a poor stand-in for a recent period."""

RECENT_DAYS = 14, 28, 91, 364
RECENT_SHARES = 1 / 16, 1 / 4


class Known(NamedTuple):
    """Encoded rows whose target is known."""

    features: NDArray[np.float64]
    targets: NDArray[Any]


@dataclass(frozen=True)
class BaselineFinder:
    target: Target
    clock: Clock | None
    horizon: float | None  # in ticks
    keys: tuple[str, ...] | None  # None to find them
    period: float | None  # in ticks; None to find it
    seed: int

    def mean(self, rows: Rows, features: NDArray[np.float64], schema: Schema) -> GroupMean:
        what = f"the {'geometric ' * self.target.is_log}mean"
        what = what if self.target.classes is None else "the commonest class"
        return self._fit(rows, features, schema, (), math.inf, what)

    def group_mean(
        self, rows: Rows, features: NDArray[np.float64], schema: Schema, columns: list[str]
    ) -> GroupMean | None:
        """None where no key and no period does better than the plain mean."""
        dense = self._dense(rows, features, schema, columns)
        keys = self._search(*dense, schema, columns)
        period = self.period or self._find_period(*dense, keys)
        if not keys and period == math.inf:
            return None
        what = "the mean" if self.target.classes is None else "the commonest class"
        what += f" by {label_of(keys)}" if keys else ""
        if self.clock and period < math.inf:
            what += f" over the last {self.clock.say_length(period)}"
        return self._fit(rows, features, schema, keys, period, what)

    def find_keys(
        self, rows: Rows, features: NDArray[np.float64], schema: Schema, columns: list[str]
    ) -> tuple[Key, ...]:
        return self._search(*self._dense(rows, features, schema, columns), schema, columns)

    def _fit(
        self,
        rows: Rows,
        features: NDArray[np.float64],
        schema: Schema,
        keys: tuple[Key, ...],
        period: float,
        description: str,
    ) -> GroupMean:
        if portion := rows.portion:
            start = -math.inf if rows.ticks is None else rows.ticks.max() - period
            return group_mean_of(portion.between(start, math.inf), schema, keys, description)
        chosen = slice(None) if period == math.inf else within(period, np.arange(rows.size), rows)
        n_outputs = self.target.n_outputs
        return GroupMean.fit(features[chosen], rows.targets[chosen], n_outputs, keys, description)

    def _dense(
        self, rows: Rows, features: NDArray[np.float64], schema: Schema, columns: list[str]
    ) -> tuple[Rows, NDArray[np.float64]]:
        """Rows to choose on, with their features. A streamed table's sample is too thin."""
        if rows.portion is None:
            return rows, features
        names = [owner_of(key, schema) for key in self._search(rows, features, schema, columns)]
        names = [name for name in names if not isinstance(schema.column(name), DateColumn)]
        n_wanted = SEARCH_ROWS if rows.ticks is None else 4 * SEARCH_ROWS
        panel = panel_of(rows, names, min(rows.size, n_wanted), self.horizon)
        return (panel, features_of(panel, schema)) if panel.size else (rows, features)

    def _search(
        self, rows: Rows, features: NDArray[np.float64], schema: Schema, columns: list[str]
    ) -> tuple[Key, ...]:
        """The user's keys; or else add the best key among `columns`, for as long as one helps."""
        if self.keys is not None:
            return named_keys(schema, self.keys)
        most = min(SEARCH_ROWS, SEARCH_CELLS // max(features.shape[1], self.target.n_outputs))
        sides = inner_split(rows, self.horizon, most, self.seed)
        if not all(map(len, sides)):
            return ()
        learnt, checked = (Known(features[side], rows.targets[side]) for side in sides)
        is_useful = repeats(learnt.features).tolist()
        candidates = [key for name in columns for key in keys_of(schema, name, SHORT_RHYTHMS)]
        candidates = [key for key in candidates if any(is_useful[key.features])]
        return add_keys(candidates, learnt, checked, self.target.n_outputs)

    def _find_period(
        self, rows: Rows, features: NDArray[np.float64], keys: tuple[Key, ...]
    ) -> float:
        if self.clock is None or rows.ticks is None:
            return math.inf
        earlier, latest = inner_split(rows, self.horizon, 4 * SEARCH_ROWS, self.seed)
        if not len(earlier):
            return math.inf
        span = float(np.ptp(rows.ticks[earlier]))
        periods = [days * self.clock.ticks_per_day for days in RECENT_DAYS]
        periods = periods if self.clock.by_day else [share * span for share in RECENT_SHARES]

        def error(period: float) -> float:
            chosen, n_outputs = within(period, earlier, rows), self.target.n_outputs
            fitted = GroupMean.fit(features[chosen], rows.targets[chosen], n_outputs, keys)
            misses = squared_errors(rows.targets[latest], fitted.predict(features[latest]))
            return float(misses.mean()) * (WORTH_A_KEY if period == math.inf else 1)

        return min([math.inf, *(period for period in periods if period < span)], key=error)


def within(period: float, among: NDArray[np.int64], rows: Rows) -> NDArray[np.int64]:
    if rows.ticks is None:
        return among
    ticks = rows.ticks[among]
    return among.compress(ticks > ticks.max() - period)


def repeats(features: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether each feature makes groups at all: neither one, nor one for nearly every row."""
    ordered = np.sort(features, axis=0)
    n_groups = 1 + ((ordered[1:] != ordered[:-1]) & ~np.isnan(ordered[:-1])).sum(axis=0)
    return np.asarray((n_groups > 1) & (n_groups <= len(features) / 2))


def add_keys(
    candidates: list[Key], learnt: Known, checked: Known, n_outputs: int
) -> tuple[Key, ...]:
    def attempt(key: Key) -> NDArray[np.float64]:
        tier = Tier.fit(refine(groups[0], learnt.features, key), learnt.targets, n_outputs)
        return tier.over(predicted, refine(groups[1], checked.features, key))

    def error(predictions: NDArray[np.float64]) -> float:
        return float(squared_errors(checked.targets, predictions).mean())

    keys: tuple[Key, ...] = ()
    predicted = GroupMean.fit(*learnt, n_outputs, ()).predict(checked.features)
    while candidates and len(keys) < MOST_KEYS:
        groups = [groups_of(side.features, keys) for side in (learnt, checked)]
        best, *candidates = sorted(candidates, key=lambda key: error(attempt(key)))[:SHORTLIST]
        if error(finer := attempt(best)) >= WORTH_A_KEY * error(predicted):
            break
        keys, predicted = (*keys, best), finer
    return keys
