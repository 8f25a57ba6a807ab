"""How wrong and how unsure a model is on each held-out row, and on any group of them."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.metrics import Measure
from glasswood.errors import InputError, check_count
from glasswood.forest.loss import squared_errors
from glasswood.forest.spread import Votes
from glasswood.models.probes import ForestProbe

Numbers: TypeAlias = NDArray[np.float64]

MEANS = "prediction", "actual", "confidence", "spread", "width"


@dataclass(frozen=True, eq=False)
class Doubts:
    case: Case
    rows: NDArray[np.int64]  # of the validation rows
    clusters: NDArray[np.int64]
    predicted: Numbers  # (rows, outputs), on the model's scale
    terms: dict[str, Numbers]  # each figure is the mean of one
    bounds: Numbers | None

    @classmethod
    def of(cls, case: Case, rows: NDArray[np.int64], coverage: float | None) -> Self:
        part, probe = case.validation, case.probe
        features = part.features if len(rows) == part.rows.size else part.features[rows]
        predicted, spread = case.predict(features), None
        if isinstance(probe, ForestProbe) and probe.forest.n_trees > 1:
            spread = Votes.of(probe.forest, features, probe.n_threads).spread
        bounds = None if coverage is None else case.bounds(features, coverage)
        if case.target.classes is None:
            terms = quantity_terms(case, part.targets[rows], predicted[:, 0], spread, bounds)
        else:
            terms = class_terms(part.targets[rows], predicted, spread)
        return cls(case, rows, part.rows.clusters[rows], predicted, terms, bounds)

    def judged(self, figure: str) -> str:
        """The figure that groups are compared by: for a log target, the relative one."""
        return f"relative_{figure}" if self.case.target.is_log else figure

    def figures(self, members: NDArray[np.int64]) -> dict[str, Any]:
        found: dict[str, Any] = {"rows": len(members)}
        for name, terms in self.terms.items():
            value, _ = mean = Measure.mean(terms[members])
            if name in MEANS:
                found[name] = value
                continue
            error = standard_error(mean, self.clusters[members])
            if name == "covered" or (name == "error" and "brier" in self.terms):
                error = error if error is None else max(error, 1 / (len(members) + 1))  # 0 of 3
            if name.startswith("relative"):
                value, error = float(np.expm1(value)), error and error * float(np.exp(value))
            found |= {name: value, f"{name}_se": error}
        if self.case.target.classes is None:
            size = float(np.abs(self.terms["prediction"][members]).mean())
            for name in (it for it in ("error", "spread") if it in found):
                found.setdefault(f"relative_{name}", found[name] / size if size else None)
        return found

    def least_certain(self, count: int) -> pl.DataFrame:
        """By the chance of the likeliest class, or else by width or spread on the model's scale."""
        target, terms, part = self.case.target, self.terms, self.case.validation
        if "confidence" in terms and terms["confidence"].min() < 1:
            doubt = -terms["confidence"]
        elif self.bounds is not None:
            doubt = np.diff(np.log1p(self.bounds) if target.is_log else self.bounds)[:, 0]
        elif "spread" in terms:
            doubt = terms["spread"] / (1 + terms["prediction"] if target.is_log else 1)
        else:
            raise InputError(
                "This model has no chances, intervals or spread between trees, so no row is less "
                "certain than another."
            )
        chosen = np.argsort(-doubt, kind="stable")[: check_count("count", count)]
        rows, predicted = self.rows[chosen], self.predicted[chosen]
        found = {
            "prediction": pl.Series(target.decode(predicted)),
            "actual": target.as_written(part.targets[rows]),
        }
        if self.bounds is not None:
            found |= zip(("lower", "upper"), map(pl.Series, self.bounds[chosen].T), strict=True)
        found |= {
            it: pl.Series(terms[it][chosen]) for it in ("confidence", "spread") if it in terms
        }
        values = part.rows.frame[rows].to_dict() | part.frame[rows].to_dict()
        return pl.DataFrame(found | apart_from(found, values))


def quantity_terms(
    case: Case, actual: Numbers, predicted: Numbers, spread: Numbers | None, bounds: Numbers | None
) -> dict[str, Numbers]:
    target = case.target
    real, guessed = target.in_own_units(actual), target.in_own_units(predicted)
    terms = {"prediction": guessed, "actual": real}
    terms |= {"error": np.abs(guessed - real), "bias": guessed - real}
    if target.is_log:
        terms |= {"relative_error": np.abs(predicted - actual), "relative_bias": predicted - actual}
    if spread is not None:
        terms["spread"] = spread[:, 0] * (1 + guessed if target.is_log else 1)
    if bounds is not None:
        low, high = bounds.T
        terms |= {"covered": 1.0 * ((low <= real) & (real <= high)), "width": high - low}
    return terms


def class_terms(
    actual: NDArray[Any], shares: Numbers, spread: Numbers | None
) -> dict[str, Numbers]:
    """The bias is that of the second of two classes' chance, or of the likeliest of more."""
    rows, likeliest = np.arange(len(actual)), shares.argmax(axis=1)
    named = np.ones_like(actual) if shares.shape[1] == 2 else likeliest
    terms = {
        "confidence": shares[rows, likeliest],
        "error": 1.0 * (likeliest != actual),
        "brier": squared_errors(actual, shares),
        "bias": shares[rows, named] - (actual == named),
    }
    return terms if spread is None else terms | {"spread": spread[rows, likeliest]}


def standard_error(measure: Measure, clusters: NDArray[np.int64]) -> float | None:
    """A small group has few days or customers, whose errors can agree by luck."""
    by_row, by_cluster = map(measure.standard_error, (np.arange(len(clusters)), clusters))
    return by_row and max(by_row, by_cluster or 0)


def apart_from(taken: Container[str], columns: dict[str, pl.Series]) -> dict[str, pl.Series]:
    """A user's column that is named like one of our figures gives way."""
    return {f"{name} (column)" if name in taken else name: it for name, it in columns.items()}
