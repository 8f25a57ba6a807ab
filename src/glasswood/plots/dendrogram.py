"""Columns as the leaves of a tree, which joins them sooner the more alike they are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from glasswood.plots.style import INK, MUTED, PALETTE, RULE, canvas, tick_format
from glasswood.wording import printable, shortened

NAME_WIDTH = 40
MANY_NAMES = 30


class Branch(NamedTuple):
    place: float
    likeness: float
    group: int | None  # that all its leaves share


def draw_dendrogram(
    ax: Axes | None,
    names: Sequence[str],
    groups: Sequence[int | None],
    linkage: NDArray[np.float64],
    threshold: float,
) -> Axes:
    """The first names go as high as the tree allows. Each group has a colour and a band."""
    joins = linkage[:, :2].astype(int).tolist()
    order, is_long = leaf_order(len(names), joins), len(names) > MANY_NAMES
    seen = [group for group in dict.fromkeys(groups[leaf] for leaf in order) if group is not None]
    colours = {group: PALETTE[at % len(PALETTE)] for at, group in enumerate(seen)}
    branches = [Branch(order.index(leaf), 1, group) for leaf, group in enumerate(groups)]
    lines = []
    for join, likeness in zip(joins, 1 - linkage[:, 2], strict=True):
        one, other = (branches[at] for at in join)
        group = one.group if one.group == other.group else None
        branches.append(Branch((one.place + other.place) / 2, likeness, group))
        xs = one.likeness, likeness, likeness, other.likeness
        lines.append(np.column_stack([xs, np.repeat([one.place, other.place], 2)]))

    with canvas(ax, height=1.1 + (0.175 if is_long else 0.25) * len(names)) as ax:
        joined = branches[len(names) :]
        # Unrelated columns meet at 0, and those lines should not draw the eye.
        inks = [
            colours[it.group] if it.group is not None else MUTED if it.likeness else RULE
            for it in joined
        ]
        widths = [1.2 if it.group is None else 2 for it in joined]
        ax.add_collection(LineCollection(lines[::-1], colors=inks[::-1], linewidths=widths[::-1]))
        for group, colour in colours.items():
            places = [it.place for it in branches[: len(names)] if it.group == group]
            ax.axhspan(min(places) - 0.42, max(places) + 0.42, color=colour, alpha=0.1, linewidth=0)
        ax.axvline(threshold, color=INK, linestyle=":", linewidth=0.9)
        labels = [shortened(printable(names[leaf]), NAME_WIDTH) for leaf in order]
        ax.set_yticks(range(len(names)), labels, fontsize=8.5 if is_long else None)
        ax.set(xlim=(1.015, -0.015), ylim=(len(names) - 0.4, -0.6))
        ax.spines["left"].set_visible(False)
        ax.tick_params(axis="x", labeltop=is_long)
        ax.xaxis.set_major_formatter(tick_format(is_share=False))
        ax.set_xlabel(
            f"Likeness (1: the same; 0: unrelated)\nGroups join by {threshold:g}, the dotted line",
            color=INK,
        )
    return ax


def leaf_order(n_leaves: int, joins: list[list[int]]) -> list[int]:
    """Of two branches, the one with the earlier leaf goes first."""
    leaves = [[leaf] for leaf in range(n_leaves)]
    for join in joins:
        first, second = sorted(leaves[at] for at in join)
        leaves.append(first + second)
    return leaves[-1]
