"""Time gw.read against a bare polars.read_csv, on seeded files.

python benchmarks/reading.py [--repeats 7] [TABLE ...]
"""

import argparse
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

import glasswood as gw


def numeric(random, n_rows=1_000_000, n_columns=20):
    """Half floats and half integers."""
    floats = random.normal(50, 30, (n_rows, n_columns // 2)).round(4)
    integers = random.integers(0, 100_000, (n_rows, n_columns // 2))
    columns = [*floats.T, *integers.T]
    return pl.DataFrame({f"x{number}": column for number, column in enumerate(columns)})


def wide(random):
    return numeric(random, n_rows=10_000, n_columns=2_000)


def mixed(random, n_rows=1_000_000):
    """Like a table of flights: integers with gaps, levels of several sizes, and repeated times."""

    def levels(prefix, count):
        names = pl.Series([f"{prefix}{number:X}" for number in range(count)])
        return names.gather(random.integers(0, count, n_rows))

    def with_gaps(values):
        return pl.Series(values).set(pl.Series(random.random(n_rows) < 0.03), None)

    hours = pl.datetime_range(datetime(2013, 1, 1), datetime(2014, 1, 1), "1h", eager=True)
    return pl.DataFrame(
        {
            "hour": hours.gather(np.sort(random.integers(0, len(hours), n_rows))),
            "carrier": levels("C", 16),
            "plane": levels("N7", 4_000),
            "origin": levels("Zürich ", 3),
            "destination": levels("D", 100),
            "price": random.gamma(2, 80, n_rows).round(2),
            **{f"count{number}": random.integers(0, 2_400, n_rows) for number in range(8)},
            **{
                f"delay{number}": with_gaps(random.integers(-20, 300, n_rows))
                for number in range(5)
            },
        }
    )


def distinct(random, n_rows=1_000_000):
    """The hardest case: an id and a time that never repeat, and few numbers to hide their cost."""
    seconds = pl.Series(random.permutation(n_rows) * 37)
    return numeric(random, n_rows, n_columns=6).with_columns(
        id=pl.Series([f"{number:x}" for number in random.integers(2**60, 2**63, n_rows)]),
        at=datetime(2020, 1, 1) + pl.lit(seconds) * timedelta(seconds=1),
    )


TABLES = {make.__name__: make for make in (numeric, mixed, wide, distinct)}
READERS = {
    "polars": pl.read_csv,
    "polars with dates": lambda path: pl.read_csv(path, try_parse_dates=True),
    "glasswood": gw.read,
}


def best_times(path, repeats):
    """Each reader's least wall and CPU seconds. They take turns, so that noise falls on all."""
    times = {name: [] for name in READERS}
    for _ in range(repeats):
        for name, read in READERS.items():
            wall, cpu = time.perf_counter(), time.process_time()
            read(path)
            times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    return [np.min(runs, axis=0) for runs in times.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES), help=", ".join(TABLES))
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    print(f"| Table | MB | {' | '.join(f'{name}, s' for name in READERS)} | Ratio | CPU ratio |")
    print("|---" * 7 + "|")
    for name in arguments.tables:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table.csv"
            TABLES[name](np.random.default_rng(0)).write_csv(path, datetime_format="%F %T")
            bare, dated, ours = best_times(path, arguments.repeats)
            figures = [f"{value:.2f}" for value in (bare[0], dated[0], ours[0], *(ours / bare))]
            print(f"| {name} | {path.stat().st_size / 1e6:.0f} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
