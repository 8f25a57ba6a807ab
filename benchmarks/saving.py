"""The size of a model file and the time to load it, beside scikit-learn's pickle.

python benchmarks/saving.py [--rows 20000] [--trees 100]
"""

import argparse
import pickle
import tempfile
import timeit
from pathlib import Path

import numpy as np
from sklearn import ensemble

import glasswood as gw

CASES = [(0, 1), (0, 5), (2, 1), (2, 5), (7, 1), (26, 1), (26, 25)]
"""Classes, or 0 for a quantity; and the leaf size."""


def make_table(n_rows, n_classes):
    random = np.random.default_rng(0)
    features = random.random((n_rows, 10))
    signal = features[:, :5] @ np.arange(1, 6) + random.normal(size=n_rows)
    return features, signal.argsort().argsort() * n_classes // n_rows if n_classes else signal


def unpickle(path):
    with path.open("rb") as file:
        return pickle.load(file)


def milliseconds(load, path):
    return 1000 * min(timeit.repeat(lambda: load(path), number=1, repeat=7))


def measure(n_classes, leaf_size, n_rows, n_trees, folder):
    family = "RandomForestClassifier" if n_classes else "RandomForestRegressor"
    settings = {"min_samples_leaf": leaf_size, "max_features": 3, "n_jobs": -1, "random_state": 0}
    table, pickled = make_table(n_rows, n_classes), folder / "model.pickle"
    saved = getattr(gw, family)(n_trees, **settings).fit(*table).save(folder / "model.gw")
    pickled.write_bytes(pickle.dumps(getattr(ensemble, family)(n_trees, **settings).fit(*table), 5))
    size, their_size = (path.stat().st_size / 1e6 for path in (saved, pickled))
    time, their_time = milliseconds(gw.load, saved), milliseconds(unpickle, pickled)
    return (
        f"| {f'{n_classes} classes' if n_classes else 'a quantity'} | {leaf_size} "
        f"| {size:.1f} | {their_size:.1f} | {size / their_size:.0%} "
        f"| {time:.1f} | {their_time:.1f} | {their_time / time:.1f}x |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--trees", type=int, default=100)
    arguments = parser.parse_args()
    print("| Target | Leaf size | MB | Pickle MB | Share | Load ms | Pickle ms | Faster |")
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            print(measure(*case, arguments.rows, arguments.trees, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
