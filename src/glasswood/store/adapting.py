"""An estimator seen as a Model, so that the command line and the export know only one kind."""

from typing import Any

import polars as pl

from glasswood.data.encoding.columns import NumberColumn
from glasswood.data.encoding.kinds import Kind
from glasswood.data.encoding.recipe import Recipe
from glasswood.data.encoding.schema import Schema
from glasswood.data.intake import Intake
from glasswood.data.joining.joins import Joins
from glasswood.data.reading.formats import Format
from glasswood.data.reading.options import ReadOptions
from glasswood.data.target import Target
from glasswood.errors import InputError
from glasswood.models.model import Featuriser, Model, ThreadedForest
from glasswood.threads import available_cores


def as_model(fitted: Any) -> Model:
    """Without an estimator's calibration, which may yet have to be worked out."""
    if isinstance(fitted, Model):
        return fitted
    name, classes = type(fitted).__name__, getattr(fitted, "classes_", None)
    if not hasattr(fitted, "forest_"):
        raise InputError(f"This {name} is no fitted tree, forest or Model of Glasswood's.")
    if isinstance(classes, list):
        raise InputError(f"This {name} has the classes of several targets. Fit one for each.")
    schema = fitted.schema_ or schema_of_numbers(fitted.n_features_in_)
    labels = None if classes is None else pl.Series(classes.tolist())
    return Model(
        Intake(schema.formats, Joins(), ReadOptions()),
        Featuriser(schema, None),
        ThreadedForest(fitted.forest_, available_cores()),
        Target("y", labels, is_log=False),
    )


def goes_by_position(fitted: Any) -> bool:
    """Whether it was fitted on an array, whose columns have no names."""
    return not (isinstance(fitted, Model) or hasattr(fitted, "feature_names_in_"))


def schema_of_numbers(n_columns: int) -> Schema:
    names = [f"x{position}" for position in range(n_columns)]
    columns = tuple(NumberColumn(name, Kind("numbers")) for name in names)
    return Schema(Recipe(dict.fromkeys(names, Format("numbers"))), columns, {})
