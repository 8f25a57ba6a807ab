"""Where can the model be trusted, and where not?"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.confidence.doubts import Doubts, apart_from
from glasswood.analysis.confidence.notes import BY_TARGET, Group, faults, legend
from glasswood.analysis.confidence.standouts import FEWEST_TO_SEARCH, RISK, Misses, worst_segments
from glasswood.analysis.phrases import series
from glasswood.analysis.segments import segments
from glasswood.data.encoding.options import several
from glasswood.errors import InputError
from glasswood.forest.intervals import check_share
from glasswood.results.confidence import Confidence
from glasswood.wording import as_typed, counted, percent, rounded

MOST_ROWS = 200_000
NOTABLE_GROUP = 1.1
"""A group that the user asked about is named for a smaller excess than a segment is."""


class Answer(NamedTuple):
    groups: list[Group]
    finding: str  # ends the headline
    notes: list[str]


def confidence(case: Case, by: Any, most_groups: int | None, coverage: float | None) -> Confidence:
    if by is None and most_groups is not None:
        raise InputError("groups counts the levels or ranges of some columns. Name them with by.")
    coverage = None if coverage is None else check_share("coverage", coverage)
    doubts = Doubts.of(case, case.pick(case.validation, MOST_ROWS), coverage)
    everyone = np.arange(len(doubts.rows))
    whole = Group({"segment": "all rows"}, "all rows", "", everyone, doubts.figures(everyone))
    groups, finding, notes = (
        by_search(doubts, whole) if by is None else by_columns(doubts, by, most_groups)
    )
    is_by_target = case.target.name in map(str, several(by))
    found = [BY_TARGET] if is_by_target else faults(doubts, groups, coverage)
    notes += ["These rows are a random sample."] * (len(everyone) == MOST_ROWS)
    figures = pl.DataFrame([it.figures for it in groups], infer_schema_length=None)
    figures = figures.cast({pl.Null: pl.Float64})
    labels = apart_from(figures.columns, pl.DataFrame([it.labels for it in groups]).to_dict())
    error = error_in_words(doubts, whole)
    verb = f"are off {error} on average" if case.target.classes is None else f"are wrong {error}"
    return Confidence(
        table=pl.DataFrame(labels | figures.to_dict()),
        headline=f"On {counted(len(everyone), 'validation row')}{case.scope}, predictions of "
        f"{case.target.name} {verb}{finding}.",
        notes=(*found, *notes, *legend(doubts, coverage)),
        label_names=tuple(labels),
        names=[it.name for it in groups],
        stand_out=[it.stands_out for it in groups],
        overall=whole.figures,
        target=case.target,
        coverage=coverage,
        least_certain_of=doubts.least_certain,
    )


def by_search(doubts: Doubts, whole: Group) -> Answer:
    if len(doubts.rows) < FEWEST_TO_SEARCH:
        note = f"It takes {FEWEST_TO_SEARCH} rows to look for the segments where it is worst."
        return Answer([whole], "", [note])
    misses = Misses.of(doubts)
    groups = []
    for rules, share, members in worst_segments(doubts, misses):
        full, brief = ([it.in_words(is_brief=flag) for it in rules] for flag in (False, True))
        labels, figures = {"segment": all_of(full)}, {"share": share} | doubts.figures(members)
        groups.append(Group(labels, "\nand ".join(brief), all_of(brief), members, figures, True))
    notes = [
        "Segments were sought on half of the rows, and are confirmed and measured on the others. "
        "share is their part of all the rows."
        if groups
        else "Segments were sought on half of the rows, but none held up on the others."
    ]
    finding = "; no segment stands out"
    if misses.grow_with_size:
        finding = "; errors grow with the prediction, and beyond that no segment stands out"
        notes.append(
            "Errors grow with the prediction, so a segment must be worse than that explains."
        )
    if groups:
        finding = f", but {error_in_words(doubts, groups[0])} where {groups[0].words}"
    return Answer([whole._replace(figures={"share": 1.0} | whole.figures), *groups], finding, notes)


def by_columns(doubts: Doubts, by: Any, most: int | None) -> Answer:
    case, misses = doubts.case, Misses.of(doubts)
    names, members, is_ordered = segments(case, case.validation, doubts.rows, by, most)
    plain, risk = misses._replace(yardsticks=misses.yardsticks[:1]), RISK / len(members)

    def flags(rows: NDArray[np.int64]) -> NDArray[np.bool_]:
        return np.bincount(rows, minlength=len(doubts.rows)) > 0

    def group(labels: dict[str, str], rows: NDArray[np.int64]) -> Group:
        words = " and ".join(f"{name} is {label}" for name, label in labels.items())
        words = words.replace(f"is {as_typed(None)}", "is missing")
        stands_out = plain.stand_out(flags(rows), risk, NOTABLE_GROUP)
        return Group(
            labels, ", ".join(labels.values()), words, rows, doubts.figures(rows), stands_out
        )

    groups = list(map(group, names.iter_rows(named=True), members))
    ranked = sorted(groups, key=lambda it: -it.figures[doubts.judged("error")])
    finding = f"; no group by {series(names.columns)} is clearly worse than the rest"
    if worst := next((it for it in ranked if it.stands_out), None):
        finding = f", but {error_in_words(doubts, worst)} where {worst.words}"
        sizes = misses.yardsticks[-1]
        is_large = sizes[worst.members].mean() > sizes.mean()
        if is_large and not misses.stand_out(flags(worst.members), risk):
            finding += ", which the larger predictions there may explain"
    return Answer(groups if is_ordered else ranked, finding, [])


def all_of(clauses: list[str]) -> str:
    return ("; and " if any(" or " in it for it in clauses) else " and ").join(clauses)


def error_in_words(doubts: Doubts, group: Group) -> str:
    error, target = group.figures[doubts.judged("error")], doubts.case.target
    if target.classes is not None:
        return f"{percent(error)} of the time"
    return f"by {percent(error) if target.is_log else rounded(error)}"
