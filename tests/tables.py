"""Seeded tables, and the models to fit to them."""

from datetime import date, timedelta

import numpy as np
import polars as pl

import glasswood as gw

CRITERIA = ["squared_error", "gini", "entropy"]


def make_problem(criterion, n_rows, n_features, *, seed=0, levels=None, gaps=0.0, n_classes=4):
    random = np.random.default_rng(seed)
    shape = n_rows, n_features
    features = (
        random.random(shape) if levels is None else random.integers(levels, size=shape) / levels
    )
    signal = 3 * features[:, 0] + np.sin(6 * features[:, -1]) + random.normal(0, 0.4, n_rows)
    features[random.random(shape) < gaps] = np.nan
    if criterion == "squared_error":
        return features, signal
    return features, signal.argsort().argsort() * n_classes // n_rows


def forest_for(criterion, n_estimators=5, splitter="best", **parameters):
    kind = "Regressor" if criterion in ("squared_error", "poisson") else "Classifier"
    family = getattr(gw, ("RandomForest" if splitter == "best" else "ExtraTrees") + kind)
    defaults = {"random_state": 0, "bootstrap": True}
    return family(n_estimators, criterion=criterion, **{**defaults, **parameters})


def tree_for(criterion, **parameters):
    """One tree that sees every row and every feature."""
    return forest_for(criterion, 1, **{"bootstrap": False, "max_features": None, **parameters})


def sales(n_rows=1500):
    """price = 100 + 2 size + 40 in the north + 15 at weekends + noise; `colour` does nothing."""
    random = np.random.default_rng(0)
    frame = pl.DataFrame(
        {
            "sold": [
                date(2023, 1, 1) + timedelta(int(day)) for day in random.integers(500, size=n_rows)
            ],
            "size": random.integers(50, size=n_rows),
            "region": random.choice(["North", "South", "West"], n_rows),
            "colour": random.choice(["red", "green"], n_rows),
        }
    )
    truth = 100 + 2 * pl.col("size") + 40 * (pl.col("region") == "North")
    truth += 15 * (pl.col("sold").dt.weekday() > 5)
    return frame.with_columns(price=truth + pl.Series(random.normal(0, 2, n_rows)))


def shops(n_days=210, n_shops=12, drift=0.0, seed=0):
    """A row for each shop and day: its level, times 1.5 on promotion, with a random walk."""
    random = np.random.default_rng(seed)
    days, shop = np.indices((n_days, n_shops)).reshape(2, -1)
    promotion = random.random(len(days)) < 0.3
    walks = random.normal(0, drift, (n_days, n_shops)).cumsum(axis=0).ravel()
    level = random.uniform(50, 150, n_shops)[shop] * np.where(promotion, 1.5, 1)
    return pl.DataFrame(
        {
            "day": np.datetime64("2024-01-01") + days,
            "shop": shop,
            "promotion": promotion,
            "noise": random.integers(4, size=len(days)),
            "sales": level + walks + random.normal(0, 3, len(days)),
        }
    )


def scores(study, name="validation", **options):
    return study.score(**options).table.row(by_predicate=pl.col("set") == name, named=True)


def groceries(n_days=120, n_stores=5, n_items=20, seed=0):
    """In order of date. Each store and item has a level of its own, and weekends sell more."""
    random = np.random.default_rng(seed)
    day, store, item = np.indices((n_days, n_stores, n_items)).reshape(3, -1)
    promoted = random.random(len(day)) < 0.2
    level = random.normal(10, 2, (n_stores, n_items))[store, item]
    units = level + 3 * promoted + 2 * (day % 7 > 4) + random.normal(0, 0.5, len(day))
    return pl.DataFrame(
        {
            "date": np.datetime64("2024-01-01") + day,
            "store": [f"Store {number}" for number in store],
            "item": 100 + 7 * item,
            "promoted": promoted,
            "units": units.round(2),
        }
    )
