"""What every analysis is given: a fitted model, its training rows, and rows to judge it on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from glasswood.data.encoding.schema import Schema
from glasswood.data.splitting.splitter import Split
from glasswood.data.target import Target
from glasswood.forest.model import Forest
from glasswood.models.learner import Fitted, Learner, Part


@dataclass(frozen=True, eq=False)
class Case:
    fitted: Fitted
    validation: Part
    held_out: str  # which rows validate, in words

    @classmethod
    def of(cls, learner: Learner, split: Split) -> Self:
        fitted = learner.fit(split.training)
        return cls(fitted, fitted.encode(split.validation), split.description)

    @property
    def learner(self) -> Learner:
        return self.fitted.learner

    @property
    def training(self) -> Part:
        return self.fitted.training

    @property
    def schema(self) -> Schema:
        return self.fitted.featuriser.schema

    @property
    def target(self) -> Target:
        return self.learner.data.target

    @property
    def time(self) -> str | None:
        clock = self.learner.data.clock
        return clock.name if clock else None

    @property
    def forest(self) -> Forest:
        return self.fitted.forest.forest

    def predict(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        """(rows, outputs), on the model's scale."""
        return self.fitted.forest.predict(features)

    def predict_out_of_bag(self, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        """For these training rows; NaN for a row that every tree saw."""
        features, n_threads = self.training.features[rows], self.fitted.forest.n_threads
        return self.forest.predict_out_of_bag(features, rows, self.fitted.bags, n_threads)

    def random(self) -> np.random.Generator:
        """A fresh stream, so that an answer does not depend on what was asked before it."""
        return np.random.default_rng(self.learner.forest["random_state"])

    def sample(self, n_rows: int, most: int) -> NDArray[np.int64]:
        """At most `most` row numbers, ascending, at a cost that does not grow with `n_rows`."""
        if n_rows <= most:
            return np.arange(n_rows)
        return np.sort(self.random().choice(n_rows, most, replace=False))
