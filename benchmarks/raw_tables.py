"""Tables as `gw.read` gives them, with text and dates, split at random or in time."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import polars.selectors as cs

import glasswood as gw

AFTER_THE_FACT = "dep_delay", "dep_time", "arr_time", "air_time"


class Raw(NamedTuple):
    file: str
    target: str
    kind: str = "quantity"  # or "log", or "classes"
    time: str | None = None  # with which the table is also split in time
    drop: tuple[str, ...] = ()


CHOSEN_ON = {
    "bulldozers": Raw("bulldozers/bulldozers_valid_priced.csv.gz", "SalePrice", "log", "saledate"),
    "rossmann": Raw("rossmann/train_top100.csv.gz", "Sales", "log", "Date"),
    "bike_sharing": Raw(
        "bike_sharing/hour.csv.gz", "cnt", time="dteday", drop=("casual", "registered")
    ),
    "diamonds": Raw("diamonds/diamonds.parquet", "price"),
    "california": Raw("california_housing/housing.csv.gz", "median_house_value"),
    "adult": Raw("adult/adult.parquet", "income", "classes"),
    "letter": Raw("letter/letter.parquet", "lettr", "classes"),
    "telco": Raw("telco_churn/Telco-Customer-Churn.csv", "Churn", "classes"),
    "titanic": Raw("titanic/titanic3.csv", "survived", "classes", drop=("boat", "body")),
}
CONFIRMED_ON = {
    "flights": Raw(
        "nycflights13/flights.csv.gz", "arr_delay", time="time_hour", drop=AFTER_THE_FACT
    ),
    "seoul_bike": Raw("seoul_bike/SeoulBikeData.csv", "Rented Bike Count", time="Date"),
    "air_quality": Raw("air_quality/AirQualityUCI.csv", "CO(GT)", time="Date"),
    "favorita": Raw("favorita/train_medium.csv", "unit_sales", "log"),
    "nyc_sales": Raw("nyc_rolling_sales/rollingsales_bronx.xlsx", "SALE PRICE", "log"),
    "google_play": Raw("google_play/googleplaystore.csv.gz", "Rating"),
    "covertype": Raw("covertype/covertype_93k.parquet", "Cover_Type", "classes"),
    "kdd04": Raw(
        "kdd04_protein/bio_train.parquet", "target", "classes", drop=("EXAMPLE_ID", "BLOCK_ID")
    ),
    "amazon_access": Raw("amazon_access/train.csv.gz", "ACTION", "classes"),
    "nci60": Raw("nci60/nci60.parquet", "labs", "classes"),
}
RAW = CHOSEN_ON | CONFIRMED_ON
SPLITS = [
    (name, it) for name, raw in RAW.items() for it in ("random", "time")[: 1 + bool(raw.time)]
]


class Split(NamedTuple):
    X: pl.DataFrame
    y: np.ndarray  # class numbers, or quantities
    X_new: pl.DataFrame
    y_new: np.ndarray
    n_classes: int

    def error(self, predicted: np.ndarray) -> float:
        """RMSE, or the root of the Brier score."""
        truth = self.y_new
        if self.n_classes:
            truth, seen = np.eye(self.n_classes)[truth], predicted
            predicted = np.zeros_like(truth)
            predicted[:, np.unique(self.y)] = seen
        return float(np.sqrt(np.square(predicted - truth).sum() / len(truth)))


def split(data: Path, name: str, how: str, seed: int = 0) -> Split:
    """A fifth is held out: at random, or the latest."""
    file, target, kind, time, drop = RAW[name]
    with warnings.catch_warnings(action="ignore"):
        table = gw.read(data / file, missing=[-200] if name == "air_quality" else [])
    table = (
        table.drop(drop)
        .drop_nulls(target)
        .with_columns(cs.time().dt.hour(), cs.categorical().cast(pl.String))
    )
    y, n_classes = table[target].to_numpy(), 0
    if kind == "classes":
        labels, y = np.unique(y, return_inverse=True)
        n_classes = len(labels)
    else:
        y = np.log1p(y.clip(min=0)) if kind == "log" else y.astype(float)
    is_new = np.random.default_rng(seed).permutation(len(y)) % 5 == 0
    if how == "time":
        is_new = (table[time] >= table[time].sort()[len(y) * 4 // 5]).to_numpy()
    X = table.drop(target)
    return Split(X.filter(~is_new), y[~is_new], X.filter(is_new), y[is_new], n_classes)


def as_numbers(X: pl.DataFrame, X_new: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """For libraries that take no text or dates: alphabetical codes, and each date's main parts."""
    dates = [name for name, dtype in X.schema.items() if dtype in (pl.Date, pl.Datetime)]
    parts = [
        getattr(pl.col(name).dt, part)().alias(f"{name} {part}")
        for name in dates
        for part in ("month", "day", "weekday")
    ]
    both = pl.concat([X, X_new]).with_columns(
        *parts, cs.string().rank("dense"), pl.col(dates).dt.epoch("d")
    )
    matrix = both.cast(pl.Float64).to_numpy(order="c")
    return matrix[: len(X)], matrix[len(X) :]
