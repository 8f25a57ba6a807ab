"""From a saved model and a file to a row of predictions for each of the file's rows."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.reading.dividing import pieces_of
from glasswood.data.reading.empty_rows import find_empty_rows
from glasswood.data.reading.loading import ROWS_LOST, load
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.pieces import Piece
from glasswood.data.streaming.scale import Scale, on_pieces
from glasswood.errors import InputError
from glasswood.models.ids import beside, read_ids
from glasswood.models.model import Model, Predictions, ThreadedForest, Wanted
from glasswood.spelling import Speller
from glasswood.store.adapting import as_model, goes_by_position
from glasswood.tallies import counting
from glasswood.wording import counted

PIECES_IN_ONE = 4
"""Every row is encoded here, which takes several times the room that reading it does."""


def predict_file(
    saved: Any, file: Any, wanted: Wanted, options: Mapping[str, Any], scale: Scale
) -> Iterator[Predictions]:
    """A piece at a time. `options` are those that a Model's methods take."""
    model = with_calibration(saved).refreshed(options)
    job = Predicting(model, goes_by_position(saved), wanted, model.reading(options))
    pieces = pieces_of(file, job.reading, scale.budget.piece_bytes // PIECES_IN_ONE)
    return (found for _, found in on_pieces(scale.crew, job.task, pieces, "Predicting"))


class Predicting(NamedTuple):
    model: Model
    goes_by_position: bool
    wanted: Wanted
    reading: ReadOptions

    def task(self, piece: Piece, _: int) -> tuple[tuple[()], Predictions]:
        found = self._by_position(piece) if self.goes_by_position else self._by_name(piece)
        return (), self._with_empty_rows(found, find_empty_rows(piece, self.reading))

    def _by_name(self, X: Any) -> Predictions:
        return self.model.table_for(X, self.wanted, self.reading)

    def _by_position(self, piece: Piece) -> Predictions:
        ids, names = self.wanted.ids, self.model.featuriser.schema.names
        kept, _ = read_ids(piece, ids, self.reading)
        table, notes, _ = load(piece, self.reading, skip=ids)
        if table.width != len(names):
            raise InputError(
                f"The model was fitted on an array of {counted(len(names), 'column')}, which it "
                f"takes by position, but the table has {table.width:,}. Remove the others, or name "
                "them with --id."
            )
        table.columns = names
        found = self.model.table_for(table, self.wanted._replace(ids=[]), ReadOptions())
        return Predictions(beside(kept, found.frame.get_columns()), notes + found.notes)

    def _with_empty_rows(self, found: Predictions, is_empty: NDArray[np.bool_]) -> Predictions:
        """They keep their places, or every later prediction would stand beside the wrong row."""
        if not is_empty.any():
            return found
        frame, notes = found
        end = np.flatnonzero(~is_empty)[: len(frame)][-1] + 1
        if n_within := int(is_empty[:end].sum()):
            ids = Speller(frame.columns)(self.wanted.ids)
            gaps = pl.DataFrame({name: [None] for name in [*self.model.intake.formats, *ids]})
            places = np.where(is_empty[:end], len(frame), np.cumsum(~is_empty[:end]) - 1)
            frame = pl.concat([frame, self._by_name(gaps).frame.cast(frame.schema)])[places]
            notes = [note for note in notes if not note.endswith(ROWS_LOST)]
            notes.append(
                counting("Predicted", n_within, "empty row", "as having every value missing.")
            )
        if n_after := int(is_empty[end:].sum()):
            notes.append(counting("Left out", n_after, "empty row", "at the end."))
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
