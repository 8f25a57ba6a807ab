"""The grocery job, as each library's user would write it. Prints the RMSLE of the last 16 days.

python benchmarks/grocery_fits.py {glasswood,pandas,polars,polars_sampling} FOLDER
"""

import sys
from datetime import timedelta
from pathlib import Path

import numpy as np

TREES, ROWS_PER_TREE, HORIZON = 20, 1_000_000, timedelta(days=16)
FOREST = {"n_estimators": TREES, "min_samples_leaf": 10, "max_features": 0.5}


def with_glasswood(path):
    import glasswood as gw

    study = gw.Study(
        path,
        target="unit_sales",
        time="date",
        horizon=HORIZON,
        log_target=True,
        clip_negative=True,
        max_samples=ROWS_PER_TREE,
        **FOREST,
    )
    scores = study.score().table
    return scores.filter(set="validation")["rmsle"].item()


def with_pandas(path):
    """The usual recipe, with narrow types so that it fits in memory."""
    import pandas as pd
    from sklearn.ensemble import RandomForestRegressor

    types = {"id": "int32", "store_nbr": "int8", "item_nbr": "int32", "unit_sales": "float32"}
    sales = pd.read_csv(path, dtype=types | {"onpromotion": "boolean"}, parse_dates=["date"])
    dates, y = sales.pop("date"), np.log1p(sales.pop("unit_sales").clip(lower=0).to_numpy())
    sales["onpromotion"] = sales["onpromotion"].fillna(False).astype(bool)
    sales["elapsed"] = (dates - dates.min()).dt.days.astype("int16")
    for part in "year", "month", "day", "day_of_week", "day_of_year":
        sales[part] = getattr(dates.dt, part).astype("int16")
    n_training = int((dates <= dates.max() - HORIZON).sum())  # the rows are in order of date
    X = sales.to_numpy(np.float32)
    del sales, dates
    forest = RandomForestRegressor(**FOREST, max_samples=ROWS_PER_TREE, n_jobs=-1, random_state=0)
    forest.fit(X[:n_training], y[:n_training])
    return rmse(forest.predict(X[n_training:]), y[n_training:])


def with_polars_sampling(path):
    """With the most care: no more rows are encoded than the trees can draw."""
    return with_polars(path, most_rows=TREES * ROWS_PER_TREE)


def with_polars(path, most_rows=10**12):
    """With care: typed as it is read, in narrow types."""
    import polars as pl
    from sklearnex.ensemble import RandomForestRegressor

    schema = {
        "id": pl.Int32,
        "date": pl.Date,
        "store_nbr": pl.Int8,
        "item_nbr": pl.Int32,
        "unit_sales": pl.Float32,
        "onpromotion": pl.Boolean,
    }
    sales, day = pl.read_csv(path, schema=schema), pl.col("date").dt
    n_training = int((sales["date"] <= sales["date"].max() - HORIZON).sum())
    random = np.random.default_rng(0)
    n_kept = min(n_training, most_rows)
    kept = (
        np.sort(random.integers(n_training, size=n_kept)) if n_kept < n_training else slice(n_kept)
    )
    judged = np.sort(random.integers(n_training, len(sales), 100_000))

    def encoded(rows):
        parts = day.year(), day.month(), day.day(), day.weekday(), day.ordinal_day()
        X = rows.select(
            pl.col("id", "date", "store_nbr", "item_nbr").to_physical(),
            pl.col("onpromotion").fill_null(False),
            *(part.alias(f"part {number}") for number, part in enumerate(parts)),
        )
        y = rows["unit_sales"].clip(lower_bound=0).log1p()
        return X.cast(pl.Float32).to_numpy(), y.to_numpy()

    (X, y), (X_later, y_later) = encoded(sales[kept]), encoded(sales[judged])
    del sales
    forest = RandomForestRegressor(**FOREST, max_samples=ROWS_PER_TREE / n_kept, random_state=0)
    return rmse(forest.fit(X, y).predict(X_later), y_later)


def rmse(predicted, actual):
    return float(np.sqrt(np.mean(np.square(predicted - actual))))


if __name__ == "__main__":
    library, folder = sys.argv[1:]
    print(globals()[f"with_{library}"](Path(folder) / "sales.csv"))
