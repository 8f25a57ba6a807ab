"""Targets as the kernels take them.

They are (rows,) or (rows, targets): finite numbers, or class numbers that count on from one
target to the next. A forest has an output for each target, or for each class of each.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.impurity import CriterionName
from glasswood.kernels.batch import Batch
from glasswood.kernels.criteria import (
    Criterion,
    Entropy,
    Gini,
    Poisson,
    SquaredError,
    SquaredErrors,
)
from glasswood.kernels.ranks import NEAR_WORDS, RankTable


def count_targets(targets: NDArray[Any]) -> int:
    return 1 if targets.ndim == 1 else int(targets.shape[1])


def count_classes(targets: NDArray[Any], criterion: CriterionName) -> int:
    return int(targets.max()) + 1 if criterion in ("gini", "entropy") else 0


def grows_as_number(criterion: CriterionName, n_targets: int, n_classes: int) -> bool:
    """With two classes, Gini is twice the squared error of "is it the second", at half the cost."""
    return (criterion, n_targets, n_classes) == ("gini", 1, 2)


def as_criterion(targets: NDArray[Any], name: CriterionName, n_classes: int) -> Criterion:
    """Always with a fresh array of one type, so that each criterion compiles once."""
    n_targets = count_targets(targets)
    if n_classes and not grows_as_number(name, n_targets, n_classes):
        labels = targets.astype(np.uint32, order="C").ravel()
        return (Gini if name == "gini" else Entropy)(labels, n_targets)
    numbers = targets.astype(np.float64, order="C").ravel()
    if name == "poisson":
        return Poisson(numbers, n_targets)
    return SquaredError(numbers) if n_targets == 1 else SquaredErrors(numbers, n_targets)


def for_each_target(table: RankTable, batch: Batch, n_targets: int) -> tuple[RankTable, Batch]:
    """With each row standing once for each target."""
    rows = table.words[:-NEAR_WORDS].reshape(-1, table.words_per_row)
    words = np.concatenate([rows.repeat(n_targets, axis=0).ravel(), table.words[-NEAR_WORDS:]])
    draws: NDArray[Any] = batch.draws[:, :, None] * n_targets + np.arange(
        n_targets, dtype=np.uint32
    )
    copies = Batch(draws.reshape(len(draws), -1), batch.seeds, batch.weights.repeat(n_targets))
    return table._replace(words=words), copies
