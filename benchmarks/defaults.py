"""Each library at its defaults, on raw tables: the held-out error, and the time to fit.

python benchmarks/defaults.py DATA [--tables NAME ...] [--libraries NAME ...]
"""

import time

from raw_tables import SPLITS, as_numbers, split

import glasswood as gw


def glasswood(rows):
    family = gw.RandomForestClassifier if rows.n_classes else gw.RandomForestRegressor
    return family(random_state=0), rows.X.to_pandas(), rows.X_new.to_pandas()


def fastforest(rows):
    import fastforest

    family = fastforest.FastForestClassifier if rows.n_classes else fastforest.FastForest
    return family(seed=0, allow_new_missing=True), rows.X.to_pandas(), rows.X_new.to_pandas()


def scikit_learn(rows):
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    family = RandomForestClassifier if rows.n_classes else RandomForestRegressor
    return family(n_jobs=-1, random_state=0), *as_numbers(rows.X, rows.X_new)


def lightgbm(rows):
    from lightgbm import LGBMClassifier, LGBMRegressor

    family = LGBMClassifier if rows.n_classes else LGBMRegressor
    return family(random_state=0, verbose=-1), *as_numbers(rows.X, rows.X_new)


LIBRARIES = {
    "glasswood": glasswood,
    "scikit-learn": scikit_learn,
    "fastforest": fastforest,
    "LightGBM": lightgbm,
}


def trials(data, tables, libraries):
    for name, how in SPLITS:
        rows = name in tables and split(data, name, how)
        for library in libraries if rows else ():
            model, X, X_new = LIBRARIES[library](rows)
            start = time.perf_counter()
            model.fit(X, rows.y)
            seconds = time.perf_counter() - start
            predicted = (model.predict_proba if rows.n_classes else model.predict)(X_new)
            yield {
                "table": name,
                "split": how,
                "library": library,
                "error": rows.error(predicted),
                "fit": seconds,
            }
