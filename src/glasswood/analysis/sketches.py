"""Analyses that refit many times, on a sample and a few trees, so that a report stays quick."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from glasswood.analysis.backtest import backtest
from glasswood.analysis.calibrating import calibrate
from glasswood.analysis.case import Case
from glasswood.analysis.likeness import ALIKE
from glasswood.analysis.redundancy import redundancy
from glasswood.analysis.simplify import simplify
from glasswood.data.splitting.design import Design
from glasswood.data.splitting.splitter import Split
from glasswood.models.learner import FOREST
from glasswood.models.model import Model
from glasswood.results.redundancy import Redundancy, Simplification
from glasswood.results.result import Result

TREES, WINDOWS, TOLERANCE = 16, 3, 0.01
ROWS_BACK_TESTED, ROWS_SIMPLIFIED = 10_000, 3_000
MANY_ROWS, ROWS_DOUBTED = 50_000, 15_000

Answer = TypeVar("Answer", bound=Result)


@dataclass(frozen=True, eq=False, kw_only=True)
class Lightened(Case):
    """The real forest, with a sample of its validation rows and a quicker calibration."""

    model: Model

    @property
    def calibrated(self) -> Model:
        return self.model


def lightened(case: Case, design: Design | None) -> Case:
    """The Case itself, unless its table is large."""
    if design is None or case.training.rows.size <= MANY_ROWS:
        return case
    fitted, rows = case.fitted, case.validation.rows
    sample = fitted.encode(rows.take(case.some_of(rows, ROWS_DOUBTED)))
    calibration = calibrate(fitted, design, n_estimators=min(TREES, case.forest.n_trees))
    model = replace(fitted.model(FOREST), calibration=calibration)
    words = f"a sample of {case.held_out}" if sample.rows.size < rows.total else case.held_out
    return Lightened(fitted, sample, words, model=model)


def quick_backtest(case: Case, design: Design) -> Result:
    fit = partial(small_case, case, ROWS_BACK_TESTED)
    found = backtest(case, design, WINDOWS, None, fit, is_thinned(case, ROWS_BACK_TESTED))
    return owning_up(found, case, ROWS_BACK_TESTED)


def quick_simplification(case: Case, design: Design) -> Simplification:
    small = small_case(case, ROWS_SIMPLIFIED, design.holdout)
    _, result = simplify(small, design, (), TOLERANCE, is_rough=True)
    return owning_up(result, case, ROWS_SIMPLIFIED)


def quick_redundancy(case: Case) -> Redundancy:
    """Likeness alone, which takes no forests."""
    found = redundancy(case, ALIKE, None, predicts=False)
    return replace(found, notes=tuple(it for it in found.notes if "redict" not in it))


def small_case(case: Case, most: int, split: Split) -> Case:
    settings = {
        "n_estimators": min(TREES, case.forest.n_trees),
        "min_samples_leaf": case.fitted.leaf_size,
        "max_samples": None,
    }
    if is_thinned(case, most):
        training, validation = (rows.take(case.some_of(rows, most)) for rows in split[:2])
        split = Split(training, validation, split.description)
    learner = replace(case.learner, forest=case.learner.forest | settings)
    return Case.of(replace(learner, history=None) if is_thinned(case, most) else learner, split)


def is_thinned(case: Case, most: int) -> bool:
    """History features are made from the other rows, so those stay, if memory holds them."""
    rows = case.training.rows
    return bool(rows.portion or (rows.size > most and not case.learner.history))


def owning_up(result: Answer, case: Case, most: int) -> Answer:
    sample = (
        f" on samples of {most:,} rows{' without history features' * bool(case.learner.history)}"
    )
    sample *= is_thinned(case, most)
    note = f"For speed, this uses small forests{sample}, so its errors differ from the model's own."
    return replace(result, notes=(note, *result.notes))
