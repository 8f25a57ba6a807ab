"""A model as an ONNX graph, and a table as that graph's inputs."""

import json
import os
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.schema import warn
from glasswood.data.reading.frames import as_polars, is_frame
from glasswood.data.target import Target
from glasswood.errors import InputError
from glasswood.estimators.inputs import dense
from glasswood.files import whole_file
from glasswood.models.model import ThreadedForest
from glasswood.store.adapting import as_model, goes_by_position
from glasswood.store.saving import destination_for

try:
    from onnx import ModelProto
except ImportError:
    raise ImportError("Export to ONNX needs an extra: pip install 'glasswood[onnx]'") from None

from glasswood.store.graph import Graph
from glasswood.store.graph_columns import all_input_names, features_of, input_values
from glasswood.store.graph_trees import mean_of_trees

MATRIX = "X"


def to_onnx(fitted: Any, path: str | os.PathLike[str] | None = None) -> ModelProto:
    """A fitted estimator or a Model as an ONNX graph, which is also written to `path` if given.

    Its inputs are those that `onnx_inputs` makes. Its outputs are `prediction` and, for classes,
    `probabilities`.
    """
    model = as_model(fitted)
    if not isinstance(model.predictor, ThreadedForest):
        raise InputError("A baseline cannot be exported to ONNX. Export the forest.")
    destination = None if path is None else destination_for(model, path)
    forest, schema = model.predictor.forest, model.featuriser.schema
    if takes_matrix(fitted):
        graph = Graph([MATRIX])
        features = graph.input(MATRIX, np.float64, forest.n_features)
    else:
        graph = Graph(all_input_names(schema))
        features = features_of(graph, schema)
    add_outputs(graph, mean_of_trees(graph, forest, features), model.target, forest.n_outputs)
    classes = {} if model.classes is None else {"classes": json.dumps(model.classes, default=str)}
    exported = graph.finish(classes)
    if destination:
        with whole_file(destination) as draft:
            draft.write_bytes(exported.SerializeToString())
    return exported


def onnx_inputs(fitted: Any, X: Any) -> dict[str, NDArray[Any]]:
    """What the graph of `to_onnx` takes for these rows, after the steps that stay outside it."""
    model = as_model(fitted)
    if takes_matrix(fitted):
        return {MATRIX: np.asarray(dense(X), np.float64)}
    schema = model.featuriser.schema
    if goes_by_position(fitted) and not is_frame(X):
        X = pl.DataFrame(dict(zip(schema.names, as_polars(X), strict=True)))
    frame, notes = model.intake.read(X, model.featuriser.needs)
    encoded = model.featuriser.encode(frame, model.predictor.idle)
    warn(notes + encoded.notes)
    arrays = [
        it for column in schema.columns for it in input_values(column, encoded.frame[column.name])
    ]
    return {name: it[:, None] for name, it in zip(all_input_names(schema), arrays, strict=True)}


def takes_matrix(fitted: Any) -> bool:
    return goes_by_position(fitted) and fitted.schema_ is None


def add_outputs(graph: Graph, means: str, target: Target, n_outputs: int) -> None:
    if target.classes is not None:
        labels = as_labels(target.classes)
        likeliest = graph.step("ArgMax", means, axis=1, keepdims=0)
        found = graph.step("Gather", graph.constant(labels, labels.dtype), likeliest)
        graph.output("prediction", found, labels.dtype)
        graph.output("probabilities", means, np.float64, n_outputs)
        return
    if target.is_log:
        means = graph.step("Sub", graph.step("Exp", means), graph.constant(1))
    if n_outputs == 1:
        means = graph.step("Squeeze", means, graph.constant([1], np.int64))
    graph.output("prediction", means, np.float64, *([n_outputs] if n_outputs > 1 else []))


def as_labels(classes: pl.Series) -> NDArray[Any]:
    """Numbers and truths as they are, and any other class as text."""
    is_plain = classes.dtype.is_float() or classes.dtype.is_integer() or classes.dtype == pl.Boolean
    labels = np.array(classes.to_list()) if is_plain else np.empty(0, object)
    return classes.cast(pl.String).to_numpy() if labels.dtype == object else labels
