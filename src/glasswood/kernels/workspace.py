"""The rules that a tree grows by, and the memory that it grows in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.chance import State
from glasswood.kernels.exact import MOST_DIGIT_BITS, Sorter
from glasswood.kernels.histogram import BATCH, BIN_SIZE, MAX_BINS, Histogram
from glasswood.kernels.lanes import WIDTH
from glasswood.kernels.ledger import UNITS, Ledger, Rows
from glasswood.kernels.memory import RECORD_SIZE, empty_vectors
from glasswood.kernels.sweep import MAX_SWEEP
from glasswood.kernels.tally import Tally

KEPT_HISTOGRAM_BYTES = 2**24


class Rules(NamedTuple):
    max_features: int
    min_leaf: int  # distinct rows, as in scikit-learn
    min_split: int
    max_depth: int
    random_cuts: bool
    root_sees_all: bool = False  # whatever max_features is
    is_exact: bool = False  # try every cut, in large nodes too
    min_weight_share: float = 0.0  # of the bag, in each leaf
    signs: NDArray[np.int32] = np.empty(0, np.int32)  # (features,): see `limits`; or empty


class Workspace(NamedTuple):
    """One thread's scratch memory, which costs nothing until it is written to.

    Arrays that are loaded from have WIDTH spare elements.
    """

    rows: Rows  # (bag,): a node's rows are a stretch of these
    spare_rows: Rows  # (bag + 1,)
    pending: NDArray[np.int64]  # (bag + 1, 6): the stack of nodes still to grow
    bounds: NDArray[np.float64]  # (nodes, 2): the least and greatest value that a node may have
    features: NDArray[np.int32]  # (features + WIDTH,): those constant in the node come first
    kept_features: NDArray[np.int32]  # (features + WIDTH,): those in the kept histogram
    kept_bins: NDArray[np.int32]  # (tiles * 3, WIDTH): and their bins
    drawn_at: NDArray[np.int32]  # (features,): 1 for the features drawn at this node
    ledger: Ledger
    histogram: Histogram
    sorter: Sorter
    tally: Tally
    chance: State
    stop: NDArray[np.uint8]  # (1,): raised by another thread to abandon the tree


def make_workspace(
    n_rows: int, bag_size: int, n_features: int, n_channels: int, stop: NDArray[np.uint8]
) -> Workspace:
    n_tiles = -(-n_features // WIDTH)
    tile_size = MAX_BINS * n_channels * BIN_SIZE
    tiles_kept = max(1, min(n_tiles, KEPT_HISTOGRAM_BYTES // (4 * tile_size)))
    n_candidates = max(MAX_BINS, MAX_SWEEP + 3)
    return Workspace(
        rows=np.empty(bag_size, np.uint32),
        spare_rows=np.empty(bag_size + 1, np.uint32),
        pending=np.empty((bag_size + 1, 6), np.int64),
        bounds=np.empty((2 * bag_size + 1, 2)),
        features=np.zeros(n_features + WIDTH, np.int32),
        kept_features=np.zeros(n_features + WIDTH, np.int32),
        kept_bins=empty_vectors(3 * n_tiles),
        drawn_at=np.zeros(n_features, np.int32),
        ledger=Ledger(
            weights=np.empty(n_rows),
            units=np.empty(n_rows, UNITS),
            offsets=np.empty(n_channels),
            channel_of_label=np.empty(n_channels, np.int32),
            channel_ends=np.empty(n_channels, np.uint32),
        ),
        histogram=Histogram(
            records=empty_vectors(tiles_kept * MAX_BINS * n_channels * RECORD_SIZE).ravel(),
            places=empty_vectors(BATCH).view(np.uint32),
        ),
        sorter=Sorter(
            keys=np.empty((2, bag_size + 1), np.uint64),
            starts=np.empty(2**MOST_DIGIT_BITS, np.uint32),
            so_far=np.empty(n_channels, np.int32),
            totals=np.empty(n_channels, np.int32),
        ),
        tally=Tally(
            cuts=empty_vectors(n_candidates),
            counts=empty_vectors(n_candidates),
            allowed=empty_vectors(n_candidates),
            weights=empty_vectors(n_candidates),
            amounts=empty_vectors(n_candidates * n_channels),
        ),
        chance=np.empty(1, np.uint64),
        stop=stop,
    )
