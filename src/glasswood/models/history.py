"""What the target has been, among like rows, a whole horizon before each row."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.clock import Clock, Ticks
from glasswood.data.encoding.schema import Schema
from glasswood.data.rows import Rows
from glasswood.data.target import Target
from glasswood.models.keys import Key, groups_of

RECENT_PERIODS = 8


@dataclass(frozen=True, eq=False)
class History:
    """A forecast for the end of the horizon knows nothing newer than the horizon's start.

    Every row is held to that, so that the forest learns from figures as stale as it will be given.
    """

    schema: Schema  # which encodes the keys
    keys: tuple[Key, ...]
    clock: Clock
    lag: float  # in ticks
    past: pl.DataFrame  # group, tick, then a column for each figure; ascending by tick

    @classmethod
    def fit(
        cls,
        rows: Rows,
        features: NDArray[np.float64],
        schema: Schema,
        keys: tuple[Key, ...],
        target: Target,
        clock: Clock,
        lag: float,
    ) -> Self:
        total, size = pl.col("total"), pl.col("size")
        recent = [part.rolling_sum(RECENT_PERIODS, min_samples=1) for part in (total, size)]
        figures = {
            "last": total / size,
            "recent mean": recent[0] / recent[1],
            "mean so far": total.cum_sum() / size.cum_sum(),
        }
        past = (
            pl.DataFrame({"group": groups_of(features, keys), "tick": rows.ticks})
            .with_columns(target=pl.Series(rows.targets, dtype=pl.Float64))
            .group_by("group", "tick")
            .agg(total=pl.col("target").sum(), size=pl.len())
            .sort("tick", "group")
            .select("group", "tick", **{name: it.over("group") for name, it in figures.items()})
        )
        named = (
            pl.Series(unused(f"{target.name} earlier ({name})", rows.frame), past[name])
            for name in figures
        )
        in_units = [pl.Series(it.name, target.in_own_units(it.to_numpy())) for it in named]
        return cls(schema, keys, clock, lag, pl.DataFrame([past["group"], past["tick"], *in_units]))

    @property
    def names(self) -> list[str]:
        return self.past.columns[2:]

    def added_to(self, frame: pl.DataFrame) -> pl.DataFrame:
        groups = groups_of(self.schema.encode_with_notes(frame).features, self.keys)
        ticks: Ticks = self.clock.ticks(frame[self.clock.name]) - self.lag
        found = (
            pl.DataFrame({"group": groups, "tick": np.nan_to_num(ticks, nan=-np.inf)})
            .with_row_index()
            .sort("tick")
            .join_asof(self.past, on="tick", by="group", check_sortedness=False)
            .sort("index")
        )
        return frame.with_columns(found.get_columns()[3:])


def unused(name: str, frame: pl.DataFrame) -> str:
    return unused(f"{name}'", frame) if name in frame.columns else name
