"""Would another model do better?"""

from collections.abc import Collection, Iterable
from itertools import combinations
from typing import Any

import polars as pl

from glasswood.analysis.agreement import Outside, agreement
from glasswood.analysis.case import Case
from glasswood.analysis.contest import Contest, hold_contest, own_names
from glasswood.analysis.judging import Gap, Judged
from glasswood.analysis.metrics import Measure, label_of, loss_label, loss_name, measures
from glasswood.analysis.score import N_FOLDS, SMALL_TABLE, figures
from glasswood.analysis.scorers import as_scorers
from glasswood.analysis.trust.leaks.caveat import Caveat
from glasswood.analysis.verdicts import MARGIN
from glasswood.data.encoding.options import several
from glasswood.data.splitting.design import Design
from glasswood.data.target import Target
from glasswood.errors import InputError, check_count, listing
from glasswood.estimators.parameters import check_choice
from glasswood.results.comparison import Comparison
from glasswood.results.versus import Predictions
from glasswood.wording import counted, rounded

HIGHER_IS_BETTER = "accuracy", "auc", "r2"


def compare(
    case: Case,
    design: Design,
    models: dict[str, Any],
    windows: int | None,
    by: str | None,
    scoring: Any,
    raw: Any,
    outside: Outside | None,
) -> Comparison:
    target, scorers, raw = case.target, as_scorers(scoring), several(raw)
    metric = loss_name(target) if by is None else check_choice("by", by, metrics_of(case))
    check_names("raw", raw, models)
    if outside:
        check_names("outside", outside.scores, [*models, *own_names(models).values()])
    if windows is None and design.open_rows.total < SMALL_TABLE:
        windows = N_FOLDS if design.may_cross_validate else None
    caveat = Caveat(case)
    contest = hold_contest(map(caveat.watch, cases_for(case, design, windows)), models, raw)

    found = {name: measure(target, name, it, metric) for name, it in contest.judged.items()}
    sign = -1 if metric in HIGHER_IS_BETTER else 1
    ranked = sorted(found, key=lambda name: sign * found[name].value)
    gaps = paired_gaps({name: found[name] for name in ranked}, contest)
    rows = [
        {"model": name}
        | figures(target, contest.judged[name], scorers)
        | estimate(loss_name(target), contest.judged[name].loss, contest)
        for name in ranked
    ]
    behind_best = gaps.filter(pl.col("better") == ranked[0]).drop("better")
    table = pl.DataFrame(rows, infer_schema_length=None).join(
        behind_best, how="left", left_on="model", right_on="worse", maintain_order="left"
    )
    label, where = label_of(metric), say_where(case, contest, windows)
    axis_label = f"{label[0].upper()}{label[1:]}; {'lower' if sign > 0 else 'higher'} is better"
    checked = outside and agreement(table, gaps, metric, axis_label, outside)
    return Comparison(
        table=table,
        headline=f"{where}, {verdict(table, metric, label, contest)}.{caveat.words(metric)}",
        notes=(
            *([checked.headline] if checked else []),
            *(design.on_training_scores if windows else []),
            *notes(contest, models, case, windows),
        ),
        gaps=gaps,
        failed=contest.failed,
        agreement=checked,
        metric=metric,
        axis_label=axis_label,
        predictions=Predictions(
            target, contest.any.actual, {name: contest.judged[name].predicted for name in ranked}
        ),
    )


def metrics_of(case: Case) -> list[str]:
    return list(
        measures(case.target, case.training.targets[:1], case.predict(case.training.features[:1]))
    )


def check_names(option: str, given: Iterable[str], names: Collection[str]) -> None:
    if unknown := [name for name in given if name not in names]:
        raise InputError(f"{option} names {listing(unknown)}, but the models are {listing(names)}.")


def cases_for(case: Case, design: Design, windows: int | None) -> Iterable[Case]:
    if windows is None:
        return [case]
    check_count("windows", windows, least=1 if case.time else 2)
    return (Case.of(case.learner, split) for split in design.repeats(design.open_rows, windows))


def measure(target: Target, name: str, judged: Judged, metric: str) -> Measure:
    if metric == loss_name(target):
        return judged.loss
    if (found := measures(target, judged.actual, judged.predicted)[metric]) is None:
        raise InputError(f"{name!r} has no {metric} on these rows. Rank by another score with by=.")
    return found


def estimate(metric: str, found: Measure, contest: Contest) -> dict[str, float | None]:
    return {metric: found.value, f"{metric}_se": found.standard_error(contest.any.clusters)}


def paired_gaps(ranked: dict[str, Measure], contest: Contest) -> pl.DataFrame:
    rows = []
    for better, worse in combinations(ranked, 2):
        gap = Gap.of(ranked[worse].less(ranked[better]), contest.any.clusters, contest.periods)
        rows.append((better, worse, abs(gap.value), gap.error, gap.could_be_chance(MARGIN)))
    schema = {"better": str, "worse": str, "gap": float, "gap_se": float, "could_be_chance": bool}
    return pl.DataFrame(rows, schema, orient="row")


def say_where(case: Case, contest: Contest, windows: int | None) -> str:
    if windows is None:
        return f"On {case.held_out}"
    if case.time:
        return f"Over {counted(contest.n_splits, 'window')}"
    return f"In {contest.n_splits}-fold cross-validation"


def verdict(table: pl.DataFrame, metric: str, label: str, contest: Contest) -> str:
    best, second = table["model"][:2]
    said = f"{best!r} has the best {label}, {rounded(table[metric][0])}"
    if close := table.filter("could_be_chance")["model"].to_list():
        said += f", but its lead over {listing(close)} could be chance"
    else:
        said += f", and beats {second!r} ({rounded(table[metric][1])}) by more than chance"
    return f"{said}; {listing(contest.failed)} failed" if contest.failed else said


def notes(contest: Contest, models: dict[str, Any], case: Case, windows: int | None) -> list[str]:
    said = [f"{name!r} failed, and is left out. {why}" for name, why in contest.failed.items()]
    if windows and contest.n_splits < windows:
        said.append(
            f"There was room for only {contest.n_splits} of the {windows} splits asked for."
        )
    if (rows := case.training.rows).portion:
        said.append(
            f"The forest draws from all {rows.total:,} training rows, and the other models learn "
            f"from a sample of {rows.size:,}."
        )
    voters = [
        name
        for name in contest.judged
        if name in models and not hasattr(models[name], "predict_proba")
    ]
    if voters and case.target.classes is not None:
        said.append(
            f"With no predict_proba, {listing(voters)} must be taken as certain of every answer, "
            f"which the {loss_label(case.target)} punishes. by='accuracy' is fairer."
        )
    said.append(
        f"All models were scored on the same {counted(len(contest.any.actual), 'row')}. A gap is "
        "to the best model, row by row, so its error can be far less than either score's. One "
        "within twice its error could be chance."
    )
    return said
