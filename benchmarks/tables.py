"""The benchmark tables, as the one numeric matrix that every library is given."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import polars.selectors as cs

DEBIAN_FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")


class Table(NamedTuple):
    features: np.ndarray
    target: np.ndarray
    is_classification: bool
    max_features: float | str = 0.5

    def split(self, seed: int) -> tuple["Table", "Table"]:
        """A random four fifths to train on, and the rest to predict."""
        held_out = np.random.default_rng(seed).permutation(len(self.target)) % 5 == 0
        train, test = (
            self._replace(features=self.features[rows], target=self.target[rows])
            for rows in (~held_out, held_out)
        )
        return train, test


def from_frame(frame: pl.DataFrame, target: str, *, classes: bool = False) -> Table:
    """Text becomes codes and gaps become -1, since the Intel extension takes no NaN."""
    codes = frame.drop_nulls(target).with_columns(cs.string().rank("dense"))
    features = codes.drop(target).cast(pl.Float64).fill_null(-1).to_numpy(order="c")
    values = codes[target].to_numpy()
    if classes:
        return Table(features, np.unique(values, return_inverse=True)[1], True)
    return Table(features, values.astype(np.float64), False)


def read_csv(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema_length=None, null_values=["NA", ""])


def bulldozers(data: Path) -> Table:
    frame = read_csv(data / "bulldozers/bulldozers_valid_priced.csv.gz").with_columns(
        pl.col("saledate").str.to_datetime("%m/%d/%Y %H:%M").dt.epoch("d"),
        pl.col("SalePrice").log1p(),
    )
    return from_frame(frame, "SalePrice")


def diamonds(data: Path) -> Table:
    return from_frame(pl.read_parquet(data / "diamonds/diamonds.parquet"), "price")


def rossmann(data: Path) -> Table:
    date = pl.col("Date").str.to_date().dt
    frame = read_csv(data / "rossmann/train_top100.csv.gz").with_columns(
        Sales=pl.col("Sales").log1p(),
        Date=date.epoch("d"),
        month=date.month(),
        day=date.day(),
        weekday=date.weekday(),
    )
    return from_frame(frame, "Sales")


def flights(data: Path) -> Table:
    frame = read_csv(data / "nycflights13/flights.csv.gz")
    return from_frame(frame.drop("year", "time_hour"), "arr_delay")


def kdd04(data: Path) -> Table:
    frame = pl.read_parquet(data / "kdd04_protein/bio_train.parquet")
    return from_frame(frame.drop("EXAMPLE_ID", "BLOCK_ID"), "target", classes=True)


def covertype(data: Path) -> Table:
    frame = pl.read_parquet(data / "covertype/covertype_93k.parquet")
    return from_frame(frame, "Cover_Type", classes=True)


def letter(data: Path) -> Table:
    return from_frame(pl.read_parquet(data / "letter/letter.parquet"), "lettr", classes=True)


def adult(data: Path) -> Table:
    return from_frame(pl.read_parquet(data / "adult/adult.parquet"), "income", classes=True)


def fashion_mnist(data: Path) -> Table:
    folder = data / "fashion-mnist" if (data / "fashion-mnist").is_dir() else DEBIAN_FASHION_MNIST

    def read_idx(kind: str, header_bytes: int) -> np.ndarray:
        paths = (folder / f"{part}-{kind}-ubyte.gz" for part in ("train", "t10k"))
        contents = (gzip.decompress(path.read_bytes())[header_bytes:] for path in paths)
        return np.frombuffer(b"".join(contents), np.uint8)

    pixels = read_idx("images-idx3", 16).reshape(-1, 28 * 28).astype(np.float64)
    return Table(pixels, read_idx("labels-idx1", 8).astype(np.int64), True, "sqrt")


TABLES: dict[str, Callable[[Path], Table]] = {
    load.__name__: load
    for load in (
        bulldozers,
        diamonds,
        rossmann,
        flights,
        kdd04,
        covertype,
        letter,
        adult,
        fashion_mnist,
    )
}
