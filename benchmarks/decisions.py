"""How good the decisions are, on simulated businesses whose truth is known."""

import sys
from pathlib import Path

import numpy as np

import glasswood as gw

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import businesses

SEEDS = range(5)


def span(figures: list[float]) -> str:
    return f"{np.mean(figures):.0%} ({min(figures):.0%} to {max(figures):.0%})"


def plans() -> None:
    for name, business in businesses.BUSINESSES.items():
        for n_rows in 5_000, 20_000:
            trials = [business(n_rows, seed) for seed in SEEDS]
            for has_budget in False, True:
                found = np.array([it.judge(has_budget=has_budget) for it in trials])
                budget = "a budget" if has_budget else "no budget"
                print(f"| {name}, {budget} | {n_rows:,} | {' | '.join(map(span, found.T))} |")


def ranges(n_tables: int = 40) -> None:
    for name, effect in businesses.EFFECTS.items():
        found = []
        for seed in range(n_tables):
            frame, options, change, truth = effect(3_000, seed)
            answer = gw.Study(frame, "y", **options).what_if(change)
            low, high = answer.interval
            found.append((low <= truth <= high, truth, answer.effect, high - low))
        covered, *figures = np.mean(found, axis=0)
        print(f"| {name} | {covered:.0%} | {' | '.join(f'{it:.3g}' for it in figures)} |")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["plans", "ranges"]:
        {"plans": plans, "ranges": ranges}[part]()
