"""Time findings() against the fit that it examines, and 20 lever values against a prediction."""

import argparse
import warnings
from pathlib import Path

import numpy as np
from trial import THREADS, seconds, timed

import glasswood as gw

IDS = ["EXAMPLE_ID", "BLOCK_ID"]
TABLES = {  # the file, the target, a lever and the Study's options
    "flights": ("nycflights13/flights.csv.gz", "arr_delay", "distance", {"time": "time_hour"}),
    "kdd04": ("kdd04_protein/bio_train.parquet", "target", None, {"drop": IDS}),
    "covertype": (
        "covertype/covertype_93k.parquet",
        "Cover_Type",
        None,
        {"task": "classification"},
    ),
    "rossmann": ("rossmann/train_top100.csv.gz", "Sales", None, {"time": "Date"}),
    "diamonds": ("diamonds/diamonds.parquet", "price", "depth", {}),
}


def measure(frame, target, lever, options):
    studies = []
    fit = seconds(lambda: studies.append(gw.Study(frame, target, n_jobs=THREADS, **options)))
    (study,) = studies
    cells = [f"{fit:.1f}", f"{seconds(study.findings) / fit:.2f}", ""]
    if lever:
        values = np.linspace(frame[lever].quantile(0.05), frame[lever].quantile(0.95), 20)
        search = seconds(lambda: study.optimize({lever: values.tolist()}))
        cells[2] = f"{search / timed(lambda: study.predict(frame)):.1f}"
    return cells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of tables")
    data = parser.parse_args().data
    warnings.simplefilter("ignore")  # of new levels
    print("| Table | Study, s | findings(), in fits | optimize(), in predictions |")
    print("|---|---:|---:|---:|")
    for name, (path, *question) in TABLES.items():
        frame = gw.read(data / path)
        measure(frame.sample(2000, seed=0), *question)  # loads the kernels
        print(f"| {name} | {' | '.join(measure(frame, *question))} |", flush=True)


if __name__ == "__main__":
    main()
