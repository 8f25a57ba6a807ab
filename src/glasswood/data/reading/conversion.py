"""Writing a typed table as a small file that loads at once."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, TypeAlias

import polars as pl

from glasswood.data.reading.folders import paths_of
from glasswood.data.reading.formats import Format
from glasswood.data.reading.loading import load
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError, listing
from glasswood.files import check_destination, whole_file

Sink: TypeAlias = Callable[[pl.LazyFrame, IO[bytes]], object]

SINK_FEATHER: Sink = partial(
    pl.LazyFrame.sink_ipc, compression="lz4", compat_level=pl.CompatLevel.oldest()
)
SINKS: dict[str, Sink] = {
    ".parquet": pl.LazyFrame.sink_parquet,
    ".feather": SINK_FEATHER,
    ".arrow": SINK_FEATHER,
}


def convert(source: Path, output: Path, options: ReadOptions) -> pl.DataFrame:
    if (write := SINKS.get(output.suffix.lower())) is None:
        raise InputError(f"The name of the output, {output}, must end in {listing(SINKS, 'or')}.")
    check_destination(output, paths_of(source))
    loaded = load(source, options)
    loaded.warn()
    frame = pl.DataFrame([smallest(column, loaded.formats[column.name]) for column in loaded.frame])
    with whole_file(output) as draft, draft.open("wb") as file:
        write(frame.lazy(), file)
    return frame


def default_output(source: Path) -> Path:
    if str(source) == "-" or not source.name:
        raise InputError("Name the output, as in -o table.parquet.")
    is_packed = source.suffix.lower() in (".gz", ".bz2", ".xz", ".zip")
    return (source.with_suffix("") if is_packed else source).with_suffix(".parquet")


def smallest(column: pl.Series, found: Format) -> pl.Series:
    """The same values in the fewest bytes. Integers stay signed, so that differences are safe."""
    if column.dtype.is_integer():
        narrower = (column.cast(dtype, strict=False) for dtype in (pl.Int8, pl.Int16, pl.Int32))
        fitting = (values for values in narrower if values.null_count() == column.null_count())
        return min(column, next(fitting, column), key=pl.Series.estimated_size)
    if column.dtype == pl.Float64:
        single = column.cast(pl.Float32)
        return single if single.cast(pl.Float64).equals(column) else column
    # Categories are also read back as they stand, so declared text cannot turn into numbers.
    if column.dtype == pl.String and (found.is_verbatim or 2 * column.n_unique() <= len(column)):
        return column.cast(pl.Categorical)
    return column
