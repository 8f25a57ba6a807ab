"""Each library at its defaults, on raw tables: the held-out error, and the time to fit.

python benchmarks/defaults.py DATA
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import polars.selectors as cs
from raw_tables import CHOSEN_ON, CONFIRMED_ON, RAW, SPLITS, as_numbers, split
from trial import seconds

import glasswood as gw


def glasswood(rows):
    family = gw.RandomForestClassifier if rows.n_classes else gw.RandomForestRegressor
    return family(random_state=0), rows.X.to_pandas(), rows.X_new.to_pandas()


def fastforest(rows):
    import fastforest

    family = fastforest.FastForestClassifier if rows.n_classes else fastforest.FastForest
    # It refuses time zones, and some names.
    naive = (X.with_columns(cs.datetime().dt.replace_time_zone(None)) for X in (rows.X, rows.X_new))
    frames = (X.to_pandas().set_axis([f"x{at}" for at in range(X.width)], axis=1) for X in naive)
    return family(seed=0, allow_new_missing=True), *frames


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


FORESTS = "scikit-learn", "fastforest"


def trial(library, rows):
    """The error, and the seconds to fit: of a short fit, or one that may compile, the second."""
    (model, X, X_new), times = LIBRARIES[library](rows), []
    while len(times) < 2 and (sum(times) < 2 or library == "glasswood"):
        times.append(seconds(lambda: model.fit(X, rows.y)))
    return rows.error((model.predict_proba if rows.n_classes else model.predict)(X_new)), times[-1]


def change(ratio):
    return f"{ratio - 1:+.1%}"


def main(data):
    warnings.simplefilter("ignore")  # of new levels, and of column names
    columns = "Table", "Split", "Error", *(f"Against {it}" for it in list(LIBRARIES)[1:])
    print(f"| {' | '.join(columns)} | Against the better forest | Seconds | Speed-up |")
    print("|---|---|" + "---:|" * 7)
    ratios = {}
    for name, how in SPLITS:
        rows = split(data, name, how)
        found = {library: trial(library, rows) for library in LIBRARIES}
        (error, time), *others = found.values()
        best_error, best_time = np.min([found[it] for it in FORESTS], axis=0)
        errors = [*(error / it for it, _ in others), error / best_error]
        ratios[name, how] = [*errors, best_time / time]
        cells = f"{error:,.{0 if error > 999 else 3}f}", *map(change, errors), f"{time:.2f}"
        print(f"| {name} | {how} | {' | '.join(cells)} | {best_time / time:.1f}x |", flush=True)
    for label, names in ("chosen on", CHOSEN_ON), ("confirmed on", CONFIRMED_ON), ("all", RAW):
        own = [it for (name, _), it in ratios.items() if name in names]
        *errors, speed = np.exp(np.log(own).mean(axis=0))
        print(f"| **Mean, {label}** | | | {' | '.join(map(change, errors))} | | {speed:.1f}x |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
