"""What was fitted, and what was done to the data on the way."""

from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.case import Case
from glasswood.analysis.contributions import owners_of
from glasswood.analysis.phrases import slope_in_words
from glasswood.analysis.verdicts import on_the_scale
from glasswood.errors import listing
from glasswood.models.keys import label_of
from glasswood.models.pilot import LEAF_SIZES
from glasswood.results.result import Result
from glasswood.wording import counted


def summary(case: Case, file_name: str | None) -> str:
    target = case.target
    kind = "its logarithm" if target.is_log else "a quantity"
    if target.classes is not None:
        kind = f"one of {len(target.classes):,} classes"
    if isinstance(case, AdoptedCase):
        return (
            f"This {case.adopted.name} predicts {target.name}, as {kind}, from "
            f"{counted(len(case.schema.columns), 'column')}. It is judged on {case.held_out}."
        )
    return (
        f"A random forest of {counted(case.forest.n_trees, 'tree')} learned {target.name}, as "
        f"{kind}, from {counted(case.training.rows.total, 'row')} and "
        f"{counted(len(case.schema.columns), 'column')}{f' of {file_name}' if file_name else ''}."
    )


def notes_on(case: Case, trials: Result | None) -> list[str]:
    if isinstance(case, AdoptedCase):
        return notes_on_adopted(case)
    data = case.learner.data
    notes = [*data.notes, *case.training.notes]
    notes += [f"In the validation rows: {note}" for note in case.validation.notes]
    if case.training.rows.portion:
        notes.append(on_streaming(case))
    if data.group:
        notes.append(f"{data.group} marks the groups, so it is not used to predict.")
    spans = case.schema.features_of.items()
    if idle := [name for name, span in spans if span.start in case.forest.idle]:
        notes.append(
            f"The forest leaves out {listing(idle)}: many different values, and no sign of a link "
            f"with {data.target.name}."
        )
    if "min_samples_leaf" not in case.learner.forest and case.fitted.leaf_size != LEAF_SIZES[0]:
        size = case.fitted.leaf_size
        finding = "larger ones miss detail" if size == 1 else "smaller ones fit noise"
        notes.append(
            f"Leaves hold at least {counted(size, 'row')}, since a pilot within the training rows "
            f"found that {finding}."
        )
    if history := case.fitted.featuriser.history:
        rows = f"the same {label_of(history.reader.keys)}" if history.reader.keys else "all rows"
        notes.append(
            f"History features give the {data.target.name} of {rows}, "
            f"as it was known {history.clock.say_length(history.lag)} before each row."
        )
    if data.clock and (half_life := case.learner.half_life):
        notes.append(f"A row's weight halves with every {data.clock.say_length(half_life)} of age.")
    for line in case.forest.trend:
        name = case.schema.names[owners_of(case.schema)[line.feature]]
        notes.append(
            f"In the trend, {slope_in_words(case, name, line)}. The forest learns what that "
            "leaves, and predictions follow it beyond the training rows."
        )
    return [*notes, trials.headline] if trials else notes


def on_streaming(case: Case) -> str:
    training, validation = case.training.rows, case.validation.rows
    judged = f"{validation.size:,}" + f" of the {validation.total:,}" * bool(validation.portion)
    return (
        f"The table was streamed. Each tree drew {case.fitted.n_draws:,} of all {training.total:,} "
        "training rows, and the baselines use every one. Scores and analyses use samples: "
        f"{training.size:,} training rows and {judged} validation rows."
    )


def notes_on_adopted(case: AdoptedCase) -> list[str]:
    adopted, notes = case.adopted, on_the_scale(case)
    notes += [f"In the validation rows: {note}" for note in case.validation.notes]
    if case.has_training:
        notes += [f"In the training rows: {note}" for note in case.training.notes]
    if case.target.classes is not None and not hasattr(adopted.source.model, "predict_proba"):
        notes.append(
            "The model has no predict_proba, so the class that it names has all the chance."
        )
    return notes
