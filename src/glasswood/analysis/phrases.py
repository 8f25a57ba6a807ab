"""Pieces of sentences that several views share."""

from collections.abc import Iterable

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.metrics import r_squared
from glasswood.data.encoding.columns import DateColumn
from glasswood.data.rows import Rows
from glasswood.data.target import Target
from glasswood.errors import listing
from glasswood.forest.line import Line
from glasswood.models.learner import Part
from glasswood.models.model import Predictor
from glasswood.results.breakdowns import Units
from glasswood.wording import as_typed, percent, rounded


class Unquoted(str):
    __repr__ = str.__str__


def series(words: Iterable[str], joiner: str = "and", most: int = 12) -> str:
    """a, b and c."""
    return listing(map(Unquoted, words), joiner, most)


def units_of(target: Target, output: int) -> Units:
    if target.classes is None:
        return Units(target.name, "logs" if target.is_log else "amounts")
    return Units(f"chance that {target.name} is {as_typed(target.classes[output])}", "chances")


def score_in_words(predictor: Predictor, part: Part) -> str:
    predicted = predictor.predict(part.features)
    if predicted.shape[1] > 1:
        return f"accuracy {percent(float((predicted.argmax(axis=1) == part.targets).mean()))}"
    explained = r_squared(part.targets, predicted)
    return "R² n/a" if explained is None else f"R² {explained.value:z.2f}"


def on_the_remainder(case: Case) -> list[str]:
    """For a view of the trees alone."""
    note = "The trees learnt only what the trend leaves, so the trend itself plays no part here."
    return [note] * bool(case.forest.trend)


def slope_in_words(case: Case, name: str, line: Line) -> str:
    """Such as "sales rises by 2.1% a day"."""
    target, change, step = case.target, line.slope, f"for each unit of {name}"
    if isinstance(case.schema.column(name), DateColumn):
        step = "a day" if name == case.time else f"for each day of {name}"
    size = rounded(abs(change))
    if target.is_log:
        size = f"{rounded(abs(100 * np.expm1(min(change, 100))))}%"
    return f"{target.name} {'rises' if change > 0 else 'falls'} by {size} {step}"


def in_a_sample(rows: Rows) -> str:
    """Follows a count that is not of the whole table."""
    return " in the sample" if rows.portion else ""
