"""Predictions beside what really happened, for the forest and its baselines alike."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.metrics import Measure, loss
from glasswood.models.learner import FOREST, GROUP_MEAN, MEAN, Part

MOST_JUDGED = 100_000
"""Held-out rows are sampled down to this many, so that the cost of a score is bounded."""


class Judged(NamedTuple):
    frame: pl.DataFrame
    actual: NDArray[Any]
    predicted: NDArray[np.float64]  # (rows, outputs)
    clusters: NDArray[np.int64]

    @classmethod
    def of(cls, part: Part, chosen: NDArray[np.int64], predicted: NDArray[np.float64]) -> Self:
        """Less any rows with no prediction."""
        judged = cls(
            part.frame[chosen], part.targets[chosen], predicted, part.rows.clusters[chosen]
        )
        return judged.where(~np.isnan(predicted[:, 0]))

    @classmethod
    def pooled(cls, parts: Sequence["Judged"]) -> Self:
        """Of splits that share no cluster."""
        frames, actual, predicted, clusters = zip(*parts, strict=True)
        starts = np.cumsum([0, *(numbers.max() + 1 for numbers in clusters)])
        return cls(
            pl.concat(frames, how="diagonal_relaxed"),
            np.concatenate(actual),
            np.concatenate(predicted),
            np.concatenate([numbers + starts[at] for at, numbers in enumerate(clusters)]),
        )

    @property
    def loss(self) -> Measure:
        return loss(self.actual, self.predicted)

    def where(self, is_wanted: NDArray[np.bool_]) -> Self:
        if is_wanted.all():
            return self
        arrays: list[Any] = [values[is_wanted] for values in self[1:]]
        return type(self)(self.frame.filter(is_wanted), *arrays)


class Gap(NamedTuple):
    """The difference between two models' scores on the same rows."""

    value: float
    error: float | None  # its standard error

    @classmethod
    def of(cls, difference: Measure, *clusterings: NDArray[np.int64]) -> Self:
        """With the widest error: periods can differ by more than their own rows would suggest."""
        errors = [difference.standard_error(clusters) for clusters in clusterings]
        return cls(difference.value, max((it for it in errors if it is not None), default=None))

    def could_be_chance(self, margin: float) -> bool:
        return self.error is None or abs(self.value) <= margin * self.error


def judge(case: Case, models: Sequence[str] = (FOREST, MEAN, GROUP_MEAN)) -> dict[str, Judged]:
    """Each model's predictions for the same held-out rows. With no groups, theirs is the mean."""
    part = case.validation
    chosen = case.some_of(part.rows, MOST_JUDGED)
    features = part.features[chosen]
    first, *others = (case.subject.predictor(name).predict(features) for name in models)
    judged = Judged.of(part, chosen, first)
    return dict(
        zip(models, [judged, *(judged._replace(predicted=it) for it in others)], strict=True)
    )


def pool(splits: Sequence[dict[str, Judged]]) -> dict[str, Judged]:
    return {name: Judged.pooled([split[name] for split in splits]) for name in splits[0]}
