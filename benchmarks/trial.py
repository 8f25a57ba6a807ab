"""One library on one case, in a process of its own, so that its threads and memory stand alone.

`run.py` starts this with a library's name and a pickled case, and reads one JSON line.
"""

import json
import math
import pickle
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

MODULES = {
    "glasswood": "glasswood",
    "scikit-learn": "sklearn.ensemble",
    "scikit-learn-intelex": "sklearnex.ensemble",
    "fastforest": "fastforest",
    "YDF": "ydf",
    "ranger": None,
}
TAKE_RAW_FRAMES = "glasswood", "fastforest", "YDF"
TAKE_SPARSE = "glasswood", "scikit-learn"
TAKE_GAPS = "glasswood", "scikit-learn", "YDF"
TREES, MIN_LEAF, THREADS = 40, 3, 2
REPEAT_SECONDS, MOST_REPEATS = 1.0, 9


class Settings(NamedTuple):
    n_trees: int = TREES
    min_leaf: int = MIN_LEAF
    max_features: float | str = 0.5
    is_extra: bool = False
    n_threads: int = THREADS


class Case(NamedTuple):
    X: Any
    y: np.ndarray
    X_new: Any
    y_new: np.ndarray
    has_classes: bool
    settings: Settings
    form: str = "array"


def make_model(library: str, has_classes: bool, settings: Settings, seed: int = 0) -> Any:
    n_trees, min_leaf, max_features, is_extra, n_threads = settings
    module = import_module(MODULES[library])
    if library == "YDF":
        return Yggdrasil(module, has_classes, settings)
    if library == "fastforest":
        # It has no leaf size, so the nearest rule stands in: split only nodes of two leaves' rows.
        options = {"min_node_size": 2 * min_leaf, "max_features": max_features, "seed": seed}
        options |= {"replacement": not is_extra, "bootstrap_fraction": 1.0, "bootstrap_max": None}
        options |= {"random_splitter": is_extra, "allow_new_missing": True}
        if has_classes:
            return module.FastForestClassifier(n_trees, **options, class_weight_power=0)
        return module.FastForest(n_trees, **options)
    name = ("ExtraTrees" if is_extra else "RandomForest") + (
        "Classifier" if has_classes else "Regressor"
    )
    options = {"min_samples_leaf": min_leaf, "max_features": max_features, "n_jobs": n_threads}
    return getattr(module, name)(n_trees, **options, random_state=seed)


def count_features(settings: Settings, n_columns: int) -> int:
    share = settings.max_features
    return max(1, int(math.sqrt(n_columns) if share == "sqrt" else share * n_columns))


class Yggdrasil:
    """YDF with scikit-learn's verbs, and no limit on depth."""

    def __init__(self, ydf: Any, has_classes: bool, settings: Settings) -> None:
        self.ydf, self.settings = ydf, settings
        self.task = ydf.Task.CLASSIFICATION if has_classes else ydf.Task.REGRESSION

    def fit(self, X: Any, y: np.ndarray) -> "Yggdrasil":
        learner = self.ydf.RandomForestLearner(
            label="y",
            task=self.task,
            num_trees=self.settings.n_trees,
            min_examples=self.settings.min_leaf,
            num_candidate_attributes=count_features(self.settings, X.shape[1]),
            num_threads=self.settings.n_threads,
            max_depth=-1,
            winner_take_all=False,
            compute_oob_performances=False,
        )
        self.model = learner.train(self.columns(X) | {"y": y}, verbose=0)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.model.predict(self.columns(X), num_threads=self.settings.n_threads)

    def predict_proba(self, X: Any) -> np.ndarray:
        chances = self.predict(X)
        chances = np.column_stack([1 - chances, chances]) if chances.ndim == 1 else chances
        return chances[:, np.argsort(np.array(self.model.label_classes(), int))]

    @staticmethod
    def columns(X: Any) -> dict:
        if isinstance(X, np.ndarray):
            return {"x": X}
        dates = {name: X[name].astype("int64") for name in X.select_dtypes("datetime")}
        texts = {
            name: X[name].fillna("").astype(object) for name in X.select_dtypes(["str", "object"])
        }
        return {str(name): values.to_numpy() for name, values in X.assign(**dates, **texts).items()}


def in_form(X: Any, form: str, library: str) -> Any:
    """As the case has it, or else in the nearest form that the library takes."""
    if form.startswith("raw"):
        return X if (form, library) == ("raw polars", "glasswood") else X.to_pandas()
    if form == "sparse":
        return X if library in TAKE_SPARSE else X.toarray()
    if form == "array" or library == "ranger":
        return X if library in TAKE_GAPS else np.nan_to_num(X, nan=np.nanmin(X) - 1, copy=False)
    names = [f"x{at}" for at in range(X.shape[1])]
    if form == "polars" and library in TAKE_SPARSE:
        return import_module("polars").DataFrame(X, names)
    return import_module("pandas").DataFrame(X, columns=names)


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


def in_python(library: str, case: Case) -> tuple[dict, np.ndarray]:
    X, y, X_new, _, has_classes, settings, _ = case
    model = make_model(library, has_classes, settings)
    warm_up = make_model(library, has_classes, settings._replace(n_trees=2))
    method, some = (
        "predict_proba" if has_classes else "predict",
        slice(None, None, 1 + len(y) // 500),
    )
    getattr(warm_up.fit(X[some], y[some]), method)(X_new[:10])

    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = megabytes("VmRSS")
    first_fit = seconds(lambda: model.fit(X, y))
    memory = megabytes("VmHWM") - before
    fit, predict = best_time(lambda: model.fit(X, y), first_fit), getattr(model, method)
    predicted = predict(X_new)
    return {"fit": fit, "predict": timed(lambda: predict(X_new)), "memory": memory}, predicted


def in_r(case: Case) -> tuple[dict, np.ndarray]:
    X, y, X_new, _, has_classes, settings, _ = case
    mtry = count_features(settings, X.shape[1])
    with tempfile.TemporaryDirectory() as folder:
        for name, values in {"X": X, "y": y, "X_new": X_new}.items():
            np.asarray(values, np.float64).T.tofile(Path(folder, name))
        numbers = X.shape[1], has_classes, *settings._replace(max_features=mtry)
        command = ["Rscript", Path(__file__).with_name("ranger.R"), *map(str, map(int, numbers))]
        fit, predict = map(float, subprocess.check_output(command, cwd=folder).split())
        predicted = np.fromfile(Path(folder, "predicted")).reshape(-1, len(X_new)).T
    return {"fit": fit, "predict": predict}, predicted


def main(library: str, path: Path) -> None:
    *fields, settings, form = pickle.loads(path.read_bytes())
    case = Case(*fields, Settings(*settings), form)
    case = case._replace(X=in_form(case.X, form, library), X_new=in_form(case.X_new, form, library))
    figures, predicted = in_r(case) if library == "ranger" else in_python(library, case)
    truth = case.y_new[:, None] == np.unique(case.y) if case.has_classes else case.y_new[:, None]
    misses = np.reshape(predicted, truth.shape) - truth
    print(json.dumps(figures | {"error": float(np.sqrt(np.square(misses).sum() / len(truth)))}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
