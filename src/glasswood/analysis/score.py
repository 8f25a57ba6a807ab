"""How good is the model?"""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from glasswood.analysis import verdicts
from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.case import Case
from glasswood.analysis.closeness import discrimination, fit
from glasswood.analysis.judging import Judged, judge, pool
from glasswood.analysis.metrics import loss_label, loss_name, measures
from glasswood.analysis.scorers import Scorer, as_scorers
from glasswood.analysis.trust.leaks.caveat import Caveat
from glasswood.data.splitting.design import Design, overlaps
from glasswood.data.target import Target
from glasswood.errors import InputError
from glasswood.models.learner import BASELINE_NAMES, FOREST, GROUP_MEAN
from glasswood.results.scores import Confusion, Scores
from glasswood.wording import as_typed, counted, percent

MOST_TRAINING_ROWS = 20_000
SMALL_TABLE = 1_000
N_FOLDS = 5


def score(case: Case, design: Design, scoring: Any) -> Scores:
    scorers = as_scorers(scoring)
    held_out = judge(case)
    sets = on_training_rows(case) | {"validation": held_out[FOREST]}
    lead, where = "validation", f"On {case.held_out}"
    notes = [
        *design.warnings,
        *design.on_training_scores,
        *verdicts.on_the_split(case, design, sets),
    ]
    rows, caveat = design.open_rows, Caveat(case)
    is_small = rows.total < SMALL_TABLE and design.may_cross_validate
    if is_small and (folds := list(design.repeats(rows, N_FOLDS))):
        held_out = pool([judge(caveat.watch(Case.of(case.learner, fold))) for fold in folds])
        lead, where = "cross-validation", f"In {len(folds)}-fold cross-validation"
        notes.append(
            f"With only {rows.total:,} rows, cross-validation holds them out in turn, and "
            "is the score to go by."
        )
    notes.append(
        "Training scores the rows that the forest learned from, which flatters it. Out-of-bag "
        "scores them with only the trees that did not see them. Validation scores rows that no "
        f"tree saw. The baselines are scored on the same rows as {lead}."
    )
    notes += on_sampling(case, sets)
    return scores(case, sets, held_out, scorers, lead, where, notes, caveat)


def score_adopted(case: AdoptedCase, scoring: Any) -> Scores:
    scorers, sets = as_scorers(scoring), {}
    held_out = judge(case, [FOREST, *case.adopted.baselines])
    notes = ["To score the training rows and a baseline too, pass train=(X, y) to from_model."]
    if case.has_training:
        sets = on_training_rows(case)
        flattery = "Training scores the rows that the model learned from, which flatters it."
        notes = [*verdicts.on_copies(case, "validation"), flattery, *on_sampling(case, sets)]
    notes[:0] = *verdicts.on_the_scale(case), *verdicts.on_own_decisions(case)
    where = f"On {case.held_out}"
    return scores(case, sets, held_out, scorers, "validation", where, notes, Caveat(case))


def on_training_rows(case: Case) -> dict[str, Judged]:
    seen = case.some_of(case.training.rows, MOST_TRAINING_ROWS)
    predicted = {"training": case.predict(case.training.features[seen])}
    if case.subject.bags is not None:
        predicted["out-of-bag"] = case.predict_out_of_bag(seen)
    return {name: Judged.of(case.training, seen, it) for name, it in predicted.items()}


def on_sampling(case: Case, sets: dict[str, Judged]) -> list[str]:
    if (n_used := len(sets["training"].actual)) == case.training.rows.total:
        return []
    which = "Training and out-of-bag" if "out-of-bag" in sets else "Training"
    return [f"{which} scores use {n_used:,} rows drawn at random."]


def score_sealed(case: Case, design: Design, scoring: Any) -> Scores:
    """Fit again on all the rows that were open, and score the sealed ones."""
    scorers = as_scorers(scoring)
    if design.test is None:
        raise InputError("No test rows were sealed. Set some aside with --test (test= in Python).")
    final = Case.of(case.learner, design.test)
    note = (
        f"The forest was fitted again on {counted(final.training.rows.total, 'row')}. This score "
        "is unbiased only while nothing is changed because of it."
    )
    where = f"On the sealed test, {final.held_out}"
    notes = [note]
    if "test" in (data := case.learner.data).others:
        notes[:0] = *overlaps(data, design.test, "test"), *verdicts.on_copies(final, "test")
    caveat = Caveat(case)
    return scores(final, {}, judge(caveat.watch(final)), scorers, "test", where, notes, caveat)


def scores(
    case: Case,
    sets: dict[str, Judged],
    held_out: dict[str, Judged],
    scorers: list[Scorer],
    lead: str,
    where: str,
    notes: list[str],
    caveat: Caveat,
) -> Scores:
    """`held_out` has the forest's and the baselines' predictions for the set called `lead`."""
    target, forest = case.target, held_out[FOREST]
    baselines = {name: held_out[name] for name in case.subject.baselines}
    sets = {**sets, lead: forest, **{BASELINE_NAMES[name]: it for name, it in baselines.items()}}
    rows = [{"set": name, **figures(target, judged, scorers)} for name, judged in sets.items()]
    is_large_enough, on_size = verdicts.on_the_size(target, forest, lead)
    doubts = verdicts.on_the_baselines(case, forest, baselines)
    notes = [*verdicts.on_new_classes(case), *doubts, on_size, *notes]
    if grouped := case.subject.baselines.get(GROUP_MEAN):
        notes.append(f"The group baseline is {grouped.description}.")
    if target.is_log:
        notes.append(
            "RMSLE and R² (r2) are on the log scale; the mean miss (mae) is in real units."
        )
    if len(forest.actual) < case.validation.rows.total:
        notes.append(f"The {lead} scores use {len(forest.actual):,} rows drawn at random.")
    table = pl.DataFrame(rows, infer_schema_length=None)
    metric, axis_label = charted(target)
    return Scores(
        table=table.cast(dict.fromkeys(table.columns[2:], pl.Float64)),
        headline=f"{where}, {verdicts.comparison(case, forest, baselines)}.{caveat.words()}",
        notes=tuple(notes),
        metric=metric,
        axis_label=axis_label,
        lead=lead,
        is_share=target.classes is not None,
        is_large_enough=is_large_enough,
        doubts=tuple(doubts),
        confusion=confusion(case, forest, where),
        find_fit=partial(fit, target, forest, where),
        find_discrimination=partial(discrimination, target, forest, where),
    )


def figures(target: Target, judged: Judged, scorers: list[Scorer]) -> dict[str, Any]:
    found: dict[str, Any] = {"rows": len(judged.actual)}
    if len(judged.actual):
        for name, measure in measures(target, judged.actual, judged.predicted).items():
            found[name] = measure.value if measure else None
            found[f"{name}_se"] = measure.standard_error(judged.clusters) if measure else None
        for scorer in scorers:
            name = f"{scorer.name}_scorer" if scorer.name in found else scorer.name
            found[name], found[f"{name}_se"] = scorer.estimate(target, judged)
    return found


def charted(target: Target) -> tuple[str, str]:
    if target.classes is not None:
        return "accuracy", "Share of rows predicted correctly; higher is better"
    scale = f"{'log ' * target.is_log}{target.name}"
    return loss_name(target), f"Error in {scale} ({loss_label(target)}); lower is better"


def confusion(case: Case, judged: Judged, where: str) -> Confusion | None:
    if (classes := case.target.classes) is None:
        return None
    pairs = judged.actual * len(classes) + judged.predicted.argmax(axis=1)
    counts = np.bincount(pairs, minlength=len(classes) ** 2).reshape(len(classes), -1)
    mistakes = counts - np.diag(counts.diagonal())
    actual, predicted = divmod(int(mistakes.argmax()), len(classes))
    finding = f"the {case.noun} made no mistakes"
    if count := int(mistakes[actual, predicted]):
        finding = (
            f"the commonest mistake is {as_typed(classes[actual])} taken for "
            f"{as_typed(classes[predicted])}: {counted(count, 'row')}, or "
            f"{percent(count / counts[actual].sum())} of that class"
        )
    actuals, predictions = np.indices(counts.shape).reshape(2, -1)
    table = {"actual": classes.gather(actuals), "predicted": classes.gather(predictions)}
    return Confusion(
        table=pl.DataFrame({**table, "rows": counts.ravel()}), headline=f"{where}, {finding}."
    )
