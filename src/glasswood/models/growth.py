"""Growing one of our estimators on encoded rows, here or on a cluster."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from glasswood.data.clock import Ticks
from glasswood.data.encoding.schema import Schema
from glasswood.data.rows import Rows
from glasswood.data.streaming.crews import Crew, Job
from glasswood.data.target import Target
from glasswood.errors import InputError, listing
from glasswood.estimators.parameters import resolve_threads
from glasswood.forest.bags import Bags
from glasswood.forest.model import Forest
from glasswood.models.model import ThreadedForest
from glasswood.models.trend import Trend

Weigher: TypeAlias = Callable[[Ticks], NDArray[np.float64]]

SHARES_PER_WORKER = 2
LIGHTEST = 40
"""Half-lives. Older rows weigh the same, and so never nothing."""


class Lesson(NamedTuple):
    features: NDArray[np.float64]
    targets: NDArray[Any]  # class numbers, or numbers on the model's scale
    weights: NDArray[np.float64] | None = None
    groups: NDArray[np.int64] | None = None

    @classmethod
    def of(
        cls,
        rows: Rows,
        features: NDArray[np.float64],
        chosen: NDArray[np.int64] | slice = slice(None),
        half_life: float | None = None,
    ) -> Self:
        ticks = None if rows.ticks is None else rows.ticks[chosen]
        weigh = weigher(ticks, half_life)
        weights = weigh(ticks) if weigh and ticks is not None else None
        groups = None if rows.groups is None else rows.groups[chosen]
        return cls(features[chosen], rows.targets[chosen], weights, groups)


def weigher(ticks: Ticks | None, half_life: float | None) -> Weigher | None:
    """By age, counted from the latest of these ticks."""
    return partial(by_age, ticks.max(), half_life) if half_life and ticks is not None else None


def by_age(latest: float, half_life: float, ticks: Ticks) -> NDArray[np.float64]:
    weights: NDArray[np.float64] = 0.5 ** ((latest - ticks) / half_life).clip(0, LIGHTEST)
    return weights


class Growth(NamedTuple):
    model: Any  # unfitted
    schema: Schema
    target: Target
    trend: Trend

    def on(
        self, lesson: Lesson, trees: range | None = None, **settings: Any
    ) -> tuple[Forest, Bags]:
        """The model's trees, or just those with these numbers. `settings` replace its own."""
        model, schema, target, trend = self
        model = clone(model).set_params(**settings)
        if target.classes is not None and isinstance(model.class_weight, Mapping):
            model.class_weight = by_class_number(model.class_weight, target.classes.to_list())
        model.schema_ = schema  # by which monotonic_cst finds its columns
        # A number of rows to draw cannot be met in whole groups.
        counts_rows = isinstance(getattr(model, "max_samples", None), int | np.integer)
        groups = None if counts_rows else lesson.groups
        features, targets = trend.remainder(lesson.features, lesson.targets)
        model.fit_encoded(features, targets, lesson.weights, schema.categories, groups, trees=trees)
        forest = replace(model.forest_, trend=trend.lines)
        if target.classes is not None:  # a class may occur only in rows that the forest never met
            forest = forest.widened(model.classes_, target.n_outputs)
        return forest, model.bags_

    def threaded(self, forest: Forest) -> ThreadedForest:
        return ThreadedForest(forest, resolve_threads(getattr(self.model, "n_jobs", None)))

    def shared_out(self, lesson: Lesson, crew: Crew) -> tuple[Forest, Bags]:
        """The same forest as `on` gives. Each worker has all the rows, and grows some trees."""
        n_trees = self.model.n_estimators
        size = -(-n_trees // (SHARES_PER_WORKER * crew.n_workers))
        jobs = [Job([], range(n_trees)[at : at + size]) for at in range(0, n_trees, size)]
        done = crew.run(partial(grow_share, self, lesson), jobs, "Growing trees")
        forests, bags = zip(*(answer for _, answer in done), strict=True)
        return Forest.joined(forests), bags[0]


def grow_share(
    growth: Growth, lesson: Lesson, _: list[Any], trees: range
) -> tuple[tuple[()], tuple[Forest, Bags]]:
    return (), growth.on(lesson, trees, n_jobs=1, oob_score=False)


def by_class_number(weights: Mapping[Any, float], classes: list[Any]) -> dict[int, float]:
    if unknown := [label for label in weights if label not in classes]:
        raise InputError(f"class_weight names {listing(unknown)}, but no class is so called.")
    return {number: weights.get(label, 1) for number, label in enumerate(classes)}
