"""What `run.py` times: real tables, seeded ones of other shapes, and other ways in."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import raw_tables
import scipy.sparse
from tables import TABLES
from trial import Case, Settings


def seeded(n_rows, n_columns, n_classes=0, *, gaps=0.0, zeros=0.0, levels=0, positives=0.5):
    """A smooth function of up to ten columns, with interactions and noise. A third are counts."""
    random = np.random.default_rng(n_rows + n_columns)
    X = random.normal(size=(n_rows, n_columns))
    X[:, 2::3] = (3 * X[:, 2::3]).round()
    X[random.random(X.shape) < zeros] = 0
    first = X[:, :10] / X[:, :10].std(axis=0)
    y = np.sin(first).sum(axis=1) + first[:, 0] * first[:, 1] + random.normal(0, 0.5, n_rows)
    if levels:
        X[:, -1] = random.integers(levels, size=n_rows)
        y += random.normal(size=levels)[X[:, -1].astype(int)]
    if n_classes == 2:
        y = (y > np.quantile(y, 1 - positives)).astype(np.int64)
    elif n_classes:
        centres = random.normal(size=(first.shape[1], n_classes))
        y = np.unique(
            (first @ centres / np.linalg.norm(centres, axis=0)).argmax(axis=1), return_inverse=True
        )[1]
    X[random.random(X.shape) < gaps] = np.nan
    return X, y


def shape(*size, form="array", settings=None, **traits):
    def make(_: Path) -> Case:
        X, y = seeded(*size, **traits)
        X, n_known = scipy.sparse.csr_matrix(X) if form == "sparse" else X, len(y) * 4 // 5
        sides = X[:n_known], y[:n_known], X[n_known:], y[n_known:]
        return Case(*sides, len(size) > 2, Settings(**settings or {}), form)

    return make


def real(name: str, data: Path) -> Case:
    known, new = TABLES[name](data).split(0)
    settings = Settings(max_features=known.max_features)
    return Case(*known[:2], *new[:2], known.is_classification, settings)


def raw(name: str, form: str, data: Path) -> Case:
    X, y, X_new, y_new, n_classes = raw_tables.split(data, name, "random")
    return Case(X, y, X_new, y_new, n_classes > 0, Settings(), form)


USUAL = 25_000, 20
GROUPS: dict[str, dict[str, Callable[[Path], Case]]] = {
    "Real tables": {name: partial(real, name) for name in TABLES},
    "Shapes": {
        "200 rows": shape(250, 20),
        "2,000 rows": shape(2_500, 20),
        "20,000 rows": shape(*USUAL),
        "10 million rows": shape(12_500_000, 6, settings={"n_trees": 2, "min_leaf": 25}),
        "3 columns": shape(50_000, 3, settings={"max_features": 1.0}),
        "500 columns": shape(5_000, 500),
        "7,000 columns": shape(500, 7_000, 2, settings={"max_features": "sqrt"}),
        "sqrt of 100 columns": shape(25_000, 100, settings={"max_features": "sqrt"}),
        "all features": shape(*USUAL, settings={"max_features": 1.0}),
        "leaf size 1": shape(*USUAL, settings={"min_leaf": 1}),
        "leaf size 25": shape(*USUAL, settings={"min_leaf": 25}),
        "2 classes": shape(*USUAL, 2),
        "26 classes": shape(*USUAL, 26),
        "200 classes": shape(*USUAL, 200),
        "1% positive": shape(50_000, 20, 2, positives=0.01),
        "2,000 levels as codes": shape(*USUAL, levels=2_000),
        "40% missing": shape(*USUAL, gaps=0.4),
        "sparse, 2% filled": shape(
            10_000, 1_000, 2, zeros=0.98, form="sparse", settings={"max_features": "sqrt"}
        ),
        "extra trees": shape(*USUAL, settings={"is_extra": True}),
        "one thread": shape(*USUAL, settings={"n_threads": 1}),
        "pandas numbers": shape(*USUAL, form="pandas"),
        "Polars numbers": shape(*USUAL, form="polars"),
    },
    "Raw frames": {
        f"{name}, {form}": partial(raw, name, f"raw {form.lower()}")
        for name, form in [
            ("titanic", "pandas"),
            ("telco", "pandas"),
            ("bulldozers", "pandas"),
            ("bulldozers", "Polars"),
            ("google_play", "pandas"),
            ("rossmann", "pandas"),
        ]
    },
}
CASES = {name: make for group in GROUPS.values() for name, make in group.items()}
