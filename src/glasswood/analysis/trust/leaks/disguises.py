"""Columns that are the target itself: rescaled, rounded, binned, relabelled or written out."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from glasswood.analysis.runs import Runs
from glasswood.analysis.trust.leaks.leak import Kind, Leak
from glasswood.analysis.trust.leaks.sample import Sample
from glasswood.analysis.trust.leaks.statistics import (
    FEWEST_ROWS,
    IN_STEP,
    KEPT,
    Flags,
    Floats,
    correlations,
    ranked,
)

STRAYS = 0.01
"""Changes of value that the target does not account for, as a share of those that chance makes."""

NEARBY, VALLEY = 0.025, 3
"""In a valley, this share of the values spans this many times what it does on either side."""

MOST_CUTS = 20
TEXTS_READ, FIGURE = 40, r"-?\d+\.?\d*"


def disguises(sample: Sample) -> Iterator[Leak]:
    target, is_open = sample.case.target.name, ~sample.is_known
    found = dict.fromkeys(
        np.flatnonzero(is_open & follow_target(sample, sample.values)),
        "Rows with the same {target} have the same {name}, as if it were made from it."
        if sample.has_classes
        else "Each value of {name} stands for one range of {target}, as if rounded from it.",
    )
    if not sample.has_classes:
        agreement = np.abs(correlations(sample.ranks, ranked(sample.targets)))
        for at in np.flatnonzero(is_open & sample.is_number & (agreement > IN_STEP)):
            found[at] = "{name} puts the rows in just the same order as {target}, or its reverse."
        is_free_text = sample.is_category & (sample.runs.counts >= FEWEST_ROWS)
        for at in np.flatnonzero(is_open & is_free_text):
            if quotes_target(sample, sample.names[at]):
                found[at] = "The text of {name} holds the figure for {target}."
    for at, evidence in found.items():
        said = evidence.format(name=sample.names[at], target=target)
        yield sample.leak(int(at), Kind.DISGUISE, said)


def follow_target(sample: Sample, table: Floats) -> Flags:
    """Whether each column, in the order of the target, changes no more often than it must."""
    runs = sample.runs if table is sample.values else Runs.of(table)
    levels = runs.levels()[:, sample.by_target]
    changes = levels[:, 1:] != levels[:, :-1]
    needed = len(np.unique(sample.targets)) - 1 if sample.has_classes else runs.counts - 1
    by_chance = runs.variety * (sample.size - 1) - needed
    follows = (by_chance >= FEWEST_ROWS) & (changes.sum(axis=1) - needed <= STRAYS * by_chance)
    if not sample.has_classes:
        for at in np.flatnonzero(follows):
            follows[at] = cuts_a_crowd(sample.targets[sample.by_target], changes[at])
    return np.asarray(follows)


def cuts_a_crowd(ascending: Floats, is_cut: Flags) -> bool:
    """A bin's edge falls among close values. Groups that a real cause sets apart have a valley."""
    distinct = np.unique(ascending[np.isfinite(ascending)])
    for cut in distinct.searchsorted(ascending[1:][is_cut])[:MOST_CUTS]:
        if not 0 < cut < len(distinct):
            continue
        width = 2 * int(min(NEARBY * len(distinct), min(cut, len(distinct) - cut) / 4)) + 1
        spans, at = distinct[width:] - distinct[:-width], cut - 1 - width // 2
        sides = [np.median(side) for side in (spans[:at], spans[at + 1 :]) if len(side)]
        if spans[at] <= VALLEY * max(sides, default=0):
            return True
    return False


def quotes_target(sample: Sample, name: str) -> bool:
    """As in "sold for $1,250"."""
    amounts = sample.amounts[:TEXTS_READ]
    if sample.has_few_outcomes:
        return False
    texts = sample.case.usual.frame[name].gather(sample.rows[:TEXTS_READ]).cast(pl.String)
    figures = (
        texts.str.replace_all(",", "")
        .str.extract_all(FIGURE)
        .cast(pl.List(pl.Float64), strict=False)
    )
    misses = (figures - pl.Series(amounts)).list.eval(pl.element().abs()).list.min().to_numpy()
    return bool(np.mean(misses <= STRAYS * np.abs(amounts)) > KEPT)
