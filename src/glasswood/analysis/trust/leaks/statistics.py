"""Correlations and lines for many columns at once. A table here is (columns, rows)."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.runs import Numbers, Runs

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

CONVINCING = 4
"""Standard errors; so many, since every column is tried."""

KEPT = 0.8
"""The share of rows that must agree. The rest may be gaps or mistakes."""

IN_STEP = 0.99995
"""A rank correlation."""

TRIMS = 2
FEWEST_ROWS = 20


def ranked(values: NDArray[Any]) -> Floats:
    """Centred on 0, with NaN for a gap."""
    runs = Runs.of(np.atleast_2d(values).astype(np.float64))
    ranks = runs.ranks(runs.n_gaps).reshape(values.shape).astype(np.float64)
    return np.where(np.isnan(values), np.nan, ranks)


def correlations(table: Floats, other: Floats) -> Floats:
    """Of each column with `other`, on the rows that have both; 0 if those are too few."""
    has_both = np.isfinite(table) & np.isfinite(other)
    counts = has_both.sum(axis=-1, keepdims=True)

    def centred(values: Floats) -> Floats:
        values = np.where(has_both, values, 0)
        return np.asarray((values - values.sum(axis=-1, keepdims=True) / counts) * has_both)

    a, b = centred(table), centred(other)
    found = np.vecdot(a, b) / np.sqrt(np.vecdot(a, a)) / np.sqrt(np.vecdot(b, b))
    return np.where(np.isfinite(found) & (counts[..., 0] >= FEWEST_ROWS), found, 0)


def links(table: Floats, other: Floats) -> Floats:
    """The correlations that chance cannot explain, and 0 for the rest."""
    products = np.nan_to_num((table - np.nanmean(table)) * (other - np.nanmean(other)))
    is_clear = np.abs(products.sum(axis=-1)) > CONVINCING * np.sqrt(np.vecdot(products, products))
    return np.where(is_clear, correlations(table, other), 0)


def links_given(order: Numbers, table: Floats, other: Floats) -> Floats:
    """Partial correlations, given what the rows are sorted by, whatever the shape of its effect."""
    return links(np.diff(table[..., order]), np.diff(other[order]))


def fit_most(table: Floats, goal: Floats) -> tuple[Floats, Floats]:
    """The weights of a sum that fits most rows, whatever the rest do; and what it leaves."""
    scales = np.where(np.ptp(table, axis=1) > 0, table.std(axis=1), np.inf)
    terms = np.nan_to_num((table.T - table.mean(axis=1)) / scales)
    terms, is_kept = np.column_stack([terms, np.ones(len(goal))]), np.ones(len(goal), np.bool_)
    for _ in range(1 + TRIMS):
        kept = terms[is_kept]
        weights = np.linalg.lstsq(kept.T @ kept, kept.T @ goal[is_kept], rcond=1e-12)[0]
        left = goal - terms @ weights
        is_kept = np.abs(left) <= np.quantile(np.abs(left), KEPT)
    return weights[:-1] / scales, left


def spread(values: Floats) -> float:
    """The mean distance from the median."""
    values = values[np.isfinite(values)]
    return float(np.abs(values - np.median(values)).mean()) if len(values) else 0.0
