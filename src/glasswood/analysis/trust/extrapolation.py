"""Is the model flat beyond its training rows, where the target goes on rising or falling?"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.case import Case
from glasswood.analysis.metrics import loss, loss_label
from glasswood.analysis.phrases import slope_in_words
from glasswood.analysis.trust.advice import option
from glasswood.analysis.trust.finding import Finding, cost_between
from glasswood.data.encoding.inverse import decode
from glasswood.forest.line import Line
from glasswood.forest.model import is_split
from glasswood.models.course import Floats
from glasswood.models.probes import ForestProbe
from glasswood.models.trend import can_trend, sceptical_trend, some_rows
from glasswood.results.breakdowns import brief
from glasswood.wording import percent, rounded

MOST_JUDGED, MOST_SUSPECTS, STAND_INS = 5_000, 3, 1_000
FEWEST_BEYOND, LEAST_SHARE = 5, 0.01
STEADY = 0.95
WORTH_TELLING = 0.95
"""The error with the trend followed, as a share of the error as it stands."""


class Suspect(NamedTuple):
    """A column in which validation rows lie beyond the training rows."""

    name: str
    feature: int
    low: float
    high: float
    beyond: Floats  # how far each row does, or 0

    @property
    def is_above(self) -> bool:
        return bool(np.sign(self.beyond).sum() >= 0)


def findings(case: Case) -> list[Finding]:
    if case.target.classes is not None:
        return []
    rows = case.some_of(case.validation.rows, MOST_JUDGED)
    features, actual = case.validation.features[rows], case.validation.targets[rows]
    if not (suspects := suspects_in(case, features)):
        return []
    found, predicted = [], case.predict(features)[:, 0]

    def promise(suspect: Suspect) -> tuple[bool, float]:
        distances = suspect.beyond / np.abs(suspect.beyond).max()
        explained = abs((actual - predicted) @ distances) / np.linalg.norm(distances)
        return suspect.name == case.time, float(explained)

    mended = predicted  # by the trends found so far, which a column's echoes only repeat
    for suspect in sorted(suspects, key=promise, reverse=True)[:MOST_SUSPECTS]:
        if edge := Edge.of(case, suspect):
            missed = edge.missed(features, predicted)
            before, after = (loss(actual, it[:, None]).value for it in (mended, mended + missed))
            if after < WORTH_TELLING * before:
                found.append(edge.finding(before, after))
                mended = mended + missed
    return found


def suspects_in(case: Case, features: Floats) -> list[Suspect]:
    lows, highs = training_range(case)
    is_beyond = np.isfinite(features) & (lows < highs) & ((features < lows) | (features > highs))
    is_often = is_beyond.sum(axis=0) >= max(FEWEST_BEYOND, LEAST_SHARE * len(features))
    found = []
    for name, span in case.schema.features_of.items():
        if is_often[at := span.start] and can_trend(case.schema.column(name)):
            values, ends = features[:, at], (lows[at], highs[at])
            beyond = np.where(is_beyond[:, at], values - values.clip(*ends), 0)
            found.append(Suspect(name, at, *ends, beyond))
    return found


def training_range(case: Case) -> tuple[Floats, Floats]:
    """Of each feature. Where the rows are not known, a forest's outermost splits tell it."""
    lows, highs = np.full((2, case.validation.features.shape[1]), [[np.inf], [-np.inf]])
    if case.has_training:
        is_finite = np.isfinite(features := case.training.features)
        lows = features.min(axis=0, where=is_finite, initial=np.inf)
        highs = features.max(axis=0, where=is_finite, initial=-np.inf)
    elif isinstance(case.probe, ForestProbe):
        nodes = case.forest.trees.nodes
        nodes = nodes[is_split(nodes) & np.isfinite(nodes["threshold"])]
        tested = case.forest.sources[nodes["question"] // 2]
        np.minimum.at(lows, tested, nodes["threshold"])
        np.maximum.at(highs, tested, nodes["threshold"])
    return lows, highs


def lessons(case: Case, suspect: Suspect) -> tuple[Floats, Floats]:
    """Training rows and their targets; or else what the model has learnt, over the same range."""
    if case.has_training:
        rows = some_rows(case.training.rows.size)
        return case.training.features[rows], case.training.targets[rows]
    random = case.random()
    features = case.validation.features[random.integers(case.validation.rows.size, size=STAND_INS)]
    features[:, suspect.feature] = random.uniform(suspect.low, suspect.high, STAND_INS)
    return features, case.predict(features)[:, 0]


@dataclass(frozen=True, eq=False)
class Edge:
    """A steady trend in the training rows, which runs up to their end."""

    case: Case
    suspect: Suspect
    line: Line
    holds_throughout: bool  # or else only in the nearer half

    @classmethod
    def of(cls, case: Case, suspect: Suspect) -> "Edge | None":
        features, targets = lessons(case, suspect)
        values = features[:, suspect.feature] * (1 if suspect.is_above else -1)
        ranked = np.argsort(-values)  # gaps come last
        for rows in ranked, ranked[: np.isfinite(values).sum() // 2]:
            lines, course = sceptical_trend(
                case.schema, features[rows], targets[rows], suspect.name
            )
            if course.steadiness >= STEADY:
                return cls(case, suspect, lines[0], rows is ranked)
        return None

    def missed(self, features: Floats, predicted: Floats) -> Floats:
        """What the line adds beyond the edge, unless the model itself moves there."""
        at_edge = features.copy()
        at_edge[:, self.line.feature] -= self.suspect.beyond
        due = self.line.of(features) - self.line.of(at_edge)
        due = np.maximum(due, -predicted.clip(min=0)) if self.line.stops_at_zero else due
        moved = predicted - self.case.predict(at_edge)[:, 0]
        return due if np.abs(moved).sum() < 0.1 * np.abs(due).sum() else 0 * due

    def finding(self, before: float, after: float) -> Finding:
        case, suspect, name = self.case, self.suspect, self.suspect.name
        side, end = ("above", suspect.high) if suspect.is_above else ("below", suspect.low)
        share = np.mean(suspect.beyond > 0 if suspect.is_above else suspect.beyond < 0)
        end_in_words = brief(decode(case.schema.column(name), np.array([end]))[0])
        limit = "the training rows end" if case.has_training else "the splits end"
        sentence = (
            f"In {percent(float(share))} of the validation rows, {name} is {side} {end_in_words}, "
            f"where {limit}. The {case.noun} is flat from there, but "
            f"{slope_in_words(case, name, self.line)}. Following that would take the "
            f"{loss_label(case.target)} from {rounded(before)} to {rounded(after)}."
        )
        cost = cost_between(before, after)
        return Finding("extrapolation", (name,), sentence, self._next_step, cost)

    @property
    def _next_step(self) -> str:
        where = "fit a gw.Study" if isinstance(self.case, AdoptedCase) else "follow it"
        step = f"If the trend will go on, {where} with {option('trend', self.suspect.name)}."
        if self.holds_throughout:
            return step
        return f"{step} It is steady only in the nearer half of the training rows, so fit on those."
