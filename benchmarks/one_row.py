"""Time the prediction of one row of the Bulldozers table, each a different one."""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
from tables import TABLES
from trial import MODULES, Settings, make_model

import glasswood as gw

N_ROWS = 300


def microseconds(model, rows):
    model.predict(rows[0])
    times = []
    for row in rows[1:]:
        start = time.perf_counter()
        model.predict(row)
        times.append(time.perf_counter() - start)
    return 1e6 * float(np.median(times))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of tables")
    data = parser.parse_args().data
    warnings.simplefilter("ignore")  # of new levels
    train, test = TABLES["bulldozers"](data).split(seed=0)
    frame = gw.read(data / "bulldozers/bulldozers_valid_priced.csv.gz").sample(
        fraction=1, shuffle=True, seed=0
    )
    prices, inputs = frame["SalePrice"].to_numpy(), frame.drop("SalePrice").to_pandas()
    new = inputs[:N_ROWS]
    print("| Library | Array, µs | Raw row, µs |\n|---|---:|---:|")
    for library in filter(MODULES.get, MODULES):  # those in Python
        model = make_model(library, False, Settings()).fit(train.features, train.target)
        from_array, from_raw = f"{microseconds(model, test.features[:N_ROWS, None]):,.0f}", ""
        if library in ("glasswood", "fastforest"):  # the others take no text
            model.fit(inputs[N_ROWS:], prices[N_ROWS:])
            frames = [new[at : at + 1] for at in range(N_ROWS)]
            rows = new.to_dict("records") if library == "glasswood" else frames
            from_raw = f"{microseconds(model, rows):,.0f}"
        print(f"| {library} | {from_array} | {from_raw} |", flush=True)


if __name__ == "__main__":
    main()
