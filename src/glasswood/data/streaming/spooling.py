"""Reading a table of any size: whole if it is small, and otherwise into a Spool.

Each piece is parsed once. Its text is kept as it was written until every piece has been seen, so
that a surprise in the last row counts for as much as one in the first.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, repeat
from typing import Any, NamedTuple

import polars as pl

from glasswood.data.reading.dividing import pieces_of
from glasswood.data.reading.folders import files_of
from glasswood.data.reading.frames import is_dask
from glasswood.data.reading.loading import Loaded, is_plain, load, untyped
from glasswood.data.reading.options import ReadOptions, option
from glasswood.data.reading.pieces import Piece
from glasswood.data.reading.sources import can_be_reopened, is_file, name_of
from glasswood.data.reading.stacking import check_columns, mixed_columns
from glasswood.data.reading.table import Table
from glasswood.data.streaming.crews import Job, Kept
from glasswood.data.streaming.draws import Draws
from glasswood.data.streaming.evidence import Evidence, as_one_table, merged_levels
from glasswood.data.streaming.scale import Scale, on_pieces
from glasswood.data.streaming.spool import Block, Spool, compact
from glasswood.data.streaming.typist import Typist, widest
from glasswood.errors import InputError
from glasswood.tallies import merged

FEATURES_OF_A_DATE = 14
SPECIMEN_ROWS = 100_000


class Unread(NamedTuple):
    """A source of many pieces, whose text is parsed but not yet typed."""

    source: Any
    kept: list[Kept]
    evidence: list[Evidence]


@dataclass(frozen=True)
class Reader:
    options: ReadOptions
    scale: Scale

    def open(self, source: Any) -> tuple[Table | Unread, list[str]]:
        """Something for `load` to go on from, and the names of its columns."""
        pieces = pieces_of(source, self.options, self.scale.budget.piece_bytes)
        if isinstance(pieces, list) and len(pieces) == 1 and not is_dask(source):
            table = untyped(pieces[0], self.options)
            return table, table.frame.columns
        unread = self._parsed(source, pieces, self.options.types)
        names = (name for it in unread.evidence for name in it.sample.frame.columns)
        return unread, list(dict.fromkeys(names))

    def load(
        self, opened: Table | Unread, skip: Collection[str], labels: str | None
    ) -> tuple[Loaded, Spool | None]:
        """The whole table; or if that is too long, a specimen of it and its Spool."""
        if isinstance(opened, Unread):
            loaded, spool = self._typed(opened, skip, labels)
        else:
            loaded = load(opened, self.options, skip, labels)
            frame = loaded.frame
            if len(frame) <= (n_held := self._n_held(frame.schema, count_text(frame), len(frame))):
                return loaded, None
            spool = self._spooled(frame, n_held)
        is_held = spool.size <= spool.n_held
        n_rows = spool.size if is_held else min(SPECIMEN_ROWS, spool.n_held)
        places = Draws(spool.size, n_rows, False, (0,)).between(0, spool.size)
        return loaded._replace(frame=spool.at(places)), None if is_held else spool

    def _parsed(self, source: Any, pieces: Iterable[Piece], as_text: Collection[str]) -> Unread:
        done = on_pieces(
            self.scale.crew, partial(parse, self.options, as_text), pieces, "Reading", 1
        )
        if not (filled := [(kept, it) for [kept], it in done if it.size]):
            raise InputError(f"{name_of(source)} has no rows of data.")
        check_columns([(it.file, it.sample.frame.columns) for _, it in filled])
        return Unread(source, [kept for kept, _ in filled], [it for _, it in filled])

    def _typed(
        self, unread: Unread, skip: Collection[str], labels: str | None, may_reread: bool = True
    ) -> tuple[Loaded, Spool]:
        """What is loaded has the table's notes and formats, but no rows."""
        source, kept, evidence = unread
        table = as_one_table(evidence)
        frame, _, formats = loaded = load(table, self.options, skip, labels)
        mixed = mixed_columns(it.sample.frame.schema for it in evidence) & set(formats)
        spelt = {name for name in mixed if not is_plain(formats[name])}
        if spelt and table.separator and may_reread:
            return self._typed(self._reparsed(source, spelt), skip, labels, may_reread=False)

        texts = [name for name in formats if formats[name].kind == "text"]
        n_bytes = sum(it.text_bytes.get(name, 0) for it in evidence for name in texts)
        sizes = [it.size for it in evidence]
        n_held = self._n_held(frame.schema, n_bytes, sum(sizes))
        spool = self._spool_of([[layer] for layer in kept], sizes, frame.schema, n_held)
        style = Table(pl.DataFrame(), table.separator, table.marks, is_partial=True)
        typist = Typist(formats, merged_levels(table, loaded), style, self.options.decimal)
        layers, answers = zip(*spool.deal(typist.type_block, 1, "Typing"), strict=True)
        schema = widest(frame.schema, [types for types, _ in answers])
        both = [[raw, *typed] for raw, typed in zip(kept, layers, strict=True)]
        notes = merged([*table.notes, *(note for _, notes in answers for note in notes)])
        return Loaded(frame.clear(), notes, formats), self._spool_of(both, sizes, schema, n_held)

    def _reparsed(self, source: Any, as_text: set[str]) -> Unread:
        """For columns that began as numbers, but whose spelling turns out to matter."""
        if is_file(source) and not (can_be_reopened(source) or files_of(source)):
            raise InputError(
                f"Column {min(as_text)!r} holds plain numbers at first, but not throughout, and "
                f"{name_of(source).lower()} cannot be read again. Give its type with "
                f"{option('types')}."
            )
        pieces = pieces_of(source, self.options, self.scale.budget.piece_bytes)
        return self._parsed(source, pieces, {*self.options.types, *as_text})

    def _spooled(self, frame: pl.DataFrame, n_held: int) -> Spool:
        slices = list(frame.iter_slices(n_held))
        done = self.scale.crew.run(keep, [Job([it]) for it in slices], "Reading", n_kept=1)
        return self._spool_of(
            [kept for kept, _ in done], list(map(len, slices)), frame.schema, n_held
        )

    def _spool_of(
        self, layers: list[list[Kept]], sizes: list[int], schema: pl.Schema, n_held: int
    ) -> Spool:
        blocks = map(Block, layers, accumulate(sizes, initial=0), sizes, repeat(schema))
        return Spool(list(blocks), schema, self.scale.crew, n_held)

    def _n_held(self, schema: pl.Schema, text_bytes: int, n_rows: int) -> int:
        n_features = sum(FEATURES_OF_A_DATE if it.is_temporal() else 1 for it in schema.values())
        return self.scale.budget.rows_held(8 * max(1, n_features) + text_bytes // n_rows)


def count_text(frame: pl.DataFrame) -> int:
    return sum(int(it.estimated_size()) for it in frame if it.dtype == pl.String)


def keep(frames: list[pl.DataFrame], _: None) -> tuple[list[pl.DataFrame], None]:
    return [pl.DataFrame([compact(column) for column in frames[0]])], None


def parse(
    options: ReadOptions, as_text: Collection[str], piece: Piece, number: int
) -> tuple[list[pl.DataFrame], Evidence]:
    table = piece.open(options, as_text)
    frames, _ = keep([table.frame], None)
    return frames, Evidence.of(table, frames[0], piece.name, number)
