"""Time one exact tree against scikit-learn's, both grown in full."""

import argparse
import time
from pathlib import Path

import sklearn.tree
from tables import TABLES

import glasswood as gw


def best_time(model, table, repeats):
    times = []
    while len(times) < repeats and sum(times) < 10:
        start = time.perf_counter()
        model.fit(table.features, table.target)
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of tables")
    parser.add_argument("--tables", nargs="*", default=list(TABLES))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print("| Table | glasswood, s | scikit-learn, s | Speed-up | Leaves | scikit-learn's |")
    print("|---|" + "---:|" * 5)
    for name in arguments.tables:
        table, _ = TABLES[name](arguments.data).split(seed=0)
        kind = "DecisionTreeClassifier" if table.is_classification else "DecisionTreeRegressor"
        ours, theirs = (getattr(module, kind)(random_state=0) for module in (gw, sklearn.tree))
        ours.fit(table.features[:500], table.target[:500])  # compile
        fast, slow = (best_time(model, table, arguments.repeats) for model in (ours, theirs))
        leaves = f"{ours.get_n_leaves():,} | {theirs.get_n_leaves():,}"
        print(f"| {name} | {fast:#.3g} | {slow:#.3g} | {slow / fast:.1f}x | {leaves} |", flush=True)


if __name__ == "__main__":
    main()
