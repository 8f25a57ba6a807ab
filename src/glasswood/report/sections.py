"""Which Results each section shows. A section with none is left out."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from glasswood.analysis import dependence, predictability, reliability
from glasswood.analysis.case import Case
from glasswood.analysis.confidence import confidence
from glasswood.analysis.examples import examples
from glasswood.analysis.inspection import columns_of
from glasswood.analysis.interactions import interactions
from glasswood.analysis.sketches import quick_backtest, quick_redundancy, quick_simplification
from glasswood.analysis.splits import splits
from glasswood.analysis.telltales import CROWD
from glasswood.analysis.tree import small_tree
from glasswood.analysis.trust.drift import drift
from glasswood.analysis.verdicts import FEWEST_JUDGED
from glasswood.data.encoding.columns import CategoryColumn
from glasswood.data.encoding.measures import MOST_LEVELS
from glasswood.report.brief import Brief
from glasswood.report.exhibits import Exhibit
from glasswood.results.curves import shared_span
from glasswood.results.result import PAGE_ROWS
from glasswood.results.windows import Backtest

DRIVERS, LEVELS, POINTS = 4, 12, 20
PAIRED, ROWS_PAIRED, POINTS_PAIRED = 5, 100, 12
COVERAGE, GROUPS = 0.9, 8
MOST_SIMPLIFIED = 200
"""Columns. Choosing among more takes too many refits for a report."""


class Section(NamedTuple):
    id: str
    title: str
    exhibits: Callable[[Brief], Iterator[Exhibit]]


def testing(brief: Brief) -> Iterator[Exhibit]:
    case, design, score = brief.case, brief.design, brief.contents.score
    if design and case.time:
        yield Exhibit.of("The split", splits(design, case.target))
    yield Exhibit.of("The error, beside the baselines", score)
    for heading, result in brief.extras.items():
        yield Exhibit.of(heading, result)
    has_backtest = any(isinstance(it, Backtest) for it in brief.extras.values())
    if design and case.time and not (design.is_users or has_backtest):
        yield Exhibit.of("Other periods", quick_backtest(case, design), n_open=1)
    has_enough = case.validation.rows.size >= FEWEST_JUDGED
    views = {
        "Actual against predicted": score.fit,
        "Which classes are confused": score.confusion,
        "How well classes are told apart": score.discrimination if has_enough else None,
    }
    yield from (Exhibit.of(heading, view) for heading, view in views.items() if view)
    if score.confusion and design and has_enough and brief.doubted.calibrated.calibration:
        chances = reliability.reliability(brief.doubted, brief.doubted.calibrated)
        yield Exhibit.of("Whether its chances come true", chances)


def importance(brief: Brief) -> Iterator[Exhibit]:
    yield Exhibit.of("", brief.contents.importance)


def drivers(brief: Brief) -> Iterator[Exhibit]:
    case, leaders, curves = brief.case, brief.leaders, {}
    for name in brief.drivers[:DRIVERS]:
        options = dependence.Options(points=LEVELS if count_levels(case, name) else POINTS)
        curves[name] = replace(dependence.dependence(case, name, options), tells_shapes=False)
    for name, curve in curves.items():
        yield Exhibit.of(name, curve, n_open=-1, lines="none", span=shared_span([*curves.values()]))
    if len(leaders) > 1:
        pairs = interactions(case, leaders[:PAIRED], ROWS_PAIRED, POINTS_PAIRED, "h")
        yield Exhibit.of("Columns that act together", pairs)


def count_levels(case: Case, name: str) -> int:
    column = case.schema.column(name)
    return len(column.levels) if isinstance(column, CategoryColumn) else 0


def levers(brief: Brief) -> Iterator[Exhibit]:
    if brief.levers:
        yield Exhibit.of("", brief.levers)


def failures(brief: Brief) -> Iterator[Exhibit]:
    case = brief.doubted
    if case.validation.rows.size < FEWEST_JUDGED:
        return
    worst = confidence(case, None, None, COVERAGE)
    by = next((it for it in brief.drivers if count_levels(case, it) <= GROUPS), None)
    is_telling = any(name in rule for name in brief.telltales for rule in worst.table["segment"])
    if (len(worst.table) > 1 or by is None) and not is_telling:
        yield Exhibit.of("The hardest segments", worst)
    if by is not None:
        yield Exhibit.of(f"By {by}", confidence(case, by, GROUPS, COVERAGE))
    if "covered" in worst.overall:
        held = reliability.coverage(case, case.calibrated, COVERAGE)
        yield Exhibit.of("Whether its ranges hold", held, n_open=-1)


def predictions(brief: Brief) -> Iterator[Exhibit]:
    if brief.shows_rows:
        yield from (Exhibit.of(*it) for it in examples(brief.case).items())


def change(brief: Brief) -> Iterator[Exhibit]:
    """Rows that were held out by chance cannot have drifted."""
    case = brief.case
    if case.has_training and not case.is_split_at_random:
        found = drift(case, tries_drops=False)
        yield Exhibit.of("", found if brief.shows_rows else replace(found, notes=found.notes[-1:]))


def appendix(brief: Brief) -> Iterator[Exhibit]:
    case, design, n_columns = brief.case, brief.design, len(brief.case.schema.columns)
    columns = columns_of(case.usual.frame, case.schema.formats, PAGE_ROWS)
    if not brief.shows_rows:
        columns = replace(columns, table=columns.table.drop("values"))
    yield Exhibit.of("The columns", columns, n_open=len(columns.notes))
    if n_columns > 2 and case.usual.rows.size >= predictability.FEWEST_ROWS:
        yield Exhibit.of("Columns that say the same thing", quick_redundancy(case))
    tree = small_tree(case, 3, None if brief.shows_rows else CROWD, MOST_LEVELS) if design else None
    if tree and brief.telltales.isdisjoint(tree.table["column"]):
        yield Exhibit.of("A small tree", tree)
    if design and 1 < n_columns <= MOST_SIMPLIFIED and case.training.rows.size >= FEWEST_JUDGED:
        yield Exhibit.of("A simpler model", quick_simplification(case, design), n_open=1)


SECTIONS = (
    Section("testing", "How it was tested", testing),
    Section("importance", "What matters", importance),
    Section("drivers", "How each driver acts", drivers),
    Section("levers", "Levers", levers),
    Section("failures", "Where it fails", failures),
    Section("predictions", "Predictions explained", predictions),
    Section("drift", "Drift", change),
    Section("appendix", "Appendix", appendix),
)
