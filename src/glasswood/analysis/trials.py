"""Do history features and recency weights help? They often harm, so they must win a back-test."""

from dataclasses import replace

import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.judging import judge, pool
from glasswood.analysis.metrics import loss_label, loss_name
from glasswood.data.splitting.design import Design
from glasswood.errors import InputError
from glasswood.models.learner import FOREST, Learner
from glasswood.results.scores import Trials
from glasswood.wording import counted, percent

N_WINDOWS = 3
MOST_TREES = 40
PLAIN, HISTORY, RECENCY = "neither", "history features", "recency weights"


def try_extras(learner: Learner, design: Design) -> tuple[Learner, Trials]:
    """The learner with only the extras that help, on windows within the training rows."""
    splits = list(design.repeats(design.holdout.training, N_WINDOWS))
    if not splits:
        raise InputError(
            "The training rows are too few to back-test history features or recency weights. "
            "Shorten --horizon, or use them untested with --no-trial (trial=False in Python)."
        )
    n_trees = min(learner.forest["n_estimators"], MOST_TREES)
    quick = replace(learner, forest=learner.forest | {"n_estimators": n_trees})
    variants = {PLAIN: replace(quick, history=None, half_life=None)}
    if learner.history:
        variants[HISTORY] = replace(quick, half_life=None)
    if learner.half_life:
        variants[RECENCY] = replace(quick, history=None)
    windows = [
        {name: judge(Case.of(each, split), [FOREST])[FOREST] for name, each in variants.items()}
        for split in splits
    ]
    errors = {name: judged.loss.value for name, judged in pool(windows).items()}
    wins = {
        name: sum(window[name].loss.value < window[PLAIN].loss.value for window in windows)
        for name in variants
    }
    kept = {
        name for name in variants if errors[name] < errors[PLAIN] and 2 * wins[name] > len(splits)
    }

    target, extras = learner.data.target, list(variants)[1:]
    findings = [
        f"{name} {change(errors[name], errors[PLAIN])} and won in {wins[name]}, so they are "
        f"{'used' if name in kept else 'left out'}"
        for name in extras
    ]
    table = {
        "option": list(variants),
        loss_name(target): list(errors.values()),
        "windows_won": [None, *(wins[name] for name in extras)],
        "used": [not kept, *(name in kept for name in extras)],
    }
    result = Trials(
        table=pl.DataFrame(table),
        headline=f"Back-tested on {counted(len(splits), 'window')}, {'; '.join(findings)}.",
        notes=(
            f"Each option was tried alone, with {counted(n_trees, 'tree')}, on windows before the "
            "validation period. To be used, it must lower the error overall and in most windows.",
        ),
        axis_label=f"Error ({loss_label(target)}); lower is better",
    )
    chosen = replace(
        learner,
        history=learner.history if HISTORY in kept else None,
        half_life=learner.half_life if RECENCY in kept else None,
    )
    return chosen, result


def change(error: float, plain: float) -> str:
    if error == plain or plain == 0:
        return "did not lower the error"
    return (
        f"{'lowered' if error < plain else 'raised'} the error by {percent(abs(error / plain - 1))}"
    )
