"""The grocery job as whole processes: their time, peak memory and error. Needs Linux and 24 GB.

python benchmarks/scale.py FOLDER

The tables are written there first, unless they exist. They take 5.5 GB.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import grocery

SIZES = {"12.5": grocery.FULL_ROWS // 10, "125": grocery.FULL_ROWS}
FITS = {
    "glasswood": "Glasswood",
    "polars_sampling": "Polars and intelex, encoding only 20 million rows",
    "polars": "Polars and intelex",
    "pandas": "pandas and scikit-learn",
}
QUESTION = "--target unit_sales --time date --horizon 16d --log-target --clip-negative --json"
FOREST = "--trees 20 --max-samples 1000000"
SIDE_TABLES = "stores.csv", "items.csv", "oil.csv:asof", "holidays_events.csv"


def measured(arguments, folder):
    """Cells for the seconds and the peak GB; and what was printed, if all went well."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        output.seek(0)
        cells = f"{time.perf_counter() - start:.0f} | {usage.ru_maxrss * 1024 / 1e9:.1f}"
        return cells, None if status else output.read()


def bring_into_cache(path):
    """Or whoever ran first, or after one that filled the memory, would wait for the disk."""
    with path.open("rb") as file:
        while file.read(1 << 24):
            pass


def fits(folders):
    print("| Million rows | Fit and score | Seconds | Peak GB | RMSLE |\n|---:|---|---:|---:|---:|")
    script = Path(__file__).with_name("grocery_fits.py").absolute()
    for size, folder in folders.items():
        for name, label in FITS.items():
            if size == "125" or name == "glasswood":
                bring_into_cache(folder / "sales.csv")
                cells, printed = measured([script, name, "."], folder)
                error = "failed" if printed is None else f"{float(printed.split()[-1]):.4f}"
                print(f"| {size} | {label} | {cells} | {error} |", flush=True)


def commands(folder):
    joins = " ".join(f"--join {name}" for name in SIDE_TABLES)
    jobs = {
        "`fit`, which fits again on every row": f"fit sales.csv {QUESTION} {FOREST} -o model.gw",
        "`report`": f"report sales.csv {QUESTION} {FOREST}",
        "`fit` with side tables and `--history`": (
            f"fit sales.csv {QUESTION} {FOREST} {joins} --history -o history.gw"
        ),
        "`predict`, of every row, to Parquet": "predict model.gw sales.csv -o predicted.parquet",
    }
    print("\n| Command | Seconds | Peak GB | RMSLE | Group baseline |\n|---|" + "---:|" * 4)
    for label, command in jobs.items():
        cells, printed = measured(["-m", "glasswood", *command.split()], folder)
        errors = "failed | " if printed is None else " | "
        if printed and "--json" in command:
            rows = {row["set"]: row["rmsle"] for row in json.loads(printed)["score"]["table"]}
            errors = f"{rows['validation']:.4f} | {rows['group baseline']:.4f}"
        print(f"| {label} | {cells} | {errors} |", flush=True)


def main(parent):
    folders = {size: parent / f"grocery-{size}" for size in SIZES}
    for size, folder in folders.items():
        if not (folder / "sales.csv").exists():
            grocery.write(folder, SIZES[size])
    fits(folders)
    commands(folders["125"])


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
