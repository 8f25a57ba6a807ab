"""A Schema's columns as the inputs of an ONNX graph, and the steps that make them features."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.categories import TEXT
from glasswood.data.encoding.columns import (
    CategoryColumn,
    Column,
    DateColumn,
    EmptyColumn,
    NumberColumn,
)
from glasswood.data.encoding.expansion import Expansion
from glasswood.data.encoding.quantities import EXACT_IN_A_FLOAT, as_floats
from glasswood.data.encoding.schema import Schema
from glasswood.data.reading.conforming import as_levels
from glasswood.data.reading.formats import Format
from glasswood.data.reading.spellings import GAPS
from glasswood.errors import InputError, listing
from glasswood.store.graph import ML, Graph


def is_text(column: Column) -> bool:
    return isinstance(column, CategoryColumn) and column.kind == TEXT


def is_number(column: Column) -> bool:
    """Whether a float64 can say all that the model needs to know of a value."""
    if isinstance(column, CategoryColumn):
        is_plain = column.kind.family == "numbers"
        return is_plain and all(abs(level) < EXACT_IN_A_FLOAT for level in column.levels)
    if isinstance(column, NumberColumn):
        return column.kind.family == "numbers" and not column.ranks
    return isinstance(column, EmptyColumn)


def input_names(column: Column) -> list[str]:
    """Only an input that takes a column's own values has that column's name."""
    if is_text(column) or is_number(column):
        return [column.name]
    if isinstance(column, DateColumn) and not column.ranks:
        return column.feature_names
    return [f"{name} (encoded)" for name in column.feature_names]


def all_input_names(schema: Schema) -> list[str]:
    names = pl.Series([name for column in schema.columns for name in input_names(column)])
    if unfit := names.filter(names.is_duplicated() | (names == "")).unique().sort().to_list():
        raise InputError(
            f"ONNX needs a name of its own for each input, and {listing(unfit)} will not do. "
            "Rename that column, and fit again."
        )
    return names.to_list()


def input_values(column: Column, cleaned: pl.Series) -> list[NDArray[Any]]:
    """In the order of `input_names`."""
    if isinstance(column, CategoryColumn) and is_text(column):
        return [column.respell(cleaned).fill_null("").to_numpy()]
    if isinstance(column, CategoryColumn) and is_number(column):
        return [as_floats(column.kind.check(cleaned)).to_numpy()]
    return [feature.to_numpy() for feature in column.encode(cleaned)]


def features_of(graph: Graph, schema: Schema) -> str:
    """Declare the inputs, and return the (rows, features) that they come to."""
    parts = []
    for column in schema.columns:
        features = list(encoded(graph, schema, column))
        expansion = schema.expansions.get(column.name)
        parts += expanded(graph, features, expansion) if expansion else features
    return graph.step("Concat", *parts, axis=1)


def encoded(graph: Graph, schema: Schema, column: Column) -> Iterator[str]:
    inputs = [
        graph.input(name, object if is_text(column) else np.float64) for name in input_names(column)
    ]
    if isinstance(column, CategoryColumn) and is_text(column):
        yield look_up(graph, inputs[0], *spellings_of(schema, column))
    elif isinstance(column, CategoryColumn) and is_number(column):
        levels, numbers = np.array(column.levels, np.float64), cleaned(graph, schema, column.name)
        yield look_up(graph, numbers, levels, np.arange(len(levels), dtype=np.float64))
    elif isinstance(column, EmptyColumn):
        yield graph.step("Mul", inputs[0], graph.constant(np.nan))
    else:
        yield from [cleaned(graph, schema, column.name)] if is_number(column) else inputs


def spellings_of(schema: Schema, column: CategoryColumn) -> tuple[NDArray[Any], NDArray[Any]]:
    """The likely ways to write a level or a gap, and the codes that the Schema itself gives."""
    written = schema.formats.get(column.name, Format("text"))
    cleaner = schema.recipe.cleaners.get(column.name)
    known = [*column.levels, *written.missing, *(cleaner.placeholders if cleaner else ())]
    cases = (str, str.strip, str.lower, str.upper, str.title, str.capitalize)
    spellings = pl.Series(column.name, sorted({*GAPS, *(it(t) for t in known for it in cases)}))
    values = as_levels(spellings, written)
    return spellings.to_numpy(), column.codes(cleaner.apply(values) if cleaner else values)


def look_up(graph: Graph, values: str, keys: NDArray[Any], codes: NDArray[np.float64]) -> str:
    """Whatever is not among the keys is missing."""
    tensors = {"keys_tensor": keys, "values_tensor": codes, "default_tensor": np.array([np.nan])}
    return graph.step("LabelEncoder", values, domain=ML, **tensors)


def cleaned(graph: Graph, schema: Schema, name: str) -> str:
    """A column of numbers, with its placeholders blanked and its gaps filled."""
    values, cleaner = name, schema.recipe.cleaners.get(name)
    spelt = pl.Series(schema.formats.get(name, Format("numbers")).missing, dtype=pl.String)
    missing = spelt.str.replace(",", ".").cast(pl.Float64, strict=False).drop_nulls()
    for placeholder in *missing, *(cleaner.placeholders if cleaner else ()):
        is_placeholder = graph.step("Equal", values, graph.constant(placeholder))
        values = graph.step("Where", is_placeholder, graph.constant(np.nan), values)
    if cleaner and cleaner.fill is not None:
        values = graph.step(
            "Where", graph.step("IsNaN", values), graph.constant(cleaner.fill), values
        )
    return values


def expanded(graph: Graph, features: list[str], expansion: Expansion) -> list[str]:
    is_missing = graph.step("IsNaN", features[0])
    if expansion.n_indicators:
        codes = graph.constant(np.arange(expansion.n_indicators))
        features = [graph.cast(graph.step("Equal", features[0], codes), np.float64)]
    else:
        pairs = zip(features, expansion.fills, strict=True)
        features = [graph.step("Where", is_missing, graph.constant(fill), it) for it, fill in pairs]
    return [*features, graph.cast(is_missing, np.float64)] if expansion.has_flag else features
