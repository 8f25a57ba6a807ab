"""Held-out error on three time splits, from the raw files, with a Study's default settings."""

import argparse
import statistics
from pathlib import Path

import polars as pl

import glasswood as gw

AFTER_THE_FACT = ["dep_delay", "dep_time", "arr_time", "air_time"]


def studies(data: Path) -> dict[str, tuple[Path, dict]]:
    flights, rossmann = data / "nycflights13", data / "rossmann"
    sales = {"target": "Sales", "time": "Date", "log_target": True, "cutoff": "2015-06-20"}
    side_tables = "airlines.csv", "planes.csv", "airports.csv:dest=faa", "weather.csv.gz"
    return {
        "rossmann": (rossmann / "train_top100.csv.gz", sales),
        "rossmann with store.csv": (
            rossmann / "train_top100.csv.gz",
            sales | {"join": rossmann / "store.csv"},
        ),
        "bulldozers": (
            data / "bulldozers/bulldozers_valid_priced.csv.gz",
            {"target": "SalePrice", "time": "saledate", "log_target": True, "cutoff": "2012-03-29"},
        ),
        "flights": (
            flights / "flights.csv.gz",
            {
                "target": "arr_delay",
                "time": "time_hour",
                "cutoff": "2013-10-19T14:00-04:00",
                "drop": AFTER_THE_FACT,
                "join": [f"{flights}/{name}" for name in side_tables],
            },
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of tables")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", help="a part of a table's name")
    arguments = parser.parse_args()
    print("| Table | Rows held out | Forest | Least | Most | Group baseline |\n|---|" + "---:|" * 5)
    for name, (path, options) in studies(arguments.data).items():
        if (arguments.only or "") not in name:
            continue
        metric = "rmsle" if options.get("log_target") else "rmse"
        tables = [
            gw.Study(path, **options, seed=seed).score().table for seed in range(arguments.seeds)
        ]
        forest, baseline = (
            pl.concat(tables).filter(set=which) for which in ("validation", "group baseline")
        )
        errors = forest[metric].to_list()
        figures = statistics.mean(errors), min(errors), max(errors), baseline[metric].mean()
        cells = " | ".join(f"{figure:#.4g}" for figure in figures)
        print(f"| {name} | {forest['rows'][0]:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
