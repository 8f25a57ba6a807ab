"""Run benchmarks, and put the tables that they print in place of those in the docs."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).absolute().parent
DOCS, RESULTS = HERE.parent / "docs", HERE / "results.csv"
TABLE = re.compile(r"^(?:\|.*\n)+", re.MULTILINE)

PLACES = {
    "summary": ("benchmarks.md", "## Fitting and predicting"),
    "defaults": ("benchmarks.md", "## Accuracy at the defaults"),
    "cycles": ("benchmarks.md", "## How far the limit is"),
    "starting": ("benchmarks.md", "## Whole processes"),
    "single_tree": ("benchmarks.md", "## A single tree"),
    "one_row": ("benchmarks.md", "## One row"),
    "interpretation": ("benchmarks.md", "## Explanations"),
    "questions": ("benchmarks.md", "## Findings"),
    "accuracy": ("benchmarks.md", "## Time splits"),
    "categories": ("benchmarks.md", "## Categories"),
    "intervals random": ("uncertainty.md", "intervals.py DATA random"),
    "intervals time": ("uncertainty.md", "intervals.py DATA time"),
    "saving": ("shipping.md", "## Size and speed"),
    "scale": ("scale.md", "## Speed"),
}
"""Each script, with the page and the words that its tables follow."""


def printed_by(name: str, data: Path) -> str:
    script, *more = name.split()
    given = {"summary": [RESULTS, DOCS / "speed.png"], "saving": []}.get(script, [data, *more])
    return subprocess.check_output([sys.executable, HERE / f"{script}.py", *given], text=True)


def put(tables: list[str], page: Path, after: str) -> None:
    above, mark, below = page.read_text("utf-8").partition(after)
    fresh = iter(tables)
    below, n_replaced = TABLE.subn(lambda _: next(fresh), below, count=len(tables))
    if not tables or n_replaced < len(tables):
        sys.exit(f"{page} has no place for {len(tables)} tables after {after!r}.")
    page.write_text(above + mark + below, "utf-8")


def main() -> None:
    names = ["run", *PLACES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of tables")
    parser.add_argument("--only", nargs="+", choices=names, default=names[:-1], metavar="SCRIPT")
    options = parser.parse_args()
    for name in options.only:
        printed = printed_by(name, options.data)
        print(printed, flush=True)
        if name == "run":
            RESULTS.write_text(printed, "utf-8")
        else:
            page, after = PLACES[name]
            put(TABLE.findall(printed), DOCS / page, after)


if __name__ == "__main__":
    main()
