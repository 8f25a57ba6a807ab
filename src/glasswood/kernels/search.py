"""Finding a node's split among a fresh draw of features, sixteen at a time."""

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.chance import draw_cuts, draw_features
from glasswood.kernels.criteria import Criterion, Rows, assign_channels
from glasswood.kernels.histogram import (
    Bins,
    accumulate,
    add_rows,
    bins_for,
    bins_over,
    clear,
    narrowest_hope,
    present_range,
)
from glasswood.kernels.jit import helper
from glasswood.kernels.lanes import (
    WIDTH,
    Lanes,
    count_true,
    first_true,
    lane_numbers,
    maximum,
    minimum,
    splat,
)
from glasswood.kernels.memory import is_raised
from glasswood.kernels.ranks import RankTable, Tile, make_tile
from glasswood.kernels.sweep import sweep
from glasswood.kernels.tally import Split, improve, no_split, varying_lanes
from glasswood.kernels.workspace import MAX_SWEEP, Rules, Workspace


@helper
def find_split(
    table: RankTable,
    criterion: Criterion,
    rules: Rules,
    work: Workspace,
    rows: Rows,
    n_constant: int,
) -> tuple[Split, int]:
    """The best split on the features drawn, and how many features are now known to be constant.

    As in scikit-learn, if all those drawn are constant, drawing goes on until one is not.
    """
    n_features = len(table.masks)
    n_channels = assign_channels(criterion, work.ledger, rows)
    best, start = no_split(), n_constant
    end = draw_features(work.chance, work.features, start, n_features, rules.max_features, start)
    while start < n_features and not is_raised(work.stop):
        is_extra = start == end
        if is_extra:
            if n_constant < start:
                break
            count = min(WIDTH, n_features - start)
            end = draw_features(work.chance, work.features, start, n_features, count, 0)
        tile = make_tile(table, work.features, start, end)
        best, varies = search_tile(
            best, table, criterion, rules, work, tile, rows, n_channels, is_extra
        )
        n_constant = set_aside_constants(work.features, n_constant, start, tile, varies)
        start += tile.size
    return best, n_constant


@helper
def search_tile(
    best: Split,
    table: RankTable,
    criterion: Criterion,
    rules: Rules,
    work: Workspace,
    tile: Tile,
    rows: Rows,
    n_channels: int,
    first_only: bool,
) -> tuple[Split, Lanes]:
    """The better of `best` and this tile's best split, and the lanes whose feature varies."""
    is_small = len(rows) <= min(MAX_SWEEP, 24 + 8 * n_channels) and not rules.random_cuts
    if is_small:
        bins = Bins(splat(0), splat(0), 0)
    elif rules.random_cuts:
        low, high = present_range(table, tile, rows, 1)
        bins = Bins(draw_cuts(work.chance, table, tile, low, high) + 1, splat(0), 3)
    else:
        bins = bins_for(table, tile, rows)

    while True:
        if is_small:
            last = sweep(table, work.ledger, work.tally, tile, rows, n_channels)
        else:
            clear(work.histogram, 0, bins, n_channels)
            add_rows(
                table, criterion, work.ledger, work.histogram, 0, bins, tile, rows, n_channels, 1
            )
            last = accumulate(work.histogram, 0, bins, n_channels, work.tally)
        varies = varying_lanes(work.tally, last)
        eligible = lane_numbers() == first_true(varies) if first_only else varies
        best = improve(
            best, criterion, work.tally, tile, eligible, last, n_channels, rules.min_leaf
        )
        if best.gain >= 0 or is_small or rules.random_cuts:
            return best, varies

        # No edge leaves both sides large enough, yet a cut inside a bin may: look closer.
        hope_low, hope_high = narrowest_hope(work.tally, last, rules.min_leaf)
        if count_true(eligible & (hope_low < hope_high)) == 0:
            return best, varies
        low, high = present_range(table, tile, rows, 1)
        low, high = maximum(low, hope_low), minimum(high, hope_high)
        if count_true(eligible & (low < high)) == 0:
            return best, varies
        bins = bins_over(minimum(low, high), high)


@helper
def set_aside_constants(
    features: NDArray[np.int32], n_constant: int, start: int, tile: Tile, varies: Lanes
) -> int:
    """Move the tile's constant features to the front, where no descendant will search them."""
    remaining = (lane_numbers() < tile.size) & ~varies
    for _ in range(count_true(remaining)):
        index = first_true(remaining)
        other = start + index
        features[n_constant], features[other] = features[other], features[n_constant]
        n_constant += 1
        remaining = remaining & (lane_numbers() > index)
    return n_constant
