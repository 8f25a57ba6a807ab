"""What the scores mean, in sentences."""

import math

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.case import Case
from glasswood.analysis.judging import MOST_JUDGED, Judged
from glasswood.analysis.metrics import loss_label, r_squared
from glasswood.data.clock import ENOUGH_DAYS
from glasswood.data.encoding.columns import DateColumn
from glasswood.data.rows import FEWEST_CLUSTERS
from glasswood.data.splitting.design import Design
from glasswood.data.target import Target
from glasswood.errors import listing
from glasswood.forest.screening import CONVINCING
from glasswood.models.adopting.predictors import Foreign
from glasswood.models.keys import Key, groups_of
from glasswood.models.learner import FOREST, GROUP_MEAN, MEAN, Part
from glasswood.wording import as_typed, counted, percent, rounded

WORSE_LATER = 1.1
MARGIN = 2
"""Standard errors: about 95% of the time, the truth is this near."""

PRECISE_ENOUGH = 0.15
FEWEST_JUDGED = 100
MANY_COPIES = 0.1
FEATURES_COMPARED = 50


def comparison(case: Case, forest: Judged, baselines: dict[str, Judged]) -> str:
    """Completes "On these rows, ..."."""
    target, ours = case.target, feat(case.target, forest)
    if not baselines:
        return f"the {case.noun} {ours}"
    theirs = [
        f"{figure(target, it)} for {baseline_name(case, name)}" for name, it in baselines.items()
    ]
    beaten = ""
    if baselines[strongest(baselines)].loss.value <= forest.loss.value:
        beaten = f"; by {loss_label(target)}, a baseline wins"
    return f"the {case.noun} {ours}, against {' and '.join(theirs)}{beaten}"


def feat(target: Target, judged: Judged, hedge: str = "") -> str:
    """Completes "The forest ..."."""
    if target.classes is not None:
        return f"gets {target.name} right {hedge}{figure(target, judged)} of the time"
    return f"misses {target.name} by {hedge}{figure(target, judged)} on average"


def figure(target: Target, judged: Judged) -> str:
    if target.classes is not None:
        return percent(float(np.mean(judged.predicted.argmax(axis=1) == judged.actual)))
    real, guessed = map(target.in_own_units, (judged.actual, judged.predicted[:, 0]))
    return rounded(float(np.abs(guessed - real).mean()))


def baseline_name(case: Case, name: str) -> str:
    return "the group baseline" if name == GROUP_MEAN else case.subject.baselines[MEAN].description


def strongest(baselines: dict[str, Judged]) -> str:
    return min(baselines, key=lambda name: baselines[name].loss.value)


def on_the_baselines(case: Case, forest: Judged, baselines: dict[str, Judged]) -> list[str]:
    if not baselines:
        return on_the_level(case, forest)
    name = strongest(baselines)
    rival = baseline_name(case, name)
    gain = baselines[name].loss.less(forest.loss)
    if baselines[MEAN].loss.value <= forest.loss.value and name == MEAN:
        return [f"The {case.noun} does no better than always guessing {rival}. Do not rely on it."]
    if gain.value <= 0:
        return [
            f"The {case.noun} does no better than {rival}. To predict with that instead, pass "
            f"using={name!r} to predict or refit."
        ]
    if notes := on_the_level(
        case, forest, ", so their level differs from anything that it learned"
    ):
        return notes
    if gain.value <= MARGIN * (gain.standard_error(forest.clusters) or 0):
        return [f"The {case.noun}'s lead over {rival} is small enough to be chance."]
    return []


def on_the_level(case: Case, forest: Judged, reason: str = "") -> list[str]:
    fit = r_squared(forest.actual, forest.predicted) if case.target.classes is None else None
    if fit is None or fit.value >= 0:
        return []
    return [
        f"The {case.noun} does worse than the held-out rows' own mean would have (R² is below 0)"
        f"{reason}. Do not rely on it."
    ]


def on_the_scale(case: AdoptedCase) -> list[str]:
    if case.target.is_log or not case.adopted.mistakes_scale(case.validation):
        return []
    return [
        f"The model seems to predict the logarithm of {case.target.name}, which makes every error "
        "look large. If it was fitted on log1p(y), pass log_target=True to from_model."
    ]


def on_own_decisions(case: AdoptedCase) -> list[str]:
    """A classifier with a tuned threshold does not always name the likeliest class."""
    own, classes = case.adopted.model(FOREST).predictor, case.target.classes
    if classes is None or not isinstance(own, Foreign):
        return []
    rows = case.some_of(case.validation.rows, MOST_JUDGED)
    features, labels = case.validation.features[rows], classes.to_numpy()
    named = own.decide(features)
    if not (n_others := np.count_nonzero(named != labels[own.predict(features).argmax(axis=1)])):
        return []
    right = float(np.mean(named == labels[case.validation.targets[rows]]))
    return [
        f"These scores take the likeliest class. The model's own predict names another for "
        f"{counted(int(n_others), 'row')}, and is right {percent(right)} of the time."
    ]


def on_new_classes(case: Case) -> list[str]:
    classes, actual = case.target.classes, case.validation.targets
    if classes is None:
        return []
    if not len(new := actual[~np.isin(actual, case.subject.classes_met)]):
        return []
    names = listing(map(as_typed, classes.gather(np.unique(new))), "or", most=4)
    return [
        f"No training row has the {case.target.name} {names}, so the {case.noun} cannot be "
        f"right on {counted(len(new), 'held-out row')}. Check how the classes are spelt."
    ]


def on_the_size(target: Target, forest: Judged, lead: str) -> tuple[bool, str]:
    """Whether there are enough held-out rows to trust their score, and why."""
    n_rows, error = len(forest.actual), forest.loss
    spread = error.standard_error(forest.clusters)
    n_clusters = len(np.unique(forest.clusters))
    if spread is None or n_clusters < FEWEST_CLUSTERS:  # so few can agree by chance
        size = counted(n_clusters, "row" if n_clusters == n_rows else "group")
        return (
            False,
            f"The {lead} set, of {size}, is too small to say how uncertain its scores are.",
        )
    doubt = MARGIN * spread / (error.value or 1)
    found = f"its {loss_label(target)} is known to within {percent(doubt)} (twice the ± shown)"
    if doubt <= PRECISE_ENOUGH and n_rows >= FEWEST_JUDGED:
        return True, f"The {lead} set is large enough: {found}."
    wanted = max(FEWEST_JUDGED, n_rows * (doubt / PRECISE_ENOUGH) ** 2)
    wanted = round(wanted, 1 - int(math.log10(wanted)))
    return False, (
        f"The {lead} set, of {counted(n_rows, 'row')}, is too small for fine comparisons: {found}. "
        f"About {wanted:,.0f} such rows would do."
    )


def clear_excess(some: Judged, others: Judged) -> float | None:
    """By what share some rows' error exceeds that of others, if by much and beyond chance."""
    if not (len(some.actual) and len(others.actual) and others.loss.value):
        return None
    errors = [it.loss.standard_error(it.clusters) or it.loss.value for it in (some, others)]
    above, below = some.loss.value, others.loss.value
    is_clear = above > WORSE_LATER * below and above - below > CONVINCING * math.hypot(*errors)
    return above / below - 1 if is_clear else None


def on_the_split(case: Case, design: Design, sets: dict[str, Judged]) -> list[str]:
    notes, group = on_copies(case, "validation") if design.is_users else [], design.splitter.group
    if (case.time or group) and (excess := clear_excess(sets["validation"], sets["out-of-bag"])):
        rows, use = ("later rows", "the future") if case.time else (f"new {group} values", "those")
        notes.append(
            f"The error on {rows} is {percent(excess)} above the out-of-bag "
            f"error. For {use}, go by the validation score."
        )
    if not (case.time or design.is_users) and (dated := date_column(case)):
        notes.append(
            f"{dated} holds dates, but rows were held out at random, so the forest is tested on "
            "days that it has seen the neighbours of. That hides trends and changes, and the error "
            f"on future rows may be far larger. To measure it, add --time {dated}."
        )
    return notes


def on_copies(case: Case, name: str) -> list[str]:
    """Whether the user's own table repeats training rows, more than those repeat each other."""
    distinct, sizes = np.unique(identities(case.training), return_counts=True)
    is_copy = np.isin(identities(case.validation), distinct)
    by_chance = sizes[sizes > 1].sum() / sizes.sum()
    if is_copy.mean() <= by_chance + max(MANY_COPIES, MARGIN * np.sqrt(by_chance / len(is_copy))):
        return []
    shared = "at least " * bool(case.training.rows.portion) + counted(int(is_copy.sum()), "row")
    return [
        f"The {name} table shares {shared} with the training table, which flatters the scores. "
        "Take them out of one or the other."
    ]


def identities(
    part: Part, features: NDArray[np.int64] | slice = slice(FEATURES_COMPARED)
) -> NDArray[np.uint64]:
    """A hash of each row's target and some of its features."""
    values = np.vstack([part.targets, part.features[:, features].T]).T
    return groups_of(values, [Key("", slice(None))])


def date_column(case: Case) -> str | None:
    """The fullest column of dates that could be the time."""
    frame = case.training.frame
    dated = [frame[column.name] for column in case.schema.columns if isinstance(column, DateColumn)]
    dated = [values for values in dated if values.n_unique() >= ENOUGH_DAYS]
    return min(dated, key=lambda values: values.null_count()).name if dated else None
