"""How many rows each tree draws from a large table."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from glasswood.data.streaming.budget import Budget
from glasswood.errors import InputError
from glasswood.estimators.parameters import count_or_share
from glasswood.models.streamed.trees import bytes_per_draw

USUAL_DRAWS = 500_000
"""docs/scale.md has the errors and times that this was chosen by."""

FEWEST_DRAWS = 1_000
NODES_PER_LEAF_OF_ROWS = 1.5
"""Two nodes for each leaf, which has more rows than the least that it may."""


def forest_bytes(n_trees: int, leaf_size: Any, n_outputs: int) -> float:
    """For each row that a tree draws."""
    n_nodes = NODES_PER_LEAF_OF_ROWS / (int(leaf_size) if isinstance(leaf_size, Integral) else 1)
    return n_trees * n_nodes * (24 + 8 * n_outputs)


def count_draws(
    settings: Mapping[str, Any], n_rows: int, n_features: int, n_outputs: int, budget: Budget
) -> int:
    """The user's number or share; or else the usual number, as far as memory allows."""
    if (given := settings.get("max_samples")) is not None:
        n_draws = count_or_share("max_samples", given, n_rows, int)
        if n_draws > n_rows and not settings.get("bootstrap", True):
            raise InputError(f"max_samples cannot exceed the {n_rows:,} rows, without a bootstrap.")
        return n_draws
    in_forest = forest_bytes(settings["n_estimators"], settings["min_samples_leaf"], n_outputs)
    affordable = min(budget.for_forest / in_forest, budget.for_tasks / bytes_per_draw(n_features))
    in_round_figures = int(float(f"{0.95 * affordable:.2g}"))
    return min(n_rows, USUAL_DRAWS, max(FEWEST_DRAWS, in_round_figures))
