"""Giving each block the types that were settled for the whole table."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from glasswood.data.reading.conforming import conform, spelled_out
from glasswood.data.reading.formats import Format, Typed, format_of, is_text
from glasswood.data.reading.levels import spelt_like
from glasswood.data.reading.options import option
from glasswood.data.reading.table import Table
from glasswood.data.streaming.spool import Block, coded, compact, schema_of
from glasswood.errors import InputError


class Typist(NamedTuple):
    formats: Mapping[str, Format]
    levels: Mapping[str, pl.Series]  # of the columns that spell some of theirs in several ways
    style: Table  # with no rows
    decimal: str | None

    def type_block(self, block: Block) -> tuple[list[pl.DataFrame], tuple[pl.Schema, list[str]]]:
        """A layer of the columns that are not yet what they should be; their types, and notes."""
        stored = pl.DataFrame(schema=schema_of(block.layers[0]))
        names = [column.name for column in stored if self._needs_typing(column)]
        typed = [self._typed(column) for column in block.stored(names) if column.count()]
        layer = pl.DataFrame([it.values for it in typed])
        return [layer], (layer.schema, [note for it in typed for note in it.notes])

    def _needs_typing(self, column: pl.Series) -> bool:
        if (wanted := self.formats.get(column.name)) is None:
            return False
        return is_text(column) or bool(wanted.missing) or format_of(column).kind != wanted.kind

    def _typed(self, column: pl.Series) -> Typed:
        kind = self.formats[column.name].kind
        if isinstance(column.dtype, pl.Enum):
            levels = self._conformed(column.dtype.categories.alias(column.name))
            if not levels.notes:  # which would have counted spellings, not rows
                values = levels.values
                values = coded(values, values) if is_text(values) else values
                return levels._replace(values=values.gather(column.to_physical()))
        if kind not in ("dates", format_of(column).kind):
            column = spelled_out(column)
        if column.dtype.is_integer():
            column = column.cast(pl.Int128 if column.dtype == pl.UInt64 else pl.Int64)
        typed = self._conformed(column)
        if format_of(typed.values).kind != kind:
            raise InputError(
                f"Column {column.name!r} holds {kind} in some parts of the table, but not in "
                f"others. Correct it, or give its type with {option('types')}."
            )
        return typed._replace(values=compact(typed.values))

    def _conformed(self, column: pl.Series) -> Typed:
        typed = conform(column, self.formats[column.name], self.style, self.decimal)
        if (levels := self.levels.get(column.name)) is None:
            return typed
        return typed._replace(values=spelt_like(typed.values, levels))


def widest(schema: pl.Schema, others: Sequence[pl.Schema]) -> pl.Schema:
    """A fraction or a time of day may first turn up in rows that no sample had."""
    wider = pl.Schema(schema)
    for name, dtype in (pair for other in others for pair in other.items()):
        is_fraction = schema[name].is_integer() and dtype.is_float()
        if is_fraction or (schema[name] == pl.Date and dtype == pl.Datetime):
            wider[name] = dtype
    return wider
