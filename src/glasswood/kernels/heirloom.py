"""A histogram of every feature, handed down from a node to its larger child.

Where splits peel off a few rows at a time, as rare classes and outliers make them do, taking those
rows out of the parent's histogram is far cheaper than summing the rest again.
"""

from typing import NamedTuple

import numpy as np

from glasswood.kernels.chance import draw_features
from glasswood.kernels.channels import assign_channels, channel_count
from glasswood.kernels.criteria import Criterion
from glasswood.kernels.histogram import (
    BIN_SIZE,
    MAX_BINS,
    Bins,
    accumulate,
    add_rows,
    bins_for,
    clear,
)
from glasswood.kernels.jit import helper
from glasswood.kernels.lanes import WIDTH, splat
from glasswood.kernels.ledger import Rows
from glasswood.kernels.limits import Limits
from glasswood.kernels.memory import gather, is_raised, load, store
from glasswood.kernels.ranks import RankTable, make_tile
from glasswood.kernels.tally import Split, improve, no_split
from glasswood.kernels.workspace import Rules, Workspace

WORN_AFTER = 3
"""Bins are laid afresh once the node is this many times smaller than the one they were laid for."""

ROWS_PER_SCAN = 100
"""Scanning one channel's bins costs about as much as adding this many rows."""


class Heirloom(NamedTuple):
    first_size: int  # rows in the node that it was made for; 0 if there is no heirloom
    n_features: int
    n_channels: int


@helper
def no_heirloom() -> Heirloom:
    return Heirloom(0, 0, 0)


@helper
def hand_down(
    heirloom: Heirloom,
    table: RankTable,
    criterion: Criterion,
    rules: Rules,
    work: Workspace,
    larger: Rows,
    smaller: Rows,
    n_constant: int,
) -> Heirloom:
    """The heirloom of a split's larger child, if it is cheaper than a fresh search."""
    n_features = len(table.masks)
    n_varying, n_classes = n_features - n_constant, len(work.ledger.channel_ends)
    is_new = heirloom.first_size == 0 or heirloom.first_size > WORN_AFTER * len(larger)
    upkeep = (len(smaller) + ROWS_PER_SCAN * n_classes) * n_features
    margin = 4 if is_new else 2
    has_room = first_record(n_varying + WIDTH - 1, n_classes) <= len(work.histogram.records)
    if not has_room or margin * upkeep > len(larger) * rules.max_features:
        return no_heirloom()

    if is_new:
        heirloom = Heirloom(len(larger), n_varying, assign_channels(criterion, work.ledger, larger))
        for position in range(n_varying):
            work.kept_features[position] = work.features[n_constant + position]
        draw_features(work.chance, work.kept_features, 0, n_varying, n_varying, 0)  # for fair ties
    rows, sign = (larger, 1) if is_new else (smaller, -1)
    n_channels = channel_count(criterion, heirloom.n_channels)
    for start in range(0, heirloom.n_features, WIDTH):
        if is_raised(work.stop):
            return no_heirloom()
        tile = make_tile(table, work.kept_features, start, heirloom.n_features)
        first = first_record(start, n_channels)
        if is_new:
            keep_bins(work, start, bins_for(table, tile, rows, n_channels))
            clear(work.histogram, first, kept_bins(work, start), n_channels)
        bins = kept_bins(work, start)
        add_rows(
            table, criterion, work.ledger, work.histogram, first, bins, tile, rows, n_channels, sign
        )
    return heirloom


@helper
def search_heirloom(
    heirloom: Heirloom,
    table: RankTable,
    criterion: Criterion,
    rules: Rules,
    work: Workspace,
    limits: Limits,
    n_constant: int,
) -> Split:
    """The best split on a fresh draw of features, without reading a row."""
    n_features = len(table.masks)
    end = draw_features(
        work.chance, work.features, n_constant, n_features, rules.max_features, n_constant
    )
    for position in range(n_features):
        work.drawn_at[work.features[position]] = n_constant <= position < end

    best = no_split()
    n_channels = channel_count(criterion, heirloom.n_channels)
    for start in range(0, heirloom.n_features, WIDTH):
        tile = make_tile(table, work.kept_features, start, heirloom.n_features)
        first, bins = first_record(start, n_channels), kept_bins(work, start)
        last = accumulate(work.histogram, first, bins, n_channels, work.tally)
        drawn = gather(work.drawn_at, 0, tile.features) > 0
        best = improve(best, criterion, work.tally, tile, drawn, last, n_channels, limits)
    return best


@helper
def first_record(start: int, n_channels: int) -> int:
    return start // WIDTH * MAX_BINS * n_channels * BIN_SIZE


@helper
def keep_bins(work: Workspace, start: int, bins: Bins) -> None:
    first = start // WIDTH * 3
    store(work.kept_bins, first, bins.low)
    store(work.kept_bins, first + 1, bins.shift)
    store(work.kept_bins, first + 2, splat(bins.size))


@helper
def kept_bins(work: Workspace, start: int) -> Bins:
    first = start // WIDTH * 3
    size = int(np.int64(work.kept_bins[first + 2, 0]))
    return Bins(load(work.kept_bins, first), load(work.kept_bins, first + 1), size)
