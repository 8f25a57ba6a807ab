"""What a drift means, in sentences."""

from collections.abc import Mapping

from glasswood.analysis.case import Case
from glasswood.analysis.judging import Gap
from glasswood.analysis.metrics import loss_label
from glasswood.analysis.phrases import series
from glasswood.analysis.trust.advice import option
from glasswood.analysis.trust.drift import dropping
from glasswood.analysis.trust.drift.separating import Joint
from glasswood.analysis.trust.drift.survey import FEWEST_ROWS, Survey
from glasswood.analysis.verdicts import MARGIN
from glasswood.models.limits import Unfamiliar, count_rows, in_words
from glasswood.wording import counted, percent

SLIGHT, STARK = 0.65, 0.9
MOST_NAMED = 4
METHOD = (
    "'Alone' is a column's own AUC, and 'together' what they all lose when it is shuffled. Both "
    "are judged on rows that they did not learn from. 'Unfamiliar' is the share of rows outside "
    "the training range, with a new level, or with a gap where training had none."
)


def figure(joint: Joint) -> str:
    return f"{joint.separation.auc:.2f}"


def headline(survey: Survey | None, kind: str) -> str:
    if survey is None:
        return (
            f"It takes {FEWEST_ROWS} {kind} rows and as many training rows to tell if they differ."
        )
    if (joint := survey.timeless) is None:
        return f"The model has no column but {survey.case.time}, which moves on by construction."
    lead = f"Apart from {survey.case.time}, the" if survey.time else "The"
    means, worst = "", joint.separation.auc
    if survey.clear and not joint.separation.is_clear():  # other columns can distract a forest
        means, worst = f" by {survey.clear[0]}", survey.alone[survey.clear[0]].auc
    evidence = f"told apart{means} with AUC {worst:.2f}, where 0.5 is a coin toss"
    if not survey.has_drifted:
        return f"{lead} {kind} rows show no clear difference from the training rows ({evidence})."
    degree = " a little" if worst < SLIGHT else " starkly" if worst > STARK else ""
    where = ""
    if survey.clear:
        where = f", {'most ' * (len(survey.clear) > 3)}in {series(survey.clear[:3])}"
    elif len(survey.joint) > 1:
        where = f", in how {series(survey.joint, most=MOST_NAMED)} go together"
    return f"{lead} {kind} rows differ{degree} from the training rows{where} ({evidence})."


def on_the_figures(survey: Survey) -> list[str]:
    notes = []
    if survey.time:
        also, them = (", as history features do", "them") if survey.history else ("", "it")
        notes.append(
            f"{survey.case.time} is the time, so it drifts by construction{also}. With {them}, the "
            f"AUC is {figure(survey.whole)}."
        )
    if survey.giveaways and survey.rest:
        names, too = series(survey.giveaways, most=6), " too" * bool(survey.time)
        subject = "it" if len(survey.giveaways) == 1 else "each"
        notes.append(
            f"Without {names}{too}, since {subject} gives the rows away, the AUC is "
            f"{figure(survey.rest)}."
        )
    return notes


def on_unfamiliar_rows(unfamiliar: Unfamiliar, kind: str) -> list[str]:
    if not (n_rows := int(unfamiliar.rows.sum())):
        return []
    rows = f"{counted(n_rows, f'{kind} row')} ({percent(n_rows / unfamiliar.n_rows)})"
    return [
        f"In columns that matter, training never showed the like of {rows}: "
        f"{in_words(count_rows(unfamiliar.flagged))}. See .rows."
    ]


def on_dropping(case: Case, advised: Mapping[str, Gap], judged: Mapping[str, Gap]) -> list[str]:
    if not judged:
        return []
    method = (
        f"'If dropped' is the change in the validation rows' {loss_label(case.target)}, between "
        f"small refits (of at most {dropping.MOST_ROWS:,} rows) with and without the column."
    )
    if advised:
        said = [evidence_for_dropping(name, gap, judged[name]) for name, gap in advised.items()]
        return [*said, f"Try {option('drop', next(iter(advised)))}, one column at a time.", method]
    if case.time:
        return [f"No drop clearly helps on later periods within the training rows. {method}"]
    if any(gap.value < 0 and not gap.could_be_chance(MARGIN) for gap in judged.values()):
        method += " To choose by it would flatter the score, so confirm a drop on other rows."
    return [method]


def evidence_for_dropping(name: str, inner: Gap, judged: Gap) -> str:
    verdict = "leave it open"
    if not judged.could_be_chance(MARGIN):
        verdict = "agree" if judged.value < 0 else "disagree"
    return (
        f"Dropping {name} lowers the error by {percent(-inner.value)} on later periods within the "
        f"training rows. The validation rows {verdict}: "
        f"there it {'falls' if judged.value < 0 else 'rises'} by {percent(abs(judged.value))}."
    )
