"""Fitting a Schema as a Study does."""

import polars as pl

from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.encoding.schema import Schema
from glasswood.data.reading.loading import load
from glasswood.data.reading.options import ReadOptions


def fit(table, day_first=None, **options):
    table = pl.DataFrame(table) if isinstance(table, dict) else table
    loaded = load(table, ReadOptions(day_first=day_first))
    return Schema.fit(loaded.frame, loaded.formats, EncodeOptions(**options))


def encode(fitted, new, day_first=None, **options):
    return fit({"x": fitted}, day_first, **options).encode(pl.DataFrame({"x": new}))


def cleaned(table, new=None, **options):
    return fit(table, **options).clean(pl.DataFrame(new or table)).to_dict(as_series=False)
