"""Several models' predictions for the same held-out rows."""

from collections.abc import Collection, Container, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.judging import MOST_JUDGED, Judged, judge
from glasswood.errors import InputError
from glasswood.models.learner import BASELINE_NAMES, FOREST, GROUP_MEAN
from glasswood.models.rivals import Rival, fit_rival


class Contest(NamedTuple):
    judged: dict[str, Judged]
    failed: dict[str, str]  # and why
    periods: NDArray[np.int64]  # each row's window; all 0 with no time column
    n_splits: int

    @property
    def any(self) -> Judged:
        """For the rows, which all models share."""
        return next(iter(self.judged.values()))


def own_names(taken: Container[str]) -> dict[str, str]:
    """What the study's forest and baselines are called, beside models of these names."""
    names = {FOREST: FOREST, **BASELINE_NAMES}
    return {key: f"study's {name}" if name in taken else name for key, name in names.items()}


def hold_contest(cases: Iterable[Case], models: dict[str, Any], raw: Collection[str]) -> Contest:
    names, errors, has_groups = own_names(models), dict[str, Exception](), False
    splits, periods = [], []
    for number, case in enumerate(cases):
        own = judge(case)
        split = {names[key]: judged for key, judged in own.items()}
        for name in [name for name in models if name not in errors]:
            try:
                predicted = predict(models[name], case, raw=name in raw)
                split[name] = own[FOREST]._replace(predicted=predicted)
            except Exception as error:  # one model's fault should not cost the others' fits
                errors[name] = error
        if len(errors) == len(models):
            reasons = " ".join(f"{name!r} failed. {reason(it)}" for name, it in errors.items())
            raise InputError(reasons) from next(iter(errors.values()))
        has_groups |= GROUP_MEAN in case.fitted.baselines
        splits.append(split)
        periods.append(np.full(len(own[FOREST].actual), number if case.time else 0))
    if not splits:
        raise InputError("No split leaves enough rows to learn from. Leave out windows=.")
    judged = {name: Judged.pooled([split[name] for split in splits]) for name in splits[-1]}
    if not has_groups:
        del judged[names[GROUP_MEAN]]
    failed = {name: reason(error) for name, error in errors.items()}
    return Contest(judged, failed, np.concatenate(periods), len(splits))


def predict(model: Any, case: Case, *, raw: bool) -> NDArray[np.float64]:
    rival, part = fit_rival(model, case.fitted, raw=raw), case.validation
    chosen = case.some_of(part.rows, MOST_JUDGED)
    if isinstance(rival, Rival) and rival.adapter is None:
        predicted = rival.predict_frame(part.frame[chosen])
    else:
        predicted = rival.predict(part.features[chosen])
    with np.errstate(over="ignore"):
        is_finite = np.isfinite(np.square(case.target.in_own_units(predicted))).all(axis=1)
    if not is_finite.all():
        raise InputError(f"It predicted NaN or overflowed for {(~is_finite).sum():,} rows.")
    return predicted


def reason(error: Exception) -> str:
    text = f"{' '.join(str(error).split()).rstrip('.')}."
    return text if isinstance(error, InputError) else f"{type(error).__name__}: {text}"
