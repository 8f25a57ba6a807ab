"""Importance, against brute force, scikit-learn and planted truths."""

import numpy as np
import polars as pl
import pytest
from tables import sales

import glasswood as gw
from glasswood.analysis.importance import shuffling
from glasswood.analysis.importance.rises import Sample
from glasswood.analysis.importance.shuffling import Shuffles
from glasswood.forest.loss import squared_errors
from glasswood.models.probes import Probe

SALES = sales()
BANDS = SALES.with_columns(
    price=np.array(["low", "mid", "high"])[np.digitize(SALES["price"], [140, 185])]
)
TASKS = {
    "numbers": (SALES, {}, np.sqrt),
    "logs": (SALES, {"log_target": True}, lambda mean: np.expm1(np.sqrt(mean))),
    "two classes": (SALES.with_columns(pl.col("price") > 160), {}, float),
    "three classes": (BANDS, {"one_hot": 3}, float),
}


def every_swap(case, rows, features):
    """The squared error of each row, given these features of each other row."""
    X, y = case.validation.features[rows], case.validation.targets[rows]
    copies = np.repeat(X[:, None], len(X), axis=1)
    copies[:, :, features] = X[:, features]
    predicted = case.predict(copies.reshape(-1, X.shape[1]))
    return squared_errors(y.repeat(len(X)), predicted).reshape(len(X), -1)


@pytest.mark.parametrize("is_plain", [False, True])
@pytest.mark.parametrize("task", TASKS)
def test_enough_repeats_give_the_mean_over_every_pair_of_rows(task, is_plain, monkeypatch):
    monkeypatch.setattr(shuffling, "CELLS_PER_BLOCK", 30_000)
    table, options, error = TASKS[task]
    case, rows = gw.Study(table, "price", n_estimators=8, **options)._case, np.arange(40)
    sets = [np.arange(span.start, span.stop) for span in case.schema.features_of.values()]
    sets.append(np.concatenate(sets[1:3]))
    probe = Probe(case.probe.predictor) if is_plain else case.probe
    found = Shuffles(probe, case.target, Sample(case.validation, rows), 99).of_sets(sets)
    for features, value in zip(sets, found.values, strict=True):
        squares = every_swap(case, rows, features)
        shuffled = squares[~np.eye(len(rows), dtype=bool)].mean()
        assert value == pytest.approx(error(shuffled) - error(squares.diagonal().mean()))
