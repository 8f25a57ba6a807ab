"""The settings on offer, as a ladder of values for each parameter."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Self

from glasswood.estimators.parameters import count_or_share, resolve_draws, resolve_max_features
from glasswood.models.learner import Fitted


class Settings(NamedTuple):
    """In the order in which they are tried, which is that of their usual effect."""

    min_samples_leaf: Any
    max_features: Any
    max_samples: Any
    max_depth: int | None


LEAF_SIZES = 1, 3, 5, 10, 30, 100, 300, 1000
FEATURE_SHARES = 1.0, "auto", "half", 0.3, 0.15, 0.05
ROW_SHARES = None, 0.5, 0.25, 0.1
DEPTHS = None, 16, 10, 6, 3


class Space(NamedTuple):
    present: Settings
    ladders: dict[str, list[Any]]

    @classmethod
    def around(cls, fitted: Fitted, n_rows: int, *, needs_unseen_rows: bool) -> Self:
        """For forests of at least `n_rows` rows."""
        given, n_features = fitted.learner.forest, fitted.training.features.shape[1]
        present = Settings(fitted.leaf_size, *map(given.get, Settings._fields[1:]))
        leaves = [size for size in LEAF_SIZES if size <= max(1, n_rows / 10)]
        depths = [it for it in DEPTHS if it is None or it < 1.5 * math.log2(n_rows)]
        shares = ROW_SHARES[int(needs_unseen_rows and not given.get("bootstrap", True)) :]
        if fitted.learner.data.rows.portion:  # a share of its sample says nothing of the table
            shares = ()
        ladders = (
            ladder(present.min_samples_leaf, leaves, lambda it: leaf_rows(it, n_rows)),
            ladder(
                present.max_features,
                FEATURE_SHARES,
                lambda it: resolve_max_features(it, n_features),
            ),
            ladder(present.max_samples, shares, lambda it: resolve_draws(it, n_rows, replace=True)),
            ladder(present.max_depth, depths, lambda it: it or math.inf),
        )
        return cls(present, dict(zip(Settings._fields, ladders, strict=True)))

    def neighbours(self, settings: Settings) -> Iterator[Settings]:
        """One step away first, then two, since a single step can be too small to show."""
        for distance in 1, 2:
            for (name, values), value in zip(self.ladders.items(), settings, strict=True):
                place = values.index(value)
                for step in place + distance, place - distance:
                    if 0 <= step < len(values):
                        yield settings._replace(**{name: values[step]})


def ladder(present: Any, others: Iterable[Any], size: Callable[[Any], float]) -> list[Any]:
    """Ascending, with one value of each size, the present one among them."""
    # As keys, 1 (one feature) and 1.0 (all of them) would be the same.
    by_size = {
        size(value): value for value in [*others, present] if value is present or value != present
    }
    return [by_size[key] for key in sorted(by_size)]


def leaf_rows(value: Any, n_rows: int) -> int:
    return count_or_share("min_samples_leaf", value, n_rows, math.ceil)
