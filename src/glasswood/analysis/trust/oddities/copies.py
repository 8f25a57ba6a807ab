"""Rows that occur more than once, and not by chance."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.case import Case, remembered
from glasswood.analysis.codes import Numbers
from glasswood.analysis.phrases import in_a_sample, series
from glasswood.analysis.trust.finding import Finding
from glasswood.analysis.trust.oddities import costs
from glasswood.analysis.trust.oddities.ids import ids_of
from glasswood.analysis.trust.oddities.survey import survey
from glasswood.analysis.verdicts import FEATURES_COMPARED, identities
from glasswood.wording import counted, percent

Hashes = NDArray[np.uint64]

FEWEST_ROWS, LEAST_SHARE = 5, 0.01
COLUMNS_TRIED, MOSTLY_ONE_VALUE = 20, 0.9
BEYOND_CHANCE = 3


def duplicate_rows(case: Case) -> Iterator[Finding]:
    if (hashes := row_hashes(case)) is None:
        return
    n_repeats, is_copy = count_repeats(hashes), are_copies(case)
    apart = f", apart from {series(ids)}" if (ids := unique_ids(case)) else ""
    sentence = (
        f"{counted(n_repeats, 'row')} ({percent(n_repeats / len(hashes))})"
        f"{in_a_sample(case.usual.rows)} are exact copies of others{apart}, too many to be chance."
    )
    score, cost = costs.on_the_rest(case, is_copy[costs.judged_rows(case)])
    if is_copy.any():
        sentence += (
            f" Of the validation rows, {percent(float(is_copy.mean()))} are also training rows, "
            f"so the {case.noun} has seen their answers.{score}"
        )
    step = (
        "If they are mistakes, remove them, as with gw.read(file).unique(maintain_order=True). If "
        "they are real, keep them on one side: name a column that they share with group= (--group)."
    )
    yield Finding("duplicate-rows", (), sentence, step, cost)


def unique_ids(case: Case) -> list[str]:
    """A row that was entered twice may have been given a second id."""
    return [name for name in ids_of(case) if survey(case).columns[name].sizes.max() == 1]


def are_copies(case: Case) -> NDArray[np.bool_]:
    """Which validation rows are duplicates of training rows."""
    size, hashes = case.validation.rows.size, row_hashes(case)
    return np.zeros(size, bool) if hashes is None else np.isin(hashes[-size:], hashes[:-size])


@remembered
def row_hashes(case: Case) -> Hashes | None:
    """Of the training rows and then the validation rows, less their ids; if many are duplicates."""
    parts = [case.training, case.validation] if case.has_training else [case.validation]
    ids = set(unique_ids(case))
    spans = [span for name, span in case.schema.features_of.items() if name not in ids]
    if not spans:
        return None
    features = np.r_[tuple(spans)]

    def hashed(chosen: Numbers) -> Hashes:
        return np.concatenate([identities(part, chosen) for part in parts])

    hashes = hashed(features[:FEATURES_COMPARED])
    fewest = max(FEWEST_ROWS, LEAST_SHARE * len(hashes))
    if count_repeats(hashes) >= fewest and len(features) > FEATURES_COMPARED:
        hashes = hashed(features)
    if count_repeats(hashes) < fewest:
        return None
    values = np.vstack([np.column_stack([it.targets, it.features[:, features]]) for it in parts])
    return None if could_be_chance(values) else hashes


def could_be_chance(values: NDArray[np.float64]) -> bool:
    """Where rows match by chance, others just fail to: they differ in one column alone."""
    columns = [pl.Series(column).hash(salt).to_numpy() for salt, column in enumerate(values.T)]
    whole = np.sum(columns, axis=0)
    n_exact = count_pairs(whole)
    for own in columns[:COLUMNS_TRIED]:
        agreeing = count_pairs(own) / (len(own) * (len(own) - 1) / 2)
        if agreeing <= MOSTLY_ONE_VALUE:
            n_near = count_pairs(whole - own) - n_exact
            if BEYOND_CHANCE * n_near * agreeing / (1 - agreeing) > n_exact:
                return True
    return False


def count_repeats(hashes: Hashes) -> int:
    return int(np.count_nonzero(np.diff(np.sort(hashes)) == 0))


def count_pairs(hashes: Hashes) -> int:
    sizes = np.unique(hashes, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2
