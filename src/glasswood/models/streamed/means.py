"""Baselines of a whole portion, and rows that are dense enough to choose their keys on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.schema import Schema
from glasswood.data.gate import group_keys
from glasswood.data.rows import Rows
from glasswood.data.streaming.portion import Portion
from glasswood.data.streaming.sieve import Members
from glasswood.models.group_mean import GroupMean
from glasswood.models.keys import Key, KeyReader

TARGET, TOTAL, SIZE = "target", "total", "size"
MERGED_AT = 2_000_000
"""Rows of sums that may heap up."""

FEWEST_IN_PANEL = 30
HORIZONS_WANTED, FEWEST_HORIZONS = 16, 4


def group_mean_of(
    portion: Portion, schema: Schema, keys: tuple[Key, ...], description: str
) -> GroupMean:
    reader, target = KeyReader.of(schema, keys), portion.sieve.gate.target
    heap: list[pl.DataFrame] = []
    for sums in portion.ask(partial(sums_in, reader), "Fitting a baseline"):
        heap.append(sums)
        if sum(map(len, heap[1:])) > max(MERGED_AT, len(heap[0])):
            heap = [added_up(pl.concat(heap))]
    sums = added_up(pl.concat(heap))
    sizes = sums[SIZE].to_numpy()
    features = np.full((len(sums), len(reader.schema.feature_names)), np.nan, order="F")
    for at in places_of(reader):
        features[:, at] = sums[str(at)]
    targets = sums[TOTAL] / sizes if target.classes is None else sums[TARGET]
    fitted = GroupMean.fit(
        features, targets.to_numpy(), target.n_outputs, reader.keys, description, sizes
    )
    return replace(fitted, keys=keys, idle=GroupMean.idle_among(len(schema.feature_names), keys))


def sums_in(reader: KeyReader, members: Members) -> pl.DataFrame:
    """For each set of the keys' values; and with classes, for each class."""
    features = reader.features(members.read(reader.needs), members.size)
    columns = {str(at): features[:, at] for at in places_of(reader)}
    name = TOTAL if members.sieve.gate.target.classes is None else TARGET
    frame = pl.DataFrame(columns | {name: members.targets()})
    return added_up(frame.with_columns(pl.lit(1, pl.Int64).alias(SIZE)))


def places_of(reader: KeyReader) -> list[int]:
    return [at for _, span in reader.keys for at in range(span.start, span.stop)]


def added_up(sums: pl.DataFrame) -> pl.DataFrame:
    keys = [name for name in sums.columns if name not in (TOTAL, SIZE)]
    return sums.group_by(keys).sum() if keys else sums.sum()


def panel_of(rows: Rows, names: Sequence[str], n_wanted: int, horizon: float | None) -> Rows:
    """Every latest row of some of the values of one column, as of a few items out of thousands.

    A random sample leaves too few rows in any fine group for its mean to look useful. `names` are
    the columns that help even so.
    """
    portion, n_horizon = rows.portion, rows.total / HORIZONS_WANTED
    assert portion is not None
    if rows.ticks is not None and horizon:
        n_horizon = rows.total * float(np.mean(rows.ticks > rows.ticks.max() - horizon))
    share = min(1.0, n_wanted / (HORIZONS_WANTED * n_horizon))
    counts = {name: rows.frame[name].n_unique() for name in names if name in rows.frame.columns}
    if counts:
        name = max(counts, key=counts.__getitem__)
        share = min(1.0, max(share, FEWEST_IN_PANEL / counts[name]))
        portion = portion.passing((name, partial(are_among, share)))
    n_latest = max(n_wanted / share, FEWEST_HORIZONS * n_horizon)
    if rows.ticks is not None and n_latest < rows.total:
        start = np.quantile(rows.ticks, 1 - n_latest / rows.total, method="lower")
        portion = portion.between(np.nextafter(start, -np.inf), np.inf)
    return portion.rows(n_wanted)._replace(portion=None)


def are_among(share: float, values: pl.Series) -> pl.Series:
    """Whether each value is one of a random share of all values."""
    return group_keys(values).hash() / 2.0**64 < share


def features_of(panel: Rows, schema: Schema) -> NDArray[Any]:
    """History features cannot be keys, so gaps will do for them."""
    absent = [name for name in schema.formats if name not in panel.frame.columns]
    frame = panel.frame.with_columns(pl.lit(None, pl.Float64).alias(name) for name in absent)
    return schema.encode_with_notes(frame).features
