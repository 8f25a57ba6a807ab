"""What does a model predict over two columns?"""

from dataclasses import replace
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.altering import on_followers, with_values
from glasswood.analysis.axes import make_axis
from glasswood.analysis.case import Case
from glasswood.analysis.phrases import score_in_words, series
from glasswood.data.target import Target
from glasswood.errors import InputError, check_count, listing
from glasswood.estimators.parameters import check_choice
from glasswood.models.model import Predictor
from glasswood.models.rivals import fit_rival, name_models
from glasswood.results.outcomes import MOST_POINTS, Outcomes
from glasswood.results.regions import Regions
from glasswood.wording import as_typed, counted, percent, rounded

Others: TypeAlias = Literal["drop", "average"]

COARSE, FINE, FINEST = 60, 120, 1_000
"""Cells along an axis. A cell that is averaged takes many predictions, so there are fewer."""


def boundary(
    case: Case, x: str, y: str, models: Any, others: Others, rows: int, points: int | None
) -> Regions:
    check_pair(case, x, y)
    named = {} if models is None else name_models(models)
    notes, n_others = [], len(case.schema.names) - 2
    chosen = case.sample(len(case.training.targets), check_count("rows", rows))
    if check_choice("others", others, get_args(Others)) == "drop" and n_others:
        case, notes = on_two_columns(case, x, y), dropping_notes(case, x, y)
    elif n_others:
        notes = averaging_notes(case, x, y, len(chosen))
    is_averaged = len(case.schema.names) > 2
    chosen = chosen if is_averaged else chosen[:1]
    points = check_points(points, COARSE if is_averaged else FINE)
    (across, x_notes), (up, y_notes) = (
        make_axis(case.schema, case.training.frame[name], points) for name in (x, y)
    )
    rivals = {name: fit_rival(model, case.fitted) for name, model in named.items()}
    predictors = rivals or {"forest": case.fitted.forest}
    means = predict_cells(case, list(predictors.values()), across.grid, up.grid, chosen)
    table = tabulate(case.target, across.grid, up.grid, dict(zip(predictors, means, strict=True)))
    return Regions(
        table=table,
        headline=headline(table, case.target, x, y),
        notes=(*notes, *x_notes, *y_notes, on_dots(across.places + up.places)),
        is_averaged=is_averaged,
        across=across,
        up=up,
        scores={name: score_in_words(it, case.validation) for name, it in predictors.items()},
        outcomes=Outcomes.of(case.target, case.training.targets),
    )


def check_pair(case: Case, x: str, y: str) -> None:
    for name in x, y:
        if name == case.target.name:
            raise InputError(f"{name!r} is the target. Give two of the columns that predict it.")
        case.schema.column(name)
    if x == y:
        raise InputError(f"x and y are both {x!r}. Give two different columns.")


def check_points(points: int | None, default: int) -> int:
    if points is not None and check_count("points", points, least=2) > FINEST:
        raise InputError(f"points can be at most {FINEST:,}, not {points:,}.")
    return points or default


def on_two_columns(case: Case, x: str, y: str) -> Case:
    """The same rows, with these two columns alone."""
    data = case.learner.data
    known = [*case.training.rows.frame.columns, *data.encoding.derive]
    if past := [name for name in (x, y) if name not in known]:
        raise InputError(f"{listing(past)} needs the other columns. Pass others='average'.")
    encoding = replace(data.encoding, drop=[name for name in known if name not in (x, y)])
    forest = case.learner.forest | {"monotonic_cst": None}
    data = replace(data, encoding=encoding)
    learner = replace(case.learner, data=data, forest=forest, history=None, streams=False)
    fitted = learner.fit(case.training.rows)
    return replace(case, fitted=fitted, validation=fitted.encode(case.validation.rows))


def predict_cells(
    case: Case, predictors: list[Predictor], xs: pl.Series, ys: pl.Series, chosen: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Give the chosen rows each pair of values. Their means, as (models, cells, outputs)."""
    rows, across = np.tile(chosen, len(xs)), xs.gather(np.arange(len(xs)).repeat(len(chosen)))
    means = np.empty((len(predictors), len(ys), len(xs), case.target.n_outputs))
    for line in range(len(ys)):
        values = {xs.name: across, ys.name: ys.new_from_index(line, len(rows))}
        features = with_values(case, rows, values)
        for mean, predictor in zip(means, predictors, strict=True):
            predicted = case.target.in_own_units(predictor.predict(features))
            mean[line] = predicted.reshape(len(xs), len(chosen), -1).mean(axis=1)
    return means.reshape(len(predictors), len(ys) * len(xs), -1)


def tabulate(
    target: Target, xs: pl.Series, ys: pl.Series, means: dict[str, NDArray[np.float64]]
) -> pl.DataFrame:
    cells = ys.to_frame("y").join(xs.to_frame("x"), how="cross", maintain_order="left_right")
    return pl.concat(
        cells.select(pl.lit(name).alias("model"), "x", "y", **verdicts(target, mean))
        for name, mean in means.items()
    )


def verdicts(target: Target, means: NDArray[np.float64]) -> dict[str, pl.Series]:
    if target.classes is None:
        return {"prediction": pl.Series(means[:, 0])}
    likeliest = target.classes.gather(means.argmax(axis=1))
    return {"prediction": likeliest, "chance": pl.Series(means.max(axis=1))}


def headline(table: pl.DataFrame, target: Target, x: str, y: str) -> str:
    opening, n_models = f"Over {x} and {y}", table["model"].n_unique()
    predictions = table["prediction"]
    if target.classes is None:
        low, high = map(rounded, predictions.sort().gather([0, -1]))
        return f"{opening}, the predicted {target.name} runs from {low} to {high}."
    if n_models > 1:
        classes = predictions.rank("dense").to_numpy().reshape(n_models, -1)
        agreed = percent(float((classes == classes[0]).all(axis=0).mean()))
        return f"{opening}, the models agree on {target.name} in {agreed} of the map."
    shares = predictions.value_counts(normalize=True).sort(
        "proportion", "prediction", descending=True
    )
    parts = [f"{as_typed(name)} on {percent(share)}" for name, share in shares.head(3).rows()]
    return f"{opening}, the likeliest {target.name} is {series(parts)} of the map."


def dropping_notes(case: Case, x: str, y: str) -> list[str]:
    others = counted(len(case.schema.names) - 2, "other column")
    notes = [
        f"Fitted afresh on {x} and {y} alone, without the {others}. To keep those, and average "
        "over them, pass others='average'."
    ]
    if case.learner.forest.get("monotonic_cst") is not None:
        notes.append("A forest on these two columns is fitted without monotonic_cst.")
    return notes


def averaging_notes(case: Case, x: str, y: str, n_rows: int) -> list[str]:
    notes = [
        f"Each cell is a mean over {counted(n_rows, 'training row')}, which take its {x} and {y} "
        "and keep their other values. So a dot may differ from its cell and yet be predicted well."
    ]
    return notes + on_followers(case, [x, y])


def on_dots(places: NDArray[np.float64]) -> str:
    n_off = int(np.isnan(places).sum())
    sampled = f"a sample of {MOST_POINTS:,} " * (len(places) - n_off > MOST_POINTS)
    off = f" Missing or off the axes: {n_off:,} of {len(places):,}." * (n_off > 0)
    return f"The dots are {sampled}training rows. Where there are none, a model guesses.{off}"
