"""One library on one split, in a process of its own, so that its threads and memory stand alone.

`run.py` starts this with a library's name, a pickled split and a seed, and reads one JSON line.
"""

import json
import pickle
import re
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

TREES, MIN_LEAF, THREADS = 40, 3, 2
MODULES = {
    "glasswood": "glasswood",
    "scikit-learn": "sklearn.ensemble",
    "scikit-learn-intelex": "sklearnex.ensemble",
    "fastforest": "fastforest",
}
REPEAT_SECONDS, MOST_REPEATS = 1.5, 7


def make_model(library: str, is_classification: bool, max_features: float | str, seed: int) -> Any:
    module = import_module(MODULES[library])
    if library == "fastforest":
        # It has no leaf size, so the nearest rule stands in: split only nodes of two leaves' rows.
        settings = {"min_node_size": 2 * MIN_LEAF, "max_features": max_features, "seed": seed}
        bootstrap = {"replacement": True, "bootstrap_fraction": 1.0, "bootstrap_max": None}
        if is_classification:
            return module.FastForestClassifier(TREES, **settings, **bootstrap, class_weight_power=0)
        return module.FastForest(TREES, **settings, **bootstrap)
    family = module.RandomForestClassifier if is_classification else module.RandomForestRegressor
    return family(
        TREES,
        min_samples_leaf=MIN_LEAF,
        max_features=max_features,
        n_jobs=THREADS,
        random_state=seed,
    )


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def best_time(job: Callable[[], object], first: float) -> float:
    """Short jobs are repeated, since a busy neighbour can only slow them down."""
    times = [first]
    while sum(times) < REPEAT_SECONDS and len(times) < MOST_REPEATS:
        times.append(seconds(job))
    return min(times)


def timed(job: Callable[[], object]) -> float:
    return best_time(job, seconds(job))


def megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) / 1024


def main(library: str, split: Path, seed: int) -> None:
    with split.open("rb") as file:
        (features, target, is_classification, max_features), (new, truth, *_) = pickle.load(file)
    model, warm_up = (make_model(library, is_classification, max_features, seed) for _ in range(2))
    method = "predict_proba" if is_classification else "predict"
    every = len(target) // 500
    getattr(warm_up.fit(features[::every].copy(), target[::every].copy()), method)(new[:10])

    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = megabytes("VmRSS")
    first_fit = seconds(lambda: model.fit(features, target))
    peak = megabytes("VmHWM")
    fit = best_time(lambda: model.fit(features, target), first_fit)

    def predict() -> np.ndarray:
        return getattr(model, method)(new)

    predicted = predict()
    misses = predicted - (np.eye(predicted.shape[1])[truth] if is_classification else truth)
    figures = {
        "fit": fit,
        "predict": timed(predict),
        "error": float(np.sqrt((misses**2).sum() / len(truth))),
        "memory": peak - before,
        "process": peak,
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
