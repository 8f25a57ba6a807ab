"""Fitting a Schema as a Study does."""

import polars as pl

from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.encoding.schema import Schema, warn
from glasswood.data.reading.loading import load
from glasswood.data.reading.options import ReadOptions


def fit(table, day_first=None, **options):
    table = pl.DataFrame(table) if isinstance(table, dict) else table
    loaded = load(table, ReadOptions(day_first=day_first))
    return Schema.fit(loaded.frame, loaded.formats, EncodeOptions(**options))


def encode(fitted, new, day_first=None, **options):
    return fit({"x": fitted}, day_first, **options).encode(pl.DataFrame({"x": new}))


def cleaned(table, new=None, **options):
    return cleaned_by(fit(table, **options), pl.DataFrame(new or table)).to_dict(as_series=False)


def cleaned_by(schema, table):
    """The model's columns, with the warnings of reading and cleaning them."""
    frame, _, notes = schema.encode_with_notes(table)
    warn(note for note in notes if not note.startswith("Levels not seen"))
    return frame
