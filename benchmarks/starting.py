"""Whole processes: a fit on 1,000 rows beside a script's, and the very first run of the demo.

python benchmarks/starting.py DATA
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl
from trial import seconds

SCRIPT = """
import joblib, pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split

table = pd.read_csv("rows.csv")
y, X = table.pop("price"), pd.get_dummies(table)
X_known, X_new, y_known, y_new = train_test_split(X, y, test_size=0.2, random_state=0)
forest = RandomForestRegressor(n_jobs=-1, random_state=0)
print(forest.fit(X_known, y_known).score(X_new, y_new))
joblib.dump(forest.fit(X, y), "model.joblib")
"""
REPEATS = 7


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:

        def timed(*arguments: str, **settings: str) -> float:
            options = {"cwd": folder, "env": os.environ | settings, "capture_output": True}
            return seconds(
                lambda: subprocess.run([sys.executable, *arguments], check=True, **options)
            )

        rows = pl.read_parquet(data / "diamonds/diamonds.parquet").sample(1_000, seed=0)
        rows.write_csv(Path(folder, "rows.csv"))
        fit = "-m", "glasswood", "fit", "rows.csv", "--target", "price"
        ours, theirs = map(
            min, zip(*((timed(*fit), timed("-c", SCRIPT)) for _ in range(REPEATS)), strict=True)
        )
        demo = "-m", "glasswood", "demo"
        first, second = (timed(*demo, NUMBA_CACHE_DIR=folder) for _ in range(2))
    print("| Process | Seconds |\n|---|---:|")
    print(f"| `glasswood fit` on 1,000 rows | {ours:.2f} |")
    print(f"| The same with pandas and scikit-learn | {theirs:.2f} |")
    print(f"| `glasswood demo`, the very first time | {first:.1f} |")
    print(f"| `glasswood demo`, again | {second:.1f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
