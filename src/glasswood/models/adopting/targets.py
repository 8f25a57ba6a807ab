"""What really happened, in the terms of the model that predicts it."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.columns import CategoryColumn
from glasswood.data.encoding.kinds import is_empty
from glasswood.data.reading.formats import is_text
from glasswood.data.reading.frames import CONVERSION_ERRORS, from_objects, from_values, is_frame
from glasswood.data.reading.loading import load_like
from glasswood.data.target import MOST_CLASSES_TO_REPORT, Target, refuse_rows
from glasswood.errors import InputError, listing
from glasswood.models.adopting.containers import columns_of
from glasswood.models.model import Model

SEVERAL_TARGETS = (
    "A Study explains one target, but {}. Fit a model for each target, and study them one by one."
)


def as_column(y: Any) -> pl.Series:
    """With null for a gap, and with its name if it has one."""
    name = getattr(y, "name", None)
    if len(shape := getattr(y, "shape", ())) > 1:
        if shape[1:] != (1,):
            raise InputError(SEVERAL_TARGETS.format(f"y has the shape {shape}"))
        ((first, column),) = columns_of(y).items()
        name, y = first if is_frame(y) else None, column
    if getattr(getattr(y, "dtype", None), "name", None) == "category":
        y = np.asarray(y)  # whose levels may be numbers
    try:
        values = from_values(y)
    except CONVERSION_ERRORS:
        raise InputError(
            f"y must be a value for each row, or the name of a column, not {type(y).__name__}."
        ) from None
    if values.dtype.is_nested():
        return as_column(np.array(y, object).reshape(len(values), -1))
    values = values.cast(pl.String) if is_text(values) else values
    values = values.fill_nan(None) if values.dtype.is_float() else values
    return values.alias("" if name is None else str(name))


def read_like(model: Model, values: pl.Series) -> pl.Series:
    """As the model's own Study read its target."""
    (name, classes), intake = (model.target.name, model.target.classes), model.intake
    values = values.alias(name)
    if name in intake.formats:
        values = load_like(values.to_frame(), {name: intake.formats[name]}, intake.options).frame[
            name
        ]
    if classes is not None and is_text(classes):
        return CategoryColumn(name, tuple(classes)).respell(values).alias(name)
    return values


def target_of(model: Any, name: str, *, is_log: bool) -> Target:
    """With only the classes that the model knows."""
    if isinstance(model, Model):
        target = replace(model.target, is_log=is_log or model.target.is_log)
    elif (classes := getattr(model, "classes_", None)) is None:
        target = Target(name, None, is_log)
    elif np.ndim(classes[0]):
        raise InputError(SEVERAL_TARGETS.format(f"the model predicts {len(classes)}"))
    else:
        target = Target(name, from_objects(classes), is_log)
    if is_log and target.classes is not None:
        raise InputError("The model predicts classes, which have no logarithm. Drop log_target.")
    return target


def with_strangers(target: Target, columns: list[pl.Series]) -> Target:
    """Classes that the model never met follow its own, so that they can count as missed."""
    if target.classes is None:
        return target
    known, strangers = target.classes.to_list(), dict[Any, None]()
    for values in columns:
        found = values.drop_nulls().unique().sort().head(2 * MOST_CLASSES_TO_REPORT).to_list()
        strangers |= dict.fromkeys(new := [it for it in found if it not in set(known)])
        if found and (len(new) == len(found) or len(new) > MOST_CLASSES_TO_REPORT):
            raise InputError(
                f"y holds {listing(new, most=4)}, but the model's classes are "
                f"{listing(known, most=4)}. Give y as the model was given it."
            )
    if len(known) + len(strangers) < 2:
        raise InputError(f"The model knows only the class {known[0]!r}, so it tells none apart.")
    return replace(target, classes=from_objects([*known, *strangers])) if strangers else target


def check_targets(target: Target, values: pl.Series) -> None:
    if is_empty(values):
        raise InputError(f"No row has a value of {target.name}. Give rows whose target is known.")
    if target.classes is not None:
        return
    if not (values.dtype.is_numeric() or values.dtype == pl.Boolean):
        raise InputError(
            "The model has no classes_, so it predicts a quantity, but y holds "
            f"{values.drop_nulls()[0]!r}. Give y as numbers."
        )
    values = values.cast(pl.Float64).alias(target.name)
    refuse_rows(values, values.is_infinite(), "Correct it, or leave it empty.")
    if target.is_log and not target.clips_negatives:
        refuse_rows(values, values <= -1, "It has no log1p. With log_target, give y itself.")


def encode_targets(target: Target, values: pl.Series) -> NDArray[Any]:
    """Of the rows that have one: class numbers, or numbers on the model's scale."""
    known = values.drop_nulls()
    if target.classes is None:
        return target.encode(known)
    numbers = {label: number for number, label in enumerate(target.classes)}
    distinct = known.unique()
    codes = [numbers[label] for label in distinct]
    return known.replace_strict(distinct, codes, return_dtype=pl.Int64).to_numpy()


def is_nearer(predicted: NDArray[np.float64], one: NDArray[Any], other: NDArray[Any]) -> bool:
    """Whether predictions are plainly on the scale of the one, and not on that of the other."""
    near, far = predicted - one, predicted - other
    by_chance = 3 * far.std() / np.sqrt(len(far))
    is_off_level = abs(far.mean()) > max(4 * abs(near.mean()), by_chance)
    return bool(is_off_level and np.square(near).mean() < 0.75 * np.square(far).mean())
