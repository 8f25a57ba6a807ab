"""Do history features, recency weights and a trend help? They often harm, so they must win."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.judging import judge, pool
from glasswood.analysis.metrics import loss_label, loss_name
from glasswood.data.rows import Rows
from glasswood.data.splitting.design import Design
from glasswood.data.splitting.splitter import Split
from glasswood.data.splitting.windows import latest_share
from glasswood.errors import InputError
from glasswood.models.course import Course
from glasswood.models.learner import FOREST, Learner
from glasswood.models.options import ModelOptions
from glasswood.models.trend import sceptical_trend, some_rows, tamed
from glasswood.results.scores import Trials
from glasswood.wording import counted, percent

N_WINDOWS = 3
MOST_TREES, MOST_ROWS = 40, 20_000
STREAMED_TREES = 8
"""Each draws rows of its own from a streamed table, so few are needed."""

PLAIN = "plain forest"

HINT, STEADY = 0.15, 0.97
"""How steady a trend must be: in the raw target, to be fitted; and once fitted, to be tried."""


class Extra(NamedTuple):
    name: str
    subject: str  # of "... used"
    field: str  # the Learner's
    off: Any


HISTORY = Extra("history features", "they are", "history", None)
RECENCY = Extra("recency weights", "they are", "half_life", None)
TREND = Extra("a trend in time", "it is", "trend", ())


def try_extras(
    learner: Learner, design: Design, options: ModelOptions
) -> tuple[Learner, Trials | None]:
    """The learner with only the extras that help, on windows within the training rows."""
    rows = design.holdout.training
    extras = [it for it in (HISTORY, RECENCY) if options.trial and getattr(learner, it.field)]
    splits = list(design.repeats(rows, N_WINDOWS)) if extras else []
    if extras and not splits:
        raise InputError(
            "The training rows are too few to back-test history features or recency weights. "
            "Shorten --horizon, or use them untested with --no-trial (trial=False in Python)."
        )
    if options.seeks_trend and learner.trend:
        if has_steady_trend(learner, rows) and (splits := splits or windows_for(learner, design)):
            extras.append(TREND)
        else:
            learner = without(learner, [TREND])
    return back_test(learner, extras, splits) if extras else (learner, None)


def has_steady_trend(learner: Learner, rows: Rows) -> bool:
    """Random walks win back-tests too, by luck. Most tables are turned away with no fit at all."""
    assert rows.ticks is not None
    chosen = some_rows(rows.size)
    chosen = chosen[~rows.is_witness[chosen]]
    ticks = rows.ticks[chosen]
    if Course.of(ticks, ticks, tamed(rows.targets[chosen])).steadiness < HINT:
        return False
    fitted = without(learner, [HISTORY]).fit(rows.take(chosen))
    features, (name,) = fitted.training.features, learner.trend
    course = sceptical_trend(fitted.schema, features, fitted.training.targets, name).course
    return course.steadiness >= STEADY and not course.fades


def windows_for(learner: Learner, design: Design) -> list[Split]:
    """Like the validation period, but within the later half: a slope needs a run of rows."""
    rows, clock = design.holdout.training, design.splitter.clock
    if not learner.history:  # which needs every row
        rows = rows.take(np.sort(some_rows(rows.size, MOST_ROWS)))
    splits = list(design.repeats(rows, N_WINDOWS))
    if len(splits) == N_WINDOWS and 2 * splits[-1].training.size >= rows.size:
        return splits
    assert clock is not None
    assert rows.ticks is not None
    shorter = replace(design, span=latest_share(clock, rows.ticks, 0.5 / N_WINDOWS))
    return list(shorter.repeats(rows, N_WINDOWS))


def without(learner: Learner, extras: Collection[Extra]) -> Learner:
    return replace(learner, **{it.field: it.off for it in extras})


def back_test(learner: Learner, extras: list[Extra], splits: list[Split]) -> tuple[Learner, Trials]:
    n_trees = min(learner.forest["n_estimators"], MOST_TREES)
    settings = {"n_estimators": n_trees}
    if splits[0].training.portion:
        n_trees = min(n_trees, STREAMED_TREES)
        settings = {"n_estimators": n_trees, "max_samples": splits[0].training.size // 2}
    quick = replace(learner, forest=learner.forest | settings)
    variants = {PLAIN: without(quick, extras)}
    variants |= {it.name: without(quick, set(extras) - {it}) for it in extras}
    windows = [
        {name: judge(Case.of(each, split), [FOREST])[FOREST] for name, each in variants.items()}
        for split in splits
    ]
    errors = {name: judged.loss.value for name, judged in pool(windows).items()}
    wins = {
        name: sum(window[name].loss.value < window[PLAIN].loss.value for window in windows)
        for name in variants
    }
    kept = [
        it
        for it in extras
        if errors[it.name] < errors[PLAIN]
        and wins[it.name] >= (len(splits) if it is TREND else len(splits) // 2 + 1)
    ]

    target = learner.data.target
    findings = [
        f"{it.name} {change(errors[it.name], errors[PLAIN])} and won in {wins[it.name]}, so "
        f"{it.subject} {'used' if it in kept else 'left out'}"
        for it in extras
    ]
    table = {
        "option": list(variants),
        loss_name(target): list(errors.values()),
        "windows_won": [None, *(wins[it.name] for it in extras)],
        "used": [not kept, *(it in kept for it in extras)],
    }
    result = Trials(
        table=pl.DataFrame(table),
        headline=f"Back-tested on {counted(len(splits), 'window')}, {'; '.join(findings)}.",
        notes=(
            f"Each option was tried alone, with {counted(n_trees, 'tree')}, on windows before the "
            "validation period. To be used, it must lower the error overall and in most windows; "
            "a trend, in all of them.",
        ),
        axis_label=f"Error ({loss_label(target)}); lower is better",
    )
    return without(learner, set(extras) - set(kept)), result


def change(error: float, plain: float) -> str:
    if error == plain or plain == 0:
        return "did not lower the error"
    return (
        f"{'lowered' if error < plain else 'raised'} the error by {percent(abs(error / plain - 1))}"
    )
