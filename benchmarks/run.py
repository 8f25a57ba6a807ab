"""Time Glasswood against its peers, and print the tables of docs/benchmarks.md. Needs Linux."""

import argparse
import json
import math
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import polars as pl
from tables import TABLES
from trial import MODULES, THREADS

OURS, REFERENCE = "glasswood", "scikit-learn"
ERROR_ALLOWED = 1.05
"""A peer whose error is further above scikit-learn's does not count on that table."""


def run_trials(options: argparse.Namespace) -> Iterator[dict]:
    environment = os.environ | {"RAYON_NUM_THREADS": str(THREADS)}  # fastforest's threads
    with tempfile.TemporaryDirectory() as folder:
        split = Path(folder) / "split.pickle"
        for name in options.tables:
            table = TABLES[name](options.data)
            table = table._replace(features=table.features.astype(options.dtype))
            # The libraries take turns, so that a slow spell of the machine falls on all of them.
            for seed in range(options.seeds):
                split.write_bytes(pickle.dumps([tuple(part) for part in table.split(seed)], 5))
                for library in OURS, *options.peers:
                    script = Path(__file__).with_name("trial.py")
                    command = [sys.executable, script, library, split, str(seed)]
                    if library == OURS and seed == 0:
                        compile_first(command, environment)
                    figures = json.loads(subprocess.check_output(command, env=environment))
                    print(name, library, seed, figures, file=sys.stderr)
                    yield {"table": name, "library": library, "seed": seed, **figures}


def compile_first(command: list, environment: dict[str, str]) -> None:
    """A throwaway run, so that the compiler's memory is not counted as a fit's."""
    subprocess.check_output(command, env=environment)


def speed_table(summary: pl.DataFrame, job: str, unit: float) -> str:
    libraries = summary["library"].unique(maintain_order=True)
    lines, ratios = [["Table", *libraries, "Speed-up"]], []
    for (name,), rows in summary.group_by("table", maintain_order=True):
        is_fair = rows["error"] <= ERROR_ALLOWED * rows.filter(library=REFERENCE)["error"]
        fastest_peer = rows.filter(is_fair, pl.col("library") != OURS)[job].min()
        ratios.append(fastest_peer / rows.filter(library=OURS)[job].item())
        cells = (
            f"{three_digits(time / unit)}{'' if fair else ' †'}"
            for time, fair in zip(rows[job], is_fair, strict=True)
        )
        lines.append([name, *cells, f"{ratios[-1]:.1f}x"])
    mean = pl.Series(ratios).log().mean()
    lines.append(["Geometric mean", *[""] * len(libraries), f"{math.exp(mean):.1f}x"])
    return markdown(lines)


def error_table(trials: pl.DataFrame) -> str:
    """Each library's mean error against scikit-learn's, with the standard error over seeds."""
    lines = []
    for (name,), rows in trials.group_by("table", maintain_order=True):
        errors = rows.pivot("library", index="seed", values="error").drop("seed")
        reference, others = errors[REFERENCE], errors.drop(REFERENCE)
        excesses = [100 * (column - reference) / reference.mean() for column in others]
        lines.append([name, three_digits(reference.mean()), *map(with_spread, excesses)])
    return markdown([["Table", REFERENCE, *others.columns], *lines])


def with_spread(percentages: pl.Series) -> str:
    spread = f" ± {percentages.std() / len(percentages) ** 0.5:.1f}" if len(percentages) > 1 else ""
    return f"{percentages.mean():+.1f}%{spread}"


def memory_table(summary: pl.DataFrame) -> str:
    lines = [["Table", *summary["library"].unique(maintain_order=True)]]
    for (name,), rows in summary.group_by("table", maintain_order=True):
        pairs = rows.select("memory", "process").iter_rows()
        lines.append([name, *(f"{added:.0f} ({process:.0f})" for added, process in pairs)])
    return markdown(lines)


def three_digits(number: float) -> str:
    return f"{number:#.3g}".rstrip(".") if number < 1000 else f"{number:,.0f}"


def markdown(lines: list[list[str]]) -> str:
    header, *rows = lines
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))


def main() -> None:
    peers = [library for library in MODULES if library != OURS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of tables")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--peers", nargs="+", choices=peers, default=peers)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--dtype", choices=["float64", "float32"], default="float64")
    options = parser.parse_args()
    if REFERENCE not in options.peers:
        parser.error(f"--peers must include {REFERENCE}, which errors are compared with")

    trials = pl.DataFrame(list(run_trials(options)))
    summary = trials.group_by("table", "library", maintain_order=True).agg(
        pl.median("fit", "predict", "memory", "process"), pl.mean("error")
    )
    sections = {
        "Fit, in seconds": speed_table(summary, "fit", 1),
        "Predict, in milliseconds": speed_table(summary, "predict", 1e-3),
        "Held-out error": error_table(trials),
        "Peak memory added by a fit (and of the whole process), in MiB": memory_table(summary),
    }
    print(", ".join(f"{library} {version(library)}" for library in (OURS, *options.peers)))
    for title, table in sections.items():
        print(f"\n### {title}\n\n{table}")


if __name__ == "__main__":
    main()
