"""The error and the time of 100 trees on the grocery table, by the rows that each draws.

python benchmarks/draws.py FOLDER
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import glasswood as gw
from glasswood.analysis.case import Case
from glasswood.analysis.judging import judge

SIZES = 62_500, 125_000, 250_000, 500_000, 1_000_000


def main(folder):
    study = gw.Study(
        folder / "sales.csv",
        target="unit_sales",
        time="date",
        horizon="16d",
        log_target=True,
        clip_negative=True,
        categories=["store_nbr", "item_nbr"],
        max_features=0.5,
    )
    learner, leaf = study._case.learner, study._case.fitted.leaf_size
    print("| Rows a tree | RMSLE | Seconds |\n|---:|---:|---:|")
    for size in SIZES:  # on the same temporary files, so that the table is read only once
        forest = learner.forest | {"max_samples": size, "min_samples_leaf": leaf}
        start = time.perf_counter()
        case = Case.of(replace(learner, forest=forest), study._design.holdout)
        error = judge(case, ["forest"])["forest"].loss.value
        print(f"| {size:,} | {error:.4f} | {time.perf_counter() - start:.0f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
