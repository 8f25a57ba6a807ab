"""Does the score hold on other windows?"""

from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.judging import Judged, judge
from glasswood.analysis.metrics import loss_label, loss_name
from glasswood.analysis.splits import bounds, over_time
from glasswood.analysis.trust.leaks.caveat import Caveat
from glasswood.data.splitting.design import Design
from glasswood.data.splitting.splitter import Split
from glasswood.data.splitting.windows import Alignment
from glasswood.errors import InputError, check_count
from glasswood.models.learner import BASELINE_NAMES, FOREST
from glasswood.results.windows import Backtest
from glasswood.wording import counted, rounded

BASELINE_COLUMNS = {model: name.replace(" ", "_") for model, name in BASELINE_NAMES.items()}


def backtest(
    case: Case,
    design: Design,
    windows: int,
    align: Alignment | None,
    quick: Callable[[Split], Case] | None = None,
    is_thinned: bool = False,
) -> Backtest:
    """`quick` fits each window, in place of the Case's own learner.

    On thinned rows the group baseline suffers most, so the headline claims no win over it.
    """
    fit = quick or partial(Case.of, case.learner)
    clock, metric = design.splitter.clock, loss_name(case.target)
    check_count("windows", windows, least=1 if clock else 2)
    found, caveat = [], Caveat(case)
    for number, split in enumerate(design.repeats(design.open_rows, windows, align), start=1):
        is_holdout = clock and number == 1 and not (align or design.is_users or quick)
        judged = judge(caveat.watch(case if is_holdout else fit(split)))
        place = bounds(clock, split.validation) if clock else {"fold": number}
        found.append(place | figures(judged, metric))
    if not found:
        raise InputError("No window leaves enough earlier rows to learn from. Shorten --horizon.")
    table = pl.DataFrame(found[::-1] if clock else found, infer_schema_length=None)

    unit = "window" if clock else "fold"
    notes = [
        *design.on_training_scores,
        f"For each {unit}, the forest and the baselines were fitted afresh on the "
        f"{'rows before it' if clock else 'other rows'}. "
        f"All figures are {loss_label(case.target)}.",
    ]
    if len(found) < windows:
        notes.insert(0, f"There was room for only {len(found)} of the {windows} {unit}s asked for.")
    if align:
        notes.append(f"Each window starts on the same {align} as the period to be predicted.")
    return Backtest(
        table=table,
        headline=headline(table, metric, loss_label(case.target), unit, is_thinned)
        + caveat.words(metric),
        notes=tuple(notes),
        trace=over_time(case.target, clock, [design.open_rows]) if clock else None,
        metric=metric,
        axis_label=f"Error ({loss_label(case.target)}); lower is better",
    )


def figures(judged: dict[str, Judged], metric: str) -> dict[str, Any]:
    forest = judged[FOREST]
    return {
        "rows": len(forest.actual),
        metric: forest.loss.value,
        f"{metric}_se": forest.loss.standard_error(forest.clusters),
        **{column: judged[name].loss.value for name, column in BASELINE_COLUMNS.items()},
    }


def headline(table: pl.DataFrame, metric: str, label: str, unit: str, is_thinned: bool) -> str:
    errors = table[metric].to_numpy()
    n_won = int((errors < table[list(BASELINE_COLUMNS.values())].to_numpy().min(axis=1)).sum())
    spread = f"is {rounded(errors[0])}"
    if len(errors) > 1:
        spread = f"runs from {rounded(errors.min())} to {rounded(errors.max())}"
    outcome = "" if is_thinned else ", and it beats the baselines throughout"
    if n_won < len(errors):
        outcome = f", and a baseline wins in {len(errors) - n_won} of them"
    return f"Over {counted(len(errors), unit)}, the forest's {label} {spread}{outcome}."
