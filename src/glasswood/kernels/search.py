"""Finding a node's split among a fresh draw of features, sixteen at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.chance import draw_cuts, draw_features
from glasswood.kernels.channels import assign_channels
from glasswood.kernels.criteria import Criterion
from glasswood.kernels.exact import search_sorted, sort_rows
from glasswood.kernels.histogram import (
    COARSEST,
    FINEST,
    Bins,
    accumulate,
    add_rows,
    bin_of_row,
    bins_beside,
    bins_for,
    bins_over,
    clear,
    no_bins,
    present_range,
)
from glasswood.kernels.jit import helper
from glasswood.kernels.lanes import (
    WIDTH,
    Lanes,
    count_true,
    first_true,
    lane,
    lane_numbers,
    maximum,
    minimum,
    splat,
    where,
)
from glasswood.kernels.ledger import Rows
from glasswood.kernels.limits import Limits
from glasswood.kernels.memory import is_raised
from glasswood.kernels.ranks import RankTable, Tile, make_tile
from glasswood.kernels.sweep import sweep, sweep_limit, try_cuts
from glasswood.kernels.tally import Split, improve, no_split, varying_lanes
from glasswood.kernels.workspace import Rules, Workspace

MOST_ZOOMS = 8
"""Each zoom narrows the ranks at least sixteenfold, so this covers any table."""


class Node(NamedTuple):
    rows: Rows
    n_channels: int
    limits: Limits
    is_near_limit: bool  # too few levels remain below it to mend a coarse cut


@helper
def find_split(
    table: RankTable,
    criterion: Criterion,
    rules: Rules,
    work: Workspace,
    rows: Rows,
    limits: Limits,
    n_constant: int,
    n_draws: int,
    is_near_limit: bool,
) -> tuple[Split, int]:
    """The best split on the features drawn, and how many features are now known to be constant.

    As in scikit-learn, if all those drawn are constant, drawing goes on until one is not.
    """
    n_features = len(table.masks)
    node = Node(rows, assign_channels(criterion, work.ledger, rows), limits, is_near_limit)
    best, start = no_split(), n_constant
    end = draw_features(work.chance, work.features, start, n_features, n_draws, start)
    while start < n_features and not is_raised(work.stop):
        is_extra = start == end
        if is_extra:
            if n_constant < start:
                break
            count = min(WIDTH, n_features - start)
            end = draw_features(work.chance, work.features, start, n_features, count, 0)
        tile = make_tile(table, work.features, start, end)
        best, varies = search_tile(best, table, criterion, rules, work, node, tile, is_extra)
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
    node: Node,
    tile: Tile,
    first_only: bool,
) -> tuple[Split, Lanes]:
    """The better of `best` and this tile's best split, and the lanes whose feature varies."""
    rows, n_channels = node.rows, node.n_channels
    is_swept = len(rows) <= sweep_limit(n_channels, tile.size * rules.is_exact)
    bins, is_wide = no_bins(), splat(0) > 0
    if not (is_swept or rules.random_cuts):
        bins, is_wide = first_bins(table, rules, node, tile)
    for _ in range(1 + MOST_ZOOMS):
        if rules.random_cuts:
            low, high = present_range(table, tile, rows, 1)
            cuts = draw_cuts(work.chance, table, tile, low, high)
            last = try_cuts(table, work.ledger, work.tally, tile, rows, n_channels, cuts)
        elif is_swept:
            last = sweep(table, work.ledger, work.tally, tile, rows, n_channels)
        else:
            clear(work.histogram, 0, bins, n_channels)
            add_rows(
                table, criterion, work.ledger, work.histogram, 0, bins, tile, rows, n_channels, 1
            )
            last = accumulate(work.histogram, 0, bins, n_channels, work.tally)
        varies = varying_lanes(work.tally, last)
        eligible = lane_numbers() == first_true(varies) if first_only else varies
        best = improve(best, criterion, work.tally, tile, eligible, last, n_channels, node.limits)
        if count_true(eligible & is_wide):
            best = search_wide(best, table, criterion, work, node, tile, eligible & is_wide, last)
        if is_swept or rules.random_cuts or rules.is_exact:
            break
        bins = closer_bins(best, table, rules, work, node, tile, eligible, last)
        if bins.size == 0:
            break
    return best, varies


@helper
def first_bins(table: RankTable, rules: Rules, node: Node, tile: Tile) -> tuple[Bins, Lanes]:
    """The bins, and the lanes that have too many ranks for them to give an exact search."""
    if not rules.is_exact:
        return bins_for(table, tile, node.rows, node.n_channels), splat(0) > 0
    low, high = present_range(table, tile, node.rows, 1)
    is_wide = high - low >= min(2**FINEST, 2 * len(node.rows))
    return bins_over(low, where(is_wide, low, high), FINEST), is_wide


@helper
def search_wide(
    best: Split,
    table: RankTable,
    criterion: Criterion,
    work: Workspace,
    node: Node,
    tile: Tile,
    lanes: Lanes,
    last: int,
) -> Split:
    """Sort the rows by each of these lanes' features. The tally's last candidate has the totals."""
    sorter, tally, n_channels = work.sorter, work.tally, node.n_channels
    weight = int(np.int64(tally.weights[last, 0]))
    for channel in range(n_channels):
        sorter.totals[channel] = tally.amounts[last * n_channels + channel, 0]
    while count_true(lanes) and not is_raised(work.stop):
        index = first_true(lanes)
        feature, lanes = int(np.int64(lane(tile.features, index))), lanes & (lane_numbers() > index)
        keys = sorter.keys[sort_rows(table, feature, node.rows, sorter), : len(node.rows) + 1]
        best = search_sorted(
            best,
            criterion,
            work.ledger,
            tally,
            node.limits,
            sorter,
            keys,
            feature,
            n_channels,
            weight,
        )
    return best


@helper
def closer_bins(
    best: Split,
    table: RankTable,
    rules: Rules,
    work: Workspace,
    node: Node,
    tile: Tile,
    eligible: Lanes,
    last: int,
) -> Bins:
    """Finer bins over the ranks that deserve a closer look, or no bins if none do."""
    if best.gain < 0:
        # No edge leaves both sides large enough, but a cut within this one bin may.
        low, high = bin_of_row(work.tally, last, rules.min_leaf)
        resolved_width = 0
    elif node.is_near_limit:
        low, high = bins_beside(work.tally, last, best.cut)
        eligible, resolved_width = eligible & (tile.features == best.feature), 1
    else:
        return no_bins()
    if count_true(eligible & (high - low > resolved_width)):
        least, greatest = present_range(table, tile, node.rows, 1)
        low, high = maximum(low, least), minimum(high, greatest)
    if count_true(eligible & (high - low > resolved_width)):
        return bins_over(minimum(low, high), high, COARSEST)
    return no_bins()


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
