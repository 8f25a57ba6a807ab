"""A Forest in the file: each number once, and in blocks that threads unpack side by side."""

from collections.abc import Iterator
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.line import Line
from glasswood.forest.model import Forest, is_split
from glasswood.forest.orders import Orders
from glasswood.forest.shrinkage import N_BANDS
from glasswood.kernels.nodes import NODE, Trees
from glasswood.kernels.unpack import Packed, unpack_trees
from glasswood.store.codecs import (
    COUNT,
    FLAG,
    NUMBER,
    array,
    checked,
    converted,
    many,
    optional,
    record,
    stored_array,
    widened,
)
from glasswood.store.container import require
from glasswood.threads import available_cores, each

NODES_PER_BLOCK = 2**16
"""Few enough that a block's arrays stay in the cache while it is unpacked."""

MOST_UNPACKED_BYTES = 64 * 10**9
MOST_WIDTH = 2**23
"""Of a row, with its slots of levels. The walk counts a crowd's cells in 32 bits."""

WIDE_TYPES = {
    "n_splits": np.uint32,
    "parents": np.uint32,
    "thresholds": np.float64,
    "questions": np.uint32,
    "weights": np.float64,
    "n_entries": np.uint32,
    "outputs": np.uint32,
    "amounts": np.float64,
}


def tree_sizes(forest: Forest) -> NDArray[np.int64]:
    """The roots do not tell, since a part of a forest shares the arrays of the whole."""
    # A tree ends at the first node by which its leaves outnumber its splits.
    n_ended = np.maximum.accumulate(np.where(is_split(forest.trees.nodes), -1, 1).cumsum())
    n_before = np.where(forest.roots > 0, n_ended[forest.roots - 1], 0)
    return np.searchsorted(n_ended, n_before + 1) + 1 - forest.roots


def lay_out(
    roots: NDArray[np.int64], sizes: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each node of these trees, its place in the forest's arrays and its number in its tree."""
    numbers = np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)
    return np.repeat(roots, sizes) + numbers, numbers


def pack_blocks(forest: Forest) -> Iterator[Packed]:
    sizes = tree_sizes(forest)
    check_size(int(sizes.sum()), forest.n_outputs)
    blocks = (sizes.cumsum() - sizes) // NODES_PER_BLOCK
    firsts = np.unique(blocks, return_index=True)[1]
    for first, end in pairwise([*firsts, forest.n_trees]):
        yield pack(forest.trees, forest.roots[first:end], sizes[first:end])


def pack(trees: Trees, roots: NDArray[np.int64], sizes: NDArray[np.int64]) -> Packed:
    places, numbers = lay_out(roots, sizes)
    nodes = trees.nodes.take(places)
    is_leaf = nodes["left"] == numbers
    splits = np.flatnonzero(~is_leaf)
    splits = splits[np.argsort(splits - numbers[splits] + nodes["left"][splits], kind="stable")]

    weights, values = trees.weights[places[is_leaf]], trees.values[places[is_leaf]]
    leaves, outputs = np.nonzero(values.view(np.uint64))  # by their bits, to keep a -0.0
    amounts, are_totals = amounts_of(values[leaves, outputs], weights[leaves])
    return Packed(
        n_splits=(sizes // 2).astype(np.uint32),
        parents=numbers[splits].astype(np.uint32),
        thresholds=nodes["threshold"][splits],
        questions=nodes["question"][splits],
        weights=weights,
        n_entries=np.bincount(leaves, minlength=len(weights)).astype(np.uint32),
        outputs=outputs.astype(np.uint32),
        amounts=amounts,
        are_totals=are_totals,
    )


def amounts_of(
    values: NDArray[np.float64], weights: NDArray[np.float64]
) -> tuple[NDArray[np.float64], bool]:
    """Shares of classes are as a rule counts over a weight, and a count takes a byte or two."""
    with np.errstate(all="ignore"):
        totals = np.rint(values * weights)
        are_exact = np.array_equal(totals / weights, values)
    return (totals, True) if are_exact else (values, False)


def packed_forest(forest: Forest) -> SimpleNamespace:
    return SimpleNamespace(**vars(forest), n_outputs=forest.n_outputs, blocks=pack_blocks(forest))


def unpacked_forest(found: SimpleNamespace) -> Forest:
    blocks: tuple[Packed, ...] = found.blocks
    require(blocks and found.n_outputs, "a forest is empty")
    ends = np.cumsum([len(block.parents) + len(block.weights) for block in blocks]).tolist()
    check_size(ends[-1], found.n_outputs)
    trees = Trees(
        np.empty(ends[-1], NODE), np.zeros((ends[-1], found.n_outputs)), np.empty(ends[-1])
    )
    width = found.n_features + len(found.orders.features)
    require(found.n_features and width <= MOST_WIDTH, "a forest has no features, or too many")

    def unpack_block(job: tuple[Packed, int, int]) -> NDArray[np.int64]:
        block, start, end = job
        return unpack(block, trees.part(slice(start, end)), width)

    jobs = list(zip(blocks, [0, *ends], ends, strict=False))
    sizes = np.concatenate(each(unpack_block, jobs, available_cores()))
    roots = sizes.cumsum() - sizes
    terms = found.orders, found.idle, found.trend, found.strengths
    return Forest(trees, roots, found.n_features, *terms)


def unpack(block: Packed, trees: Trees, width: int) -> NDArray[np.int64]:
    """Fill `trees`, and return their sizes."""
    wide: dict[str, Any] = {
        name: widened(getattr(block, name), dtype) for name, dtype in WIDE_TYPES.items()
    }
    block = block._replace(**wide)
    n_splits = int(block.n_splits.sum(dtype=np.uint64))
    require(
        len(block.parents) == len(block.thresholds) == len(block.questions) == n_splits
        and len(block.weights) == len(block.n_entries) == n_splits + len(block.n_splits) > 0
        and len(block.outputs) == len(block.amounts),
        "the trees' arrays differ in length",
    )
    sizes = 2 * block.n_splits.astype(np.int64) + 1
    is_sound = unpack_trees(block, width, trees, np.empty(sizes.max(), np.uint32))
    require(is_sound, "a tree has a split or a leaf that cannot be")
    return sizes


def check_size(n_nodes: int, n_outputs: int) -> None:
    require(
        n_nodes * (NODE.itemsize + 8 + 8 * n_outputs) <= MOST_UNPACKED_BYTES,
        f"a forest would take more than the limit of {MOST_UNPACKED_BYTES // 10**9} GB of memory",
    )


def check_features(forest: Forest) -> None:
    n_features, (features, first_slots, places) = forest.n_features, forest.orders
    require(all(feature < n_features for feature in forest.idle), "an idle feature is unknown")
    is_shrunk_soundly = forest.strengths is None or len(forest.strengths) == N_BANDS
    require(is_shrunk_soundly, "the strengths of splits are amiss")
    for line in forest.trend:
        is_sound = line.feature < n_features and np.isfinite(line[1:]).all()
        require(is_sound and forest.n_outputs == 1, "a trend does not fit the forest")
    require(
        len(first_slots) == len(features) + 1
        and ((features >= 0) & (features < n_features)).all()
        and first_slots[0] == 0
        and (first_slots[1:] > first_slots[:-1]).all()
        and (not len(features) or places.shape == (forest.n_trees, first_slots[-1])),
        "the orders of levels do not fit the forest",
    )


BLOCK = record("Block", Packed, **dict.fromkeys(WIDE_TYPES, stored_array()), are_totals=FLAG)
ORDERS = record(
    "Orders",
    Orders,
    features=array(np.int64),
    first_slots=array(np.int64),
    places=array(np.uint8, 2),
)
LINE = record(
    "Line",
    Line,
    feature=COUNT,
    **dict.fromkeys(("slope", "centre", "low", "high"), NUMBER),
    stops_at_zero=FLAG,
)
PACKED_FOREST = record(
    "Forest",
    n_features=COUNT,
    n_outputs=COUNT,
    idle=many(COUNT),
    orders=ORDERS,
    blocks=many(BLOCK),
    trend=many(LINE),
    strengths=optional(many(NUMBER)),
)
FOREST = checked(converted(PACKED_FOREST, packed_forest, unpacked_forest), check_features)
