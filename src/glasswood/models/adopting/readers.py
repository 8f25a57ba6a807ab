"""How an adopted model's rows become features."""

from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import numpy as np

from glasswood.data.encoding.schema import Encoded, Schema
from glasswood.data.reading.frames import is_frame
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.sources import is_file
from glasswood.estimators.bagging import BaseBagging
from glasswood.estimators.base import BaseTrees
from glasswood.estimators.inputs import dense, like_first_array, names_of
from glasswood.models.adopting import containers
from glasswood.models.adopting.verbatim import Verbatim
from glasswood.models.model import Model
from glasswood.models.rivals import as_expected


class Reader(Protocol):
    @property
    def schema(self) -> Schema: ...

    def encode(self, X: Any, reading: ReadOptions) -> Encoded: ...

    def check(self, table: Any) -> None:
        """Refuse a table that lacks columns, without reading its rows."""


class AsModel(NamedTuple):
    """With its joins and history."""

    model: Model

    @property
    def schema(self) -> Schema:
        return self.model.featuriser.schema

    def encode(self, X: Any, reading: ReadOptions) -> Encoded:
        return self.model.encode(X)

    def check(self, table: Any) -> None:
        if is_frame(table):
            intake = self.model.intake
            needs = {*self.model.featuriser.needs, *intake.joins.needs} & intake.formats.keys()
            containers.check_columns(table, needs, by_name=True)


class BySchema(NamedTuple):
    """As one of our estimators that was fitted on a frame reads them."""

    schema: Schema
    idle: tuple[int, ...]
    has_names: bool

    def encode(self, X: Any, reading: ReadOptions) -> Encoded:
        if not is_file(X):  # which is read with the formats that the model keeps
            X = containers.as_table(X, reading)
            X = containers.as_row(X) if containers.is_flat(X) else X
            if not (is_frame(X) and self.has_names):
                X = like_first_array(dense(X), self.schema.names, "the model")
        return self.schema.encode_with_notes(X, reading, self.idle)

    def check(self, table: Any) -> None:
        containers.check_columns(table, self.schema.formats, by_name=self.has_names)


def reader_for(model: Any, validation: Any, training: Any) -> Reader:
    if isinstance(model, Model):
        return AsModel(model)
    if isinstance(model, BaseTrees | BaseBagging) and (schema := getattr(model, "schema_", None)):
        idle = model.forest_.idle if isinstance(model, BaseTrees) else ()
        return BySchema(schema, idle, hasattr(model, "feature_names_in_"))
    return Verbatim(as_fitted(model, validation), training)


def as_fitted(model: Any, table: Any) -> Any:
    """The columns that the model says it was fitted on, in that order."""
    names = [str(name) for name in getattr(model, "feature_names_in_", ())]
    if names and is_frame(table):
        # A model may drop the columns that are absent, or have made its names up.
        is_usable = not set(names) <= set(names_of(table)) and can_predict(model, table)
        if is_usable or names == names_of(table):
            return table
        containers.check_columns(table, names, by_name=True)
        return containers.select(table, names)
    if width := getattr(model, "n_features_in_", None):
        containers.check_width(table, width)
    if names and isinstance(table, np.ndarray):  # a pipeline may pick its columns by name
        return as_expected(like_first_array(table, names, "the model"))
    return table


def can_predict(model: Any, table: Any) -> bool:
    with suppress(Exception):  # whatever the model raises
        model.predict(containers.take(table, np.arange(1)))
        return True
    return False
