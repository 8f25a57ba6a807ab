"""Would other settings do better?"""

import math
from statistics import NormalDist

import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.metrics import loss_label, loss_name
from glasswood.analysis.tuning import methods
from glasswood.analysis.tuning.methods import BACK_TEST, FOLDS, OUT_OF_BAG, Method
from glasswood.analysis.tuning.race import Budget, Candidate, Race
from glasswood.analysis.tuning.space import Space
from glasswood.data.splitting.design import Design
from glasswood.results.tuning import TreeCurve, Tuning
from glasswood.wording import counted, percent, rounded

FALSE_ALARMS = 0.025
TREE_COUNTS = 1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000
NEAR = 0.01


def tune(
    case: Case, design: Design, budget: Budget, by: Method | None, windows: int | None
) -> Tuning:
    method, n_splits = methods.check_method(case, by, windows)
    rows = methods.affordable_rows(case, budget, n_splits)
    benches = methods.benches_for(case, design, rows, method, n_splits)
    n_rows = min(bench.fitted.training.rows.size for bench in benches)
    space = Space.around(case.fitted, n_rows, needs_unseen_rows=method == OUT_OF_BAG)
    race = Race(benches, space, budget, case.learner.forest["n_estimators"], method == BACK_TEST)
    best = race.run()

    # The best of many looks good by luck alone, so each must clear a higher bar.
    margin = NormalDist().inv_cdf(1 - FALSE_ALARMS / max(1, len(race.tried) - 1))
    is_real = not race.gap(best).could_be_chance(margin)
    # Fewer rows favour other settings, so only a clear gain on them is worth acting on.
    is_thinned = rows.size < case.training.rows.total
    advised = race.tried[0] if is_thinned and not is_real else best
    metric, label = loss_name(case.target), loss_label(case.target)
    table = listed(race, best, metric)
    how = {
        OUT_OF_BAG: "By out-of-bag error",
        FOLDS: f"In {len(benches)}-fold cross-validation",
        BACK_TEST: f"Back-tested on {counted(len(benches), 'window')}",
    }[method]
    return Tuning(
        table=table,
        headline=f"{how}, {verdict(race, best, table[metric][0], label, is_real=is_real)}.",
        notes=tuple(notes(case, race, method, rows.size, margin)),
        best=advised.settings._asdict(),
        is_gain_real=is_real,
        method=method,
        trees=curve(race, best, metric, label),
        axis_label=f"Change in {label} from the present settings; lower is better",
    )


def listed(race: Race, best: Candidate, metric: str) -> pl.DataFrame:
    """The best first; then those that lasted longest."""
    present = race.tried[0]
    error = present.misses.loss(race.n_trees, present.misses.is_known).value
    ranked = sorted(race.tried, key=lambda it: (it is not best, -it.n_trees, it.lag))
    settings = pl.DataFrame(
        [{name: str(value) for name, value in it.settings._asdict().items()} for it in ranked]
    )
    gaps = [race.gap(it) for it in ranked]
    figures = {
        "trees": [it.n_trees for it in ranked],
        metric: [max(0.0, error + gap.value) for gap in gaps],
        "change": [gap.value for gap in gaps],
        "change_se": pl.Series([gap.error for gap in gaps], dtype=pl.Float64),
        "is_present": [it is present for it in ranked],
    }
    return settings.hstack(pl.DataFrame(figures))


def verdict(race: Race, best: Candidate, error: float, label: str, *, is_real: bool) -> str:
    present = race.tried[0]
    if len(race.tried) == 1:
        return "there was time to try only the present settings. Allow more seconds"
    if best is present:
        return f"the present settings are the best of {len(race.tried)} tried"
    pairs = zip(best.settings._asdict().items(), present.settings, strict=True)
    changes = ", ".join(f"{name}={value!r}" for (name, value), old in pairs if value != old)
    return (
        f"{changes} lowers the {label} by {percent(-best.lag / (error - best.lag))}, to "
        f"{rounded(error)}, which {'is more than' if is_real else 'could be'} chance"
    )


def notes(case: Case, race: Race, method: str, n_rows: int, margin: float) -> list[str]:
    said, rows = [], case.training.rows
    shared = case.time if method != BACK_TEST else None
    if method == OUT_OF_BAG and case.fitted.bags.groups is None:
        shared = shared or case.learner.data.group
    if shared:
        said.append(
            f"Rows were checked by trees that had seen the same values of {shared}, which flatters "
            f"small leaves. by={methods.honest_method(case)!r} is safer."
        )
    if method == BACK_TEST and len(race.benches) == 1:
        said.append(
            "One window cannot show whether a gain lasts from period to period. A shorter horizon "
            "leaves room for more."
        )
    if n_rows < rows.total:
        said.append(
            f"To keep to the time, only {n_rows:,} of the {rows.total:,} training rows were used. "
            "The best settings for all of them may differ, so .best changes only for a gain that "
            f"is more than chance.{' Allow more seconds.' * (n_rows < rows.size)}"
        )
    return [
        *said,
        f"Only training rows were used. Each error is what {counted(race.n_trees, 'tree')} can "
        "expect, worked out from the trees that were grown. With "
        f"{counted(len(race.tried), 'setting')} tried, a gain must pass {margin:.1f} standard "
        "errors to be more than chance.",
        "To use the best, make the Study again with **result.best.",
    ]


def curve(race: Race, best: Candidate, metric: str, label: str) -> TreeCurve:
    n_trees, misses = race.n_trees, best.misses
    counts = sorted({*TREE_COUNTS, n_trees})
    *errors, limit = (misses.loss(count, misses.is_known).value for count in [*counts, math.inf])
    now = errors[counts.index(n_trees)]
    enough = [count for count, it in zip(counts, errors, strict=True) if it <= (1 + NEAR) * limit]
    needed = f"{enough[0]:,}" if enough else f"over {counts[-1]:,}"
    return TreeCurve(
        table=pl.DataFrame({"trees": counts, metric: errors}),
        headline=(
            f"With the best settings, going beyond {counted(n_trees, 'tree')} can lower the "
            f"{label} by at most {percent(1 - limit / now if now else 0)}; to come within "
            f"{NEAR:.0%} of that limit takes {needed}."
        ),
        notes=(f"These are expected errors, worked out from how {best.n_trees} trees disagree.",),
        present=n_trees,
        limit=limit,
        axis_label=f"Error ({label}); lower is better",
    )
