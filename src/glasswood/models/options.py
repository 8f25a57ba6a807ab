"""What the user can say about the baselines and the forest's use of time."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glasswood.data.dataset import Dataset
from glasswood.data.encoding.options import several
from glasswood.data.splitting.design import Design
from glasswood.errors import InputError, check_count
from glasswood.models.baselines import BaselineFinder
from glasswood.models.learner import Learner

FOREST_DEFAULTS = {"n_estimators": 100, "max_features": "auto"}
HALF_LIVES = 2
"""In the training period, unless the user gives a half-life."""


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """Keywords of `gw.Study`, which describes them."""

    baseline: Any = None
    baseline_period: Any = None
    history: Any = False
    recency: Any = False
    trial: bool = True

    def check_keys(self, unused: Collection[str | None]) -> None:
        for name in *names(self.baseline), *names(self.history):
            if name in unused:
                raise InputError(
                    f"{name!r} is the target, the group or dropped, so it is not used to predict "
                    "and cannot be a key of the baseline or the history. Choose another key."
                )


def learner_for(
    data: Dataset, design: Design, options: ModelOptions, forest: dict[str, Any], seed: int
) -> Learner:
    def in_ticks(option: str, given: Any) -> float:
        clock, ticks = data.clock, design.holdout.training.ticks
        if clock is None or ticks is None:
            raise InputError(f"{option} needs a time column. Name one with --time.")
        if given is True:
            return float(np.ptp(ticks) or 1) / HALF_LIVES
        return clock.length(clock.span(option, given), np.unique(ticks))

    period, half_life, history = None, None, None
    if options.baseline_period is not None:
        period = in_ticks("baseline_period", options.baseline_period)
    keys = None if options.baseline is None else names(options.baseline)
    finder = BaselineFinder(data.target, data.clock, design.length, keys, period, seed)
    if options.recency not in (None, False):
        half_life = in_ticks("recency", options.recency)
    if options.history is not None and options.history is not False:
        check_history(data, design)
        history = (
            finder if options.history is True else replace(finder, keys=names(options.history))
        )
    if "class_weight" in forest and data.target.classes is None:
        raise InputError(f"{data.target.name!r} is a quantity, so class_weight does not apply.")
    forest = FOREST_DEFAULTS | forest | {"random_state": seed}
    check_count("n_estimators", forest["n_estimators"])
    return Learner(data, forest, finder, history, half_life)


def names(given: Any) -> tuple[str, ...]:
    return tuple(map(str, several(given)))


def check_history(data: Dataset, design: Design) -> None:
    if data.clock is None:
        raise InputError("history needs a time column. Name one with --time.")
    if not design.length:  # with no lag, a row would see its own period
        raise InputError(
            f"history needs more than one {data.clock.name} to learn from. Leave it out."
        )
    if data.target.n_outputs > 2:
        raise InputError(
            f"history takes means of a quantity or of two classes, but {data.target.name!r} has "
            f"{data.target.n_outputs:,} classes. Leave it out."
        )
