"""Would a smoother model do better? Finding out takes no refit."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.judging import Judged
from glasswood.analysis.trust.errors import OUT_OF_BAG, Unseen
from glasswood.forest.model import Forest
from glasswood.models.model import Predictor, ThreadedForest
from glasswood.models.pilot import LEAF_SIZES

LEAVES_PER_SPLIT = 3
"""Trees that stop at nodes of this many leaves' rows are like those with that least leaf size."""


class Step(NamedTuple):
    leaf_size: int  # for trees, which are cut short
    confidence: float  # for any other model, whose predictions are drawn towards a guess


STEPS = tuple(map(Step, LEAF_SIZES[1:], (0.75, 0.5, 0.25)))


class Shrunk(NamedTuple):
    predictor: Predictor
    guess: NDArray[np.float64]
    confidence: float
    idle: tuple[int, ...] = ()

    def predict(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.guess + self.confidence * (self.predictor.predict(features) - self.guess)


def best_step(case: Case, unseen: Unseen) -> tuple[Step | None, Judged]:
    """Smooth for as long as that helps on the unseen training rows."""
    chosen, best, features = None, unseen.judged, case.training.features[unseen.rows]
    for step in STEPS:
        model, bags = smoothed(case, unseen.predictor, step), case.subject.bags
        if unseen.name == OUT_OF_BAG and bags and isinstance(model, ThreadedForest):
            found = model.forest.predict_out_of_bag(features, unseen.rows, bags, model.n_threads)
        else:
            found = model.predict(features)
        if (judged := Judged.of(case.training, unseen.rows, found)).loss.value > best.loss.value:
            break
        if judged.loss.value < best.loss.value:  # leaves may be this large already
            chosen, best = step, judged
    return chosen, best


def smoothed(case: Case, model: Predictor, step: Step) -> Predictor:
    if isinstance(model, ThreadedForest):
        return model._replace(forest=stunted(model.forest, LEAVES_PER_SPLIT * step.leaf_size))
    return Shrunk(model, guess_of(case), step.confidence)


def stunted(forest: Forest, fewest_rows: int) -> Forest:
    """With every node of fewer rows made a leaf."""
    nodes = forest.trees.nodes.copy()
    (small,) = np.nonzero(forest.trees.weights < fewest_rows)
    nodes["left"][small] = small - forest.roots[forest.roots.searchsorted(small, "right") - 1]
    nodes["threshold"][small], nodes["question"][small] = np.inf, 0
    return replace(forest, trees=forest.trees._replace(nodes=nodes))


def guess_of(case: Case) -> NDArray[np.float64]:
    """The training rows' mean, or their class shares, as (outputs,)."""
    targets = case.training.targets
    if case.target.classes is None:
        return np.array([targets.mean()])
    return np.bincount(targets, minlength=case.target.n_outputs) / len(targets)


def guessed(case: Case, judged: Judged) -> Judged:
    return judged._replace(predicted=np.tile(guess_of(case), (len(judged.actual), 1)))
