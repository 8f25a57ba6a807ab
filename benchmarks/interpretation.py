"""Time explanations through Study, beside each peer that has the job, on forests of like settings.

scikit-learn and shap get the table already encoded, and fastforest and YDF get it raw. Glasswood
explains rows in both forms, since for a few rows the encoding is most of the work.
"""

import argparse
import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs
import shap
import ydf
from fastforest import analysis as fastforest
from sklearn.inspection import partial_dependence, permutation_importance
from trial import MIN_LEAF, THREADS, TREES, Settings, best_time, make_model, seconds, timed

import glasswood as gw

TARGET = "target"
SHUFFLED, REPEATS, SWEPT, POINTS, PATHS, EXPLAINED = 5000, 5, 500, 20, 1000, 256
SLOW = 4
"""Seconds. SHAP is timed on fewer rows, and scaled up, once those take this long."""


def bulldozers(data):
    frame = gw.read(data / "bulldozers/bulldozers_valid_priced.csv.gz")
    frame = frame.with_columns(pl.col("SalePrice").log1p()).rename({"SalePrice": TARGET})
    return frame, ("YearMade", "MachineHoursCurrentMeter")


def flights(data):
    folder = data / "nycflights13"
    weather = gw.read(folder / "weather.csv.gz").drop("year", "month", "day", "hour")
    frame = (
        gw.read(folder / "flights.csv.gz")
        .drop("year")
        .drop_nulls("arr_delay")
        .join(gw.read(folder / "planes.csv"), on="tailnum", how="left")
        .join(weather, on=["origin", "time_hour"], how="left")
        .with_columns(pl.col("time_hour").dt.replace_time_zone(None))  # fastforest takes no zone
    )
    return frame.rename({"arr_delay": TARGET}), ("dep_delay", "distance")


TABLES = {"bulldozers": bulldozers, "flights": flights}


def glasswood_jobs(train, new, pair):
    settings = {"min_samples_leaf": MIN_LEAF, "max_features": 0.5, "n_jobs": THREADS}
    study = gw.Study(train, TARGET, validation=new, n_estimators=TREES, **settings)
    rows, (X, y), n = new.drop(TARGET)[:PATHS].to_pandas(), encoded(train, new), len(train)
    model = make_model("glasswood", False, Settings()).fit(X[:n], y[:n])
    of_arrays = gw.Study.from_model(model, X[n:], y[n:])
    return {
        "importance": lambda: study.importance(rows=SHUFFLED, repeats=REPEATS).table,
        "dependence": lambda: study.dependence(pair[0], rows=SWEPT, points=POINTS).table,
        "two-way": lambda: study.dependence(*pair, rows=SWEPT, points=POINTS).table,
        "path, raw": lambda: study.explain(rows, method="path").values,
        "path, array": lambda: of_arrays.explain(X[n : n + PATHS], method="path").values,
        "SHAP, raw": lambda count: study.explain(rows[:count], method="shap").values,
        "SHAP, array": lambda count: of_arrays.explain(X[n : n + count], method="shap").values,
    }


def encoded(train, new):
    codes = pl.concat([train, new]).with_columns(cs.string().rank("dense"))
    codes = codes.select(pl.all().to_physical().cast(pl.Float64))
    return codes.drop(TARGET).to_numpy(order="c"), codes[TARGET].to_numpy()


def scikit_learn_jobs(train, new, pair):
    (X, y), n = encoded(train, new), len(train)
    model = make_model("scikit-learn", False, Settings()).fit(X[:n], y[:n])
    explainer, places = shap.TreeExplainer(model), [*map(train.drop(TARGET).columns.index, pair)]
    grids = {at: grid(train[name]) for at, name in zip(places, pair, strict=True)}

    def dependence(places, kind):
        own = {at: grids[at] for at in places}
        rows = X[:SWEPT]
        return partial_dependence(model, rows, places, custom_values=own, method="brute", kind=kind)

    return {
        "importance": lambda: permutation_importance(model, X[n:], y[n:], n_repeats=REPEATS),
        "dependence": lambda: dependence(places[:1], "both"),
        "two-way": lambda: dependence(places, "average"),
        "path, array": lambda: explainer.shap_values(
            X[n : n + PATHS], approximate=True, check_additivity=False
        ),
        "SHAP, array": lambda count: explainer.shap_values(
            X[n : n + count], check_additivity=False
        ),
    }


def fastforest_jobs(train, new, pair):
    filled = cs.numeric().fill_null(-1)  # its dependence refuses gaps in numbers
    X, rows = (frame.drop(TARGET).with_columns(filled).to_pandas() for frame in (train, new))
    model = make_model("fastforest", False, Settings()).fit(X, train[TARGET].to_numpy())
    y, explained = new[TARGET].to_numpy(), rows[:PATHS]
    return {
        "importance": lambda: fastforest.permutation_importance(model, rows, y, n_repeats=REPEATS),
        "dependence": lambda: model.partial_dependence(rows, pair[0], grid_points=POINTS),
        "two-way": lambda: model.partial_dependence(rows, pair, grid_points=POINTS),
        "path, raw": lambda: model.explain(explained),
    }


def ydf_jobs(train, new, pair):
    def plain(frame):
        numbers = (cs.all() - cs.string()).to_physical().cast(pl.Float32)
        frame = frame.with_columns(numbers, cs.string().fill_null(""))
        return {
            it.name: it.to_numpy().astype("S" if it.dtype == pl.String else "f") for it in frame
        }

    model = ydf.RandomForestLearner(
        TARGET,
        task=ydf.Task.REGRESSION,
        num_trees=TREES,
        min_examples=MIN_LEAF,
        max_depth=-1,
        num_candidate_attributes_ratio=0.5,
        compute_oob_performances=False,
        num_threads=THREADS,
    ).train(plain(train))
    rows, grids = plain(new), {name: grid(train[name]) for name in pair}

    model.predict(rows)  # the first call builds its engine

    def first(count):
        return {name: values[:count] for name, values in rows.items()}

    def dependence(names):
        """It has no curve for each row, so all the altered rows are predicted in one call."""
        points = [it.ravel() for it in np.meshgrid(*map(grids.get, names))]
        stacked = {name: np.tile(values, len(points[0])) for name, values in first(SWEPT).items()}
        stacked |= {name: it.repeat(SWEPT) for name, it in zip(names, points, strict=True)}
        return model.predict(stacked, num_threads=THREADS)

    return {
        "importance": lambda: model.analyze(
            rows,
            partial_dependence_plot=False,
            conditional_expectation_plot=False,
            shap_values=False,
            permutation_variable_importance_rounds=REPEATS,
            num_threads=THREADS,
            maximum_duration=None,
        ),
        "dependence": lambda: dependence(pair[:1]),
        "two-way": lambda: dependence(pair),
        "SHAP, raw": lambda count: model.predict_shap(first(count), num_threads=THREADS),
    }


def grid(values):
    """As many different values as the others are asked for."""
    distinct = values.drop_nulls().unique().sort().to_numpy()
    return distinct[np.linspace(0, len(distinct) - 1, POINTS).astype(int)].astype(np.float64)


def times(jobs):
    found = {}
    for name, job in jobs.items():
        if not name.startswith("SHAP"):
            found[name] = timed(job)
            continue
        found[f"{name}, 1 row"], count = timed(partial(job, 1)), THREADS
        while (spent := seconds(partial(job, count))) < SLOW and count < EXPLAINED:
            count *= 2
        found[f"{name}, {EXPLAINED} rows"] = (
            best_time(partial(job, count), spent) * EXPLAINED / count
        )
    print(found, file=sys.stderr)  # the peers take minutes each
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of tables")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    given = parser.parse_args()
    warnings.simplefilter("ignore")  # of new levels
    ydf.verbose(0)
    libraries = glasswood_jobs, scikit_learn_jobs, fastforest_jobs, ydf_jobs
    print("| Table | Job | glasswood | scikit-learn, shap | fastforest | YDF | Over scikit-learn "
          "or shap | Over the fastest peer |\n|---|---|" + "---:|" * 6)  # fmt: skip
    for table in given.tables:
        frame, pair = TABLES[table](given.data)
        frame = frame.sample(fraction=1, shuffle=True, seed=0)
        ours, *peers = (times(it(frame[SHUFFLED:], frame[:SHUFFLED], pair)) for it in libraries)
        for job, own in ours.items():
            cells = [f"{1e3 * it[job]:,.1f}" if job in it else "" for it in (ours, *peers)]
            rivals = peers[0].get(job), min(it[job] for it in peers if job in it)
            cells += [f"{rival / own:,.1f}x" if rival else "" for rival in rivals]
            print(f"| {table} | {job} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
