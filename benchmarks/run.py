"""Time Glasswood and its peers on each case, and print a row of CSV for each trial. Needs Linux."""

import argparse
import csv
import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cases import CASES
from trial import MODULES, TAKE_RAW_FRAMES, Case

OURS = "glasswood"
COLUMNS = "case", "library", "fit", "predict", "error", "memory", "outcome"
PATIENCE, LEAST_PATIENCE = 8, 25
"""A peer is stopped at this many times Glasswood's time to fit, but never within these seconds."""


def entrants(case: Case, libraries: list[str]) -> Iterator[str]:
    for library in libraries:
        is_able = library in TAKE_RAW_FRAMES or not case.form.startswith("raw")
        if is_able and not (library == "YDF" and case.settings.is_extra):
            yield library


def trial(library: str, case: Case, path: Path, limit: float | None) -> dict:
    command = [sys.executable, Path(__file__).with_name("trial.py"), library, path]
    environment = os.environ | {"RAYON_NUM_THREADS": str(case.settings.n_threads)}  # fastforest's
    if library == "scikit-learn-intelex" and case.settings.n_threads == 1:
        command = ["taskset", "--cpu-list", "0", *command]
    process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, process_group=0)
    try:
        printed, _ = process.communicate(timeout=limit)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        return {"outcome": f"over {limit:.0f} s"}
    return {"outcome": "failed"} if process.returncode else json.loads(printed.splitlines()[-1])


def trials(data: Path, names: list[str], peers: list[str]) -> Iterator[dict]:
    """The libraries take turns, so that a slow spell of the machine falls on all of them."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "case.pickle"
        for name in names:
            case = CASES[name](data)
            path.write_bytes(pickle.dumps(tuple(case._replace(settings=tuple(case.settings))), 5))
            ours = trial(OURS, case, path, None)
            yield {"case": name, "library": OURS, **ours}
            limit = max(LEAST_PATIENCE, PATIENCE * ours["fit"])
            for library in entrants(case, peers):
                yield {"case": name, "library": library, **trial(library, case, path, limit)}


def main() -> None:
    peers = [library for library in MODULES if library != OURS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of tables")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES), metavar="CASE")
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers)
    options = parser.parse_args()
    writer = csv.DictWriter(sys.stdout, COLUMNS, lineterminator="\n")
    writer.writeheader()
    for row in trials(options.data, options.cases, options.peers):
        writer.writerow(
            {key: f"{it:.4g}" if isinstance(it, float) else it for key, it in row.items()}
        )
        sys.stdout.flush()


if __name__ == "__main__":
    main()
