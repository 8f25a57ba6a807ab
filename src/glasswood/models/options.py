"""What the user can say about the baselines and the forest's use of time."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from glasswood.data.dataset import Dataset
from glasswood.data.encoding.options import several
from glasswood.data.splitting.design import Design
from glasswood.errors import InputError, check_count
from glasswood.models.baselines import BaselineFinder
from glasswood.models.learner import Fitted, Learner
from glasswood.models.looking_back import Historian
from glasswood.models.trend import can_trend
from glasswood.spelling import Speller

FOREST_DEFAULTS = {"n_estimators": 100, "max_features": "auto", "shrinkage": False}
"""A pilot sets the leaf size, which unlike out-of-bag rows can heed the time and the groups."""

FOR_THE_FUTURE = {"max_features": "half"}
"""Trees that lean less on the strongest columns hold up better as those change."""

HALF_LIVES = 2
"""In the training period, unless the user gives a half-life."""


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """Keywords of `gw.Study`, which describes them."""

    baseline: Any = None
    baseline_period: Any = None
    history: Any = False
    recency: Any = False
    trend: Any = "auto"
    trial: bool = True

    @property
    def seeks_trend(self) -> bool:
        return isinstance(self.trend, str) and self.trend == "auto"

    def spelt_by(self, spelt: Speller) -> Self:
        baseline, history, trend = spelt([self.baseline, self.history, self.trend])
        trend = self.trend if self.seeks_trend else trend  # a column may be called Auto
        return replace(self, baseline=baseline, history=history, trend=trend)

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
        keyed = finder if options.history is True else replace(finder, keys=names(options.history))
        history = Historian(keyed)
    if "class_weight" in forest and data.target.classes is None:
        raise InputError(f"{data.target.name!r} is a quantity, so class_weight does not apply.")
    forest = (
        FOREST_DEFAULTS | (FOR_THE_FUTURE if data.clock else {}) | forest | {"random_state": seed}
    )
    check_count("n_estimators", forest["n_estimators"])
    return Learner(data, forest, finder, history, half_life, trend_columns(data, options, forest))


def trend_columns(data: Dataset, options: ModelOptions, forest: dict[str, Any]) -> tuple[str, ...]:
    """Under "auto", the time is only a candidate."""
    given, time = options.trend, (data.clock.name,) if data.clock else ()
    has_classes, is_poisson = data.target.classes is not None, forest.get("criterion") == "poisson"
    if options.seeks_trend:
        return () if has_classes or is_poisson else time
    is_flag = isinstance(given, bool | np.bool_)
    if is_flag and given and not time:
        raise InputError("trend=True needs a time column. Name one with --time, or in --trend.")
    columns = time * bool(given) if is_flag else tuple(dict.fromkeys(names(given)))
    if columns and has_classes:
        raise InputError(
            f"{data.target.name!r} holds classes, and only a quantity can have a trend. "
            "Leave out --trend."
        )
    if columns and is_poisson:
        raise InputError(
            "What a trend leaves can be negative, which criterion='poisson' does not allow. "
            "Use log_target in its place."
        )
    return columns


def check_trend(fitted: Fitted) -> None:
    """Every column that was asked for must have a line."""
    schema, encoding = fitted.schema, fitted.learner.data.encoding
    lined = [line.feature for line in fitted.trend.lines]
    for name in fitted.learner.trend:
        if name in (fitted.target.name, *encoding.drop):
            fault = "is the target, the group or dropped"
        elif not can_trend(schema.column(name)):
            fault = "holds neither plain numbers nor dates"
        elif schema.features_of[name].start not in lined:
            fault = "varies in too few training rows, or slopes against monotonic_cst"
        else:
            continue
        raise InputError(f"{name!r} {fault}, so it cannot carry a trend. Change --trend.")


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
