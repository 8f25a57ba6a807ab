"""The whole report against a script that makes only the basic analyses, each as a process.

python benchmarks/report.py BULLDOZERS.csv FLIGHTS.csv
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def seconds(arguments):
    """On the clock, and of processor time."""
    start, before = time.perf_counter(), os.times()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bulldozers", type=Path)
    parser.add_argument("flights", type=Path)
    parser.add_argument("--repeats", type=int, default=3, help="The best counts: caches are warm.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        report = ["-m", "glasswood", "report", "--jobs=2", "-o", Path(folder, "report.html")]
        runs = {
            "script": [Path(__file__).with_name("report_by_hand.py"), given.bulldozers, folder],
            "bulldozers": [
                *report,
                given.bulldozers,
                "--target=SalePrice",
                "--time=saledate",
                "--log-target",
            ],
            "flights": [*report, given.flights, "--target=arr_delay", "--time=time_hour"],
        }
        best = {name: min(seconds(run) for _ in range(given.repeats)) for name, run in runs.items()}
    for name, (clock, processor) in best.items():
        print(f"{name:<12}{clock:6.1f} s{processor:8.1f} s of processor time")
    for name, other in ("bulldozers", "script"), ("flights", "bulldozers"):
        print(f"{name} / {other}: {best[name][0] / best[other][0]:.2f}")


if __name__ == "__main__":
    main()
