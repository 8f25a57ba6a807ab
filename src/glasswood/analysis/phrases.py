"""Pieces of sentences that several views share."""

from collections.abc import Iterable

from glasswood.analysis.metrics import r_squared
from glasswood.errors import listing
from glasswood.models.learner import Part
from glasswood.models.model import Predictor
from glasswood.wording import percent


class Unquoted(str):
    __repr__ = str.__str__


def series(words: Iterable[str], joiner: str = "and", most: int = 12) -> str:
    """a, b and c."""
    return listing(map(Unquoted, words), joiner, most)


def score_in_words(predictor: Predictor, part: Part) -> str:
    predicted = predictor.predict(part.features)
    if predicted.shape[1] > 1:
        return f"accuracy {percent(float((predicted.argmax(axis=1) == part.targets).mean()))}"
    explained = r_squared(part.targets, predicted)
    return "R² n/a" if explained is None else f"R² {explained.value:z.2f}"
