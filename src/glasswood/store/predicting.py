"""From a saved model and a file to a row of predictions for each of the file's rows."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from glasswood.data.reading.empty_rows import find_empty_rows
from glasswood.data.reading.loading import load
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.sources import fetch, name_of
from glasswood.errors import InputError
from glasswood.models.ids import beside, can_be_reopened, read_ids
from glasswood.models.model import Model, Predictions, ThreadedForest
from glasswood.spelling import Speller
from glasswood.store.adapting import as_model, goes_by_position
from glasswood.wording import counted

ROWS_LOST = "among the others."
"""How reading ends its note on empty rows, which is untrue once they are back."""


def predict_file(
    saved: Any, file: Path, ids: Sequence[str], reading: dict[str, Any], **wanted: Any
) -> Predictions:
    """`wanted` are keywords of `Model.predict_table`."""
    model, content, options = with_calibration(saved), fetch(file), ReadOptions(**reading)
    source = file if can_be_reopened(file) else io.BytesIO(content)
    if goes_by_position(saved):
        frame, notes = predict_by_position(model, source, ids, options, wanted)
    else:
        frame, notes = model.predict_table(source, ids=ids, **wanted, **reading)

    is_empty = find_empty_rows(content, name_of(file), options)
    if not is_empty.any():
        return Predictions(frame, notes)
    # Empty rows keep their places, or every later prediction would stand beside the wrong row.
    end = np.flatnonzero(~is_empty)[: len(frame)][-1] + 1
    if n_within := int(is_empty[:end].sum()):
        ids = Speller(frame.columns)(ids)
        gaps = pl.DataFrame({name: [None] for name in [*model.intake.formats, *ids]})
        for_gaps = model.predict_table(gaps, ids=ids, **wanted).frame
        places = np.where(is_empty[:end], len(frame), np.cumsum(~is_empty[:end]) - 1)
        frame = pl.concat([frame, for_gaps.cast(frame.schema)])[places]
        notes = [note for note in notes if not note.endswith(ROWS_LOST)]
        notes.append(f"Predicted {counted(n_within, 'empty row')} as having every value missing.")
    if n_after := int(is_empty[end:].sum()):
        notes.append(f"Left out {counted(n_after, 'empty row')} at the end.")
    return Predictions(frame, notes)


def with_calibration(saved: Any) -> Model:
    model = as_model(saved)
    predictor = model.predictor
    if (
        isinstance(predictor, ThreadedForest)
        and predictor.forest.n_outputs > model.target.n_outputs
    ):
        raise InputError("This model has several targets. Predict from Python, after gw.load.")
    return model if model is saved else replace(model, calibration=saved.calibration_)


def predict_by_position(
    model: Model, source: Any, ids: Sequence[str], options: ReadOptions, wanted: dict[str, Any]
) -> Predictions:
    kept, source = read_ids(source, list(ids), options)
    (table, notes, _), names = load(source, options, skip=ids), model.featuriser.schema.names
    if table.width != len(names):
        raise InputError(
            f"The model was fitted on an array of {counted(len(names), 'column')}, which it takes "
            f"by position, but the table has {table.width:,}. Remove the others, or name them "
            "with --id."
        )
    table.columns = names
    found = model.predict_table(table, **wanted)
    return Predictions(beside(kept, found.frame.get_columns()), notes + found.notes)
