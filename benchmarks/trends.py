"""What the default use of a trend gains, and costs, on made-up series of several kinds."""

import argparse

import numpy as np
import polars as pl

import glasswood as gw

SIZES = 300, 700, 1_500
TRENDING = "line", "line and outliers", "line and changing mix", "line and season"
OTHERS = "noise", "outliers", "changing mix", "level shift", "season", "part of a season", "walk"


def series(kind: str, seed: int) -> pl.DataFrame:
    """A row a day, with noise of 1. The seed also sets the length, and which columns there are."""
    random, n_rows = np.random.default_rng(seed), SIZES[seed % len(SIZES)]
    days = np.arange(n_rows)
    along, phase = days / n_rows, random.uniform(0, 2 * np.pi)
    is_large, price = random.random(n_rows) < 0.1 + 0.8 * along, random.normal(size=n_rows)
    parts = {
        "noise": 0,
        "line": 20 * along,
        "outliers": (random.random(n_rows) < 0.03) * random.exponential(50, n_rows),
        "changing mix": 30 * is_large,
        "level shift": 5 * (along > random.uniform(0.1, 0.75)),
        "season": 3 * np.sin(2 * np.pi * days / 365.25 + phase),
        "part of a season": 8 * np.sin(2 * np.pi * along * random.uniform(0.3, 1) + phase),
        "walk": random.normal(size=n_rows).cumsum(),
    }
    y = random.normal(size=n_rows) + sum(parts[name] for name in kind.split(" and "))
    time = pl.Series(days + 18_000 + random.integers(365), dtype=pl.Int32)
    table = pl.DataFrame({"time": time.cast(pl.Date) if seed % 2 else time, "y": y})
    table = table.with_columns(is_large=is_large) if "mix" in kind else table
    return table.with_columns(price=price, y=y + 3 * price) if seed % 4 > 1 else table


def errors(table: pl.DataFrame) -> tuple[float, float]:
    """On the latest fifth: by default, and with no trend."""
    later = table.tail(len(table) // 5)
    studies = (gw.Study(table, "y", time="time", trend=it) for it in ("auto", False))
    default, plain = (np.mean((it.predict(later) - later["y"].to_numpy()) ** 2) for it in studies)
    return default**0.5, plain**0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=120)
    parser.add_argument("kinds", nargs="*", default=[*TRENDING, *OTHERS])
    arguments = parser.parse_args()
    print("| Series | Trend used | RMSE by default | With no trend | Change |\n|---|" + "---:|" * 4)
    for kind in arguments.kinds:
        default, plain = np.transpose([errors(series(kind, it)) for it in range(arguments.seeds)])
        used, change = np.mean(default != plain), default.mean() / plain.mean() - 1
        figures = f"{used:.0%} | {default.mean():.2f} | {plain.mean():.2f} | {change:+.1%}"
        print(f"| {kind} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
