"""What 90% intervals cover: on rows held out at random, and on the time splits."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from accuracy import AFTER_THE_FACT, studies
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import cross_val_predict

import glasswood as gw

TABLES = {  # the file, its target, and columns that give the target away
    "diamonds": ("diamonds/diamonds.parquet", "price", []),
    "california": ("california_housing/housing.csv.gz", "median_house_value", []),
    "bulldozers": ("bulldozers/bulldozers_valid_priced.csv.gz", "SalePrice", []),
    "rossmann": ("rossmann/train_top100.csv.gz", "Sales", ["Customers"]),
    "flights": ("nycflights13/flights.csv.gz", "arr_delay", AFTER_THE_FACT),
    "bike sharing": ("bike_sharing/hour.csv.gz", "cnt", ["casual", "registered"]),
    "seoul bike": ("seoul_bike/SeoulBikeData.csv", "Rented Bike Count", []),
    "favorita": ("favorita/train_medium.csv", "unit_sales", []),
    "google play": ("google_play/googleplaystore.csv.gz", "Rating", []),
    "bronx sales": ("nyc_rolling_sales/rollingsales_bronx.xlsx", "SALE PRICE", []),
}


def tables(data: Path, most: int) -> Iterator[tuple[str, pl.DataFrame, str, np.ndarray | None]]:
    """Each in random order, with its target and, where it is known, each row's noise."""
    random = np.random.default_rng(0)
    X = random.random((most, 8))
    mean, noise = 5 * np.sin(3 * X[:, 0]) + 3 * X[:, 2], 0.2 + 2 * X[:, 1] ** 2
    for name, errors in ("normal", random.normal(size=most)), ("skewed", random.gamma(1, 1, most)):
        yield (
            f"synthetic, {name}",
            pl.DataFrame(X).with_columns(y=mean + noise * errors),
            "y",
            noise,
        )
    for name, (path, target, leaks) in TABLES.items():
        frame = gw.read(data / path).drop(leaks, strict=False).drop_nulls(target)
        yield name, frame.sample(fraction=1, shuffle=True, seed=0).head(most), target, None


def boosted_noise(X: pl.DataFrame, y: np.ndarray, n_held: int) -> np.ndarray:
    """An estimate that owes nothing to the forest: boosting, on the size of boosting's errors."""
    features = np.nan_to_num(np.asarray(gw.Encoder().fit_transform(X), float), nan=-1)
    booster, known = HistGradientBoostingRegressor(max_iter=50, random_state=0), slice(n_held, None)
    errors = y[known] - cross_val_predict(booster, features[known], y[known], cv=2)
    return booster.fit(features[known], np.abs(errors)).predict(features)


def shares(bounds: np.ndarray, y: np.ndarray, noise: np.ndarray) -> str:
    """Of all rows, of the noisiest fifth, and of the widest fifth."""
    covered, fifth = (bounds[:, 0] <= y) & (y <= bounds[:, 1]), len(y) // 5
    parts = [covered[np.argsort(by)[-fifth:]] for by in (noise, np.ptp(bounds, axis=1))]
    return " | ".join(f"{100 * part.mean():.1f}" for part in (covered, *parts))


def at_random(data: Path, most: int) -> None:
    print("| Table | Rows judged | Estimator | Noisiest | Widest | Study | Noisiest | Widest |")
    print("|---|" + "---:|" * 7)
    for name, frame, target, known_noise in tables(data, most):
        X, y, n_held = frame.drop(target), frame[target].to_numpy(), len(frame) // 3
        noise = boosted_noise(X, y, n_held) if known_noise is None else known_noise
        estimator = gw.RandomForestRegressor(random_state=0).fit(X[n_held:], y[n_held:])
        cells = [
            shares(model.predict_interval(X[:n_held]), y[:n_held], noise[:n_held])
            for model in (estimator, gw.Study(frame[n_held:], target))
        ]
        print(f"| {name} | {n_held:,} | {' | '.join(cells)} |", flush=True)


def over_time(data: Path) -> None:
    print("| Table | Rows judged | Covered | Widest fifth |\n|---|" + "---:|" * 3)
    for name, (path, options) in studies(data).items():
        table = gw.Study(path, **options).coverage().table
        whole, widest = table.row(0, named=True), table.row(-1, named=True)
        cells = " | ".join(f"{100 * row['covered']:.1f}" for row in (whole, widest))
        print(f"| {name} | {whole['rows']:,} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of tables")
    parser.add_argument("split", choices=["random", "time"])
    parser.add_argument("--rows", type=int, default=30_000, help="the most to take of a table")
    arguments = parser.parse_args()
    if arguments.split == "random":
        at_random(arguments.data, arguments.rows)
    else:
        over_time(arguments.data)


if __name__ == "__main__":
    main()
