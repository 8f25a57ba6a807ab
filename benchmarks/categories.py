"""Splitting categories by sets of levels, against splitting them in their own order."""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from accuracy import AFTER_THE_FACT

import glasswood as gw

TABLES = {
    "bulldozers": ("bulldozers/bulldozers_valid_priced.csv.gz", "SalePrice", [], True),
    "amazon_access": ("amazon_access/train.csv.gz", "ACTION", None, False),
    "rossmann": ("rossmann/train_top100.csv.gz", "Sales", ["Store"], True),
    "flights": ("nycflights13/flights.csv.gz", "arr_delay", ["flight"], False),
}
"""The file, the target, the numbers that are codes (None for all), and whether to take logs."""


def errors(table, target, seeds, **options):
    """Held-out and out-of-bag RMSE, or root Brier score, each as a mean over seeds."""
    found = []
    for seed in range(seeds):
        result = gw.Study(table, target, seed=seed, min_samples_leaf=3, **options).score()
        metric = pl.col("brier").sqrt() if result.confusion else pl.col(result.metric)
        by_set = dict(result.table.select("set", metric).iter_rows())
        found.append((by_set["validation"], by_set["out-of-bag"]))
    return np.mean(found, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of tables")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    print("| Table | In order | By sets | With noise | Out of bag, in order | By sets |")
    print("|---|" + "---:|" * 5)
    for name, (path, target, codes, is_log) in TABLES.items():
        table = gw.read(arguments.data / path).drop(AFTER_THE_FACT, strict=False)
        codes = table.drop(target).columns if codes is None else codes
        orders = {it.name: it.drop_nulls().unique().sort() for it in table if it.dtype == pl.String}
        noise = np.random.default_rng(0).integers(1000, size=len(table))
        plain, by_sets, noisy = (
            errors(rows, target, arguments.seeds, log_target=is_log, **options)
            for rows, options in (
                (table, {"order": orders}),
                (table, {"categories": codes}),
                (table.with_columns(noise=noise), {"categories": [*codes, "noise"]}),
            )
        )
        pairs = (by_sets[0], plain[0]), (noisy[0], by_sets[0]), plain[::-1], by_sets[::-1]
        changes = " | ".join(f"{one / other - 1:+.1%}" for one, other in pairs)
        print(f"| {name} | {plain[0]:#.4g} | {changes} |", flush=True)


if __name__ == "__main__":
    main()
