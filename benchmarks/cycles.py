"""Processor cycles for each row, feature drawn and level of a tree, on one thread. Needs Linux.

python benchmarks/cycles.py DATA
"""

import re
import sys
from pathlib import Path

import numpy as np
from cases import real
from tables import TABLES
from trial import count_features, make_model, timed

N_TREES = 10


def measure(name, data, hertz):
    X, y, _, _, has_classes, settings, _ = real(name, data)
    model = make_model("glasswood", has_classes, settings._replace(n_trees=N_TREES, n_threads=1))
    model.fit(X, y)
    cycles = hertz * timed(lambda: model.fit(X, y))
    bags = [np.unique(rows) for rows in model.estimators_samples_]
    depth = model[0].decision_path(X[bags[0]]).sum(axis=1).mean() - 1
    visits = sum(map(len, bags)) * depth
    n_drawn = count_features(settings, X.shape[1])
    return f"{n_drawn} | {depth:.1f} | {cycles / visits:.0f} | {cycles / visits / n_drawn:.1f}"


def main(data):
    hertz = 1e6 * float(re.findall(r"MHz\s*: ([\d.]+)", Path("/proc/cpuinfo").read_text())[0])
    print("| Table | Features drawn | Mean depth | Cycles a row and level | And feature |")
    print("|---|" + "---:|" * 4)
    for name in TABLES:
        print(f"| {name} | {measure(name, data, hertz)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
