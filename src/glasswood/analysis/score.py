"""How good is the model?"""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.case import Case, brier_score, root_mean_square_error
from glasswood.data.target import Target
from glasswood.results.shapes import Scores
from glasswood.wording import percent, rounded

MOST_ROWS = 20_000
"""Each score uses a sample of at most this many rows, so its cost is bounded."""

FEW_ROWS = 100
WORSE_LATER = 1.1


def score(case: Case) -> Scores:
    data, target = case.data, case.data.target
    trained = case.sample(len(data.training.targets), MOST_ROWS)
    tested = case.sample(len(data.validation.targets), MOST_ROWS)
    known, unseen = data.training.targets[trained], data.validation.targets[tested]
    # The roots hold the training rows' average, or their class shares, without a pass over them.
    usual = case.forest.trees.values[case.forest.roots].mean(axis=0)
    sets = {
        "training": measure(target, known, case.predict(data.training.features[trained])),
        "out-of-bag": measure(target, known, case.predict_out_of_bag(trained)),
        "validation": measure(target, unseen, case.predict(data.validation.features[tested])),
        "baseline": measure(target, unseen, np.tile(usual, (len(unseen), 1))),
    }
    metric, axis_label = main_metric(target)
    return Scores(
        table=pl.DataFrame([{"set": name, **metrics} for name, metrics in sets.items()]),
        headline=f"On {data.held_out}, {verdict(target, sets['validation'], sets['baseline'])}.",
        notes=tuple(caveats(case, sets)),
        metric=metric,
        axis_label=axis_label,
        is_share=target.classes is not None,
    )


def measure(target: Target, actual: NDArray[Any], predicted: NDArray[np.float64]) -> dict[str, Any]:
    is_predicted = ~np.isnan(predicted[:, 0])
    actual, predicted = actual[is_predicted], predicted[is_predicted]
    if len(actual) == 0:
        return {"rows": 0}
    if target.classes is not None:
        accuracy = float(np.mean(predicted.argmax(axis=1) == actual))
        return {"rows": len(actual), "accuracy": accuracy, "brier": brier_score(actual, predicted)}
    error = root_mean_square_error(actual, predicted)
    spread = float((actual - actual[0]).std())  # exactly 0 if all are equal
    misses = target.in_own_units(predicted[:, 0]) - target.in_own_units(actual)
    return {
        "rows": len(actual),
        main_metric(target)[0]: error,
        "mae": float(np.abs(misses).mean()),
        "r2": 1 - (error / spread) ** 2 if spread else None,
    }


def main_metric(target: Target) -> tuple[str, str]:
    if target.classes is not None:
        return "accuracy", "Share of rows predicted correctly; higher is better"
    if target.is_log:
        return "rmsle", f"Error in log {target.name} (RMSLE); lower is better"
    return "rmse", f"Error in {target.name} (RMSE); lower is better"


def verdict(target: Target, model: dict[str, Any], baseline: dict[str, Any]) -> str:
    if target.classes is not None:
        return (
            f"the forest gets {target.name} right {percent(model['accuracy'])} of the time, "
            f"against {percent(baseline['accuracy'])} for always guessing the commonest class"
        )
    return (
        f"the forest misses {target.name} by {rounded(model['mae'])} on average, against "
        f"{rounded(baseline['mae'])} for always guessing the {'geometric ' * target.is_log}mean"
    )


def caveats(case: Case, sets: dict[str, dict[str, Any]]) -> list[str]:
    data, notes = case.data, []
    loss = "brier" if data.target.classes is not None else main_metric(data.target)[0]
    error, out_of_bag = sets["validation"][loss], sets["out-of-bag"].get(loss)
    if error >= sets["baseline"][loss]:
        notes.append("The forest does no better than that guess. Do not rely on it.")
    elif (sets["validation"].get("r2") or 0) < 0:
        notes.append(
            "The forest does worse than the held-out rows' own mean would have (R² is below 0), "
            "so their level differs from anything that it learned. Do not rely on it."
        )
    if sets["validation"]["rows"] < FEW_ROWS:
        notes.append("So few rows were held out that these scores are rough.")
    if data.time and out_of_bag and error > WORSE_LATER * out_of_bag:
        notes.append(
            f"The error on later rows is {percent(error / out_of_bag - 1)} above the out-of-bag "
            "error. For the future, go by the validation score."
        )
    notes.append(
        "Training scores the rows that the forest learned from, which flatters it. Out-of-bag "
        "scores them with only the trees that did not see them. Validation scores rows that no "
        "tree saw, and the baseline is the constant guess on those."
    )
    if data.target.is_log:
        notes.append(
            "RMSLE and R² (r2) are on the log scale; the mean miss (mae) is in real units."
        )
    if len(data.training.targets) > MOST_ROWS:
        notes.append(f"Each score uses a random sample of at most {MOST_ROWS:,} rows.")
    return notes
