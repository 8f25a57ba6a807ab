"""Which few directions hold most of what the columns say?"""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.basis import Basis, notes_on
from glasswood.analysis.case import Case
from glasswood.analysis.component_views import Components
from glasswood.analysis.images import Shape, check_shape, guess_shape
from glasswood.data.encoding.columns import Column
from glasswood.data.encoding.measures import MOST_LEVELS, Measures, first_features, number_columns
from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.encoding.schema import Schema
from glasswood.data.reading.loading import load
from glasswood.data.reading.options import ReadOptions
from glasswood.data.target import FEW_WHOLE_NUMBERS
from glasswood.errors import InputError, check_keywords, unknown_column
from glasswood.estimators.inputs import as_frame, positional
from glasswood.results.outcomes import Outcomes
from glasswood.spelling import Speller
from glasswood.wording import counted, percent

MOST_WORDED = 100
OPTIONS = ["drop", "categories", "order", "fill", "placeholders", "derive"]


def components(
    data: Any,
    n_components: float | None = None,
    *,
    target: Any = None,
    standardise: bool | str = "auto",
    one_hot: int = MOST_LEVELS,
    image: Shape | None = None,
    **options: Any,
) -> Components:
    """The principal components of a file, a frame, or an array of rows or of pictures.

    Args:
        n_components: A count, or a share of the variance to reach. By default, up to the elbow.
        target: A column's name, or a value for each row. It only colours the projection.
        standardise: Whether to scale each column to unit variance. "auto" does so unless the
            columns seem to share a unit, as pixels do.
        one_hot: Text of at most this many levels gets a flag for each. Other text is left out.
        image: (height, width), if the rows are pictures. Square ones are recognised.
        **options: Those of `gw.read`; and drop, categories, order, fill, placeholders and derive.
    """
    check_keywords("components", options, [*OPTIONS, *(it.name for it in fields(ReadOptions))])
    if isinstance(data, np.ndarray) and data.ndim > 2 and data.size:
        image, data = image or data.shape[1:], data.reshape(len(data), -1)
    is_plain = isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "iuf"
    if is_plain and data.size and not options and not isinstance(target, str):
        columns, values, notes = number_columns(positional(data.shape[1])), data, list[str]()
    else:
        columns, values, target, notes = read_columns(data, target, options)
    outcomes = None if target is None else outcomes_from(target, len(values))
    return analyse(columns, values, outcomes, notes, n_components, standardise, one_hot, image)


def components_of(
    case: Case,
    n_components: float | None,
    standardise: bool | str,
    one_hot: int,
    image: Shape | None,
) -> Components:
    schema, features = case.schema, case.usual.features
    if schema.expansions:
        schema = replace(schema, expansions={})
        features = schema.features(case.usual.frame)
    outcomes = Outcomes.of(case.target, case.usual.targets)
    notes = [
        f"Found from the {counted(len(features), f'{case.usual_kind} row')}, without the target."
    ]
    values = first_features(schema, features)
    return analyse(
        schema.columns, values, outcomes, notes, n_components, standardise, one_hot, image
    )


def analyse(
    columns: Sequence[Column],
    values: NDArray[Any],
    outcomes: Outcomes | None,
    notes: list[str],
    amount: float | None,
    standardise: bool | str,
    one_hot: int,
    image: Shape | None,
) -> Components:
    if image is not None and standardise == "auto":
        standardise = False
    measures = Measures.fit(columns, values, standardise, one_hot)
    basis = Basis.fit(measures, values)
    if image is not None:
        image = check_shape(image, len(measures.sources))
    elif not measures.is_standardised:
        image = guess_shape(basis.matrix)
    count = basis.elbow if amount is None else basis.count(amount)
    numbers, worded = range(len(basis.shares)), max(count, MOST_WORDED)
    table = {
        "component": [at + 1 for at in numbers],
        "share": basis.shares,
        "cumulative": basis.shares.cumsum().clip(max=1),
        "meaning": [basis.contrast(at, image) if at < worded else None for at in numbers],
    }
    return Components(
        table=pl.DataFrame(table),
        headline=headline(basis, count),
        notes=(*notes, *notes_on(measures, values, is_guessed=standardise == "auto")),
        n_components=count,
        elbow=basis.elbow,
        basis=basis,
        outcomes=outcomes,
        image=image,
    )


def headline(basis: Basis, count: int) -> str:
    held = (
        f"{counted(count, 'component')} {'holds' if count == 1 else 'hold'} "
        f"{percent(min(1, basis.shares[:count].sum()))} of the variance of "
        f"{counted(len(np.unique(basis.measures.sources)), 'column')}"
    )
    return f"{held}; the curve's elbow is at {basis.elbow:,}."


def read_columns(
    data: Any, target: Any, options: dict[str, Any]
) -> tuple[tuple[Column, ...], NDArray[np.float64], Any, list[str]]:
    """The columns, their values, the target's values if it is one of them, and notes."""
    encoding = EncodeOptions(**{name: options[name] for name in options if name in OPTIONS})
    reading = ReadOptions(**{name: options[name] for name in options if name not in OPTIONS})
    is_grid = isinstance(data, np.ndarray) and data.ndim == 2 and data.size
    frame, notes, formats = load(as_frame(data) if is_grid else data, reading)
    if isinstance(target, str):
        if (target := Speller(frame.columns)(target)) not in frame.columns:
            raise unknown_column(target, frame.columns)
        target, encoding = frame[target], replace(encoding, drop=[*encoding.drop, target])
    schema = Schema.fit(frame, formats, encoding)
    values = first_features(schema, schema.encode_with_notes(frame).features)
    return schema.columns, values, target, notes


def outcomes_from(target: Any, n_rows: int) -> Outcomes:
    """Numbers colour by a scale, unless they are a few whole ones."""
    if np.ndim(target) != 1 or len(target) != n_rows:
        raise InputError(f"target must be a column's name, or a value for each of {n_rows:,} rows.")
    name = str(getattr(target, "name", None) or "target")
    values = load({name: target}, ReadOptions()).frame.to_series()
    if values.dtype.is_temporal():
        raise InputError(f"The target {name!r} holds times. Colour by numbers or classes.")
    if not values.dtype.is_numeric():
        return Outcomes(values, are_classes=True)
    distinct = values.cast(pl.Float64).drop_nans().drop_nulls().unique()
    are_few = len(distinct) <= FEW_WHOLE_NUMBERS and (distinct == distinct.round()).all()
    return Outcomes(values.fill_nan(None) if values.dtype.is_float() else values, bool(are_few))
