"""The history of a model's training rows, whether memory holds them or they are streamed."""

from dataclasses import dataclass, field

import numpy as np

from glasswood.data.dataset import Dataset
from glasswood.data.encoding.schema import Schema
from glasswood.data.rows import Rows
from glasswood.models.baselines import BaselineFinder
from glasswood.models.history import History
from glasswood.models.keys import Key, KeyReader, named_keys
from glasswood.models.streamed.past import Regrouped, streamed_history


@dataclass(eq=False)
class Historian:
    finder: BaselineFinder  # of the keys
    _regrouped: Regrouped | None = field(default=None, init=False)  # costly, so fits share it

    def history_of(self, rows: Rows, schema: Schema, data: Dataset) -> tuple[History, Rows]:
        """Rows of a streamed table come back as a sample of its regrouped form."""
        clock, lag = self.finder.clock, self.finder.horizon
        assert clock is not None
        assert lag is not None
        if not rows.portion:
            reader = KeyReader.of(schema, self._keys(rows, schema))
            return History.fit(rows, reader, data.target, clock, lag), rows
        regrouped = self._regroup(rows, schema, data)
        blank = History.fit(rows.take(np.arange(0)), regrouped.reader, data.target, clock, lag)
        history, portion = streamed_history(blank, regrouped, rows, data.scale.budget)
        return history, rows._replace(portion=portion)

    def _keys(self, rows: Rows, schema: Schema) -> tuple[Key, ...]:
        features = schema.encode_with_notes(rows.frame).features
        return self.finder.find_keys(rows, features, schema, schema.names)

    def _regroup(self, rows: Rows, schema: Schema, data: Dataset) -> Regrouped:
        assert data.rows.portion is not None
        if not (self._regrouped and set(self._regrouped.reader.needs) <= set(schema.formats)):
            # Later portions have levels that this one lacks.
            knowing = Schema.fit(data.rows.frame, data.formats, data.encoding)
            keys = named_keys(knowing, [key.label for key in self._keys(rows, schema)])
            self._regrouped = Regrouped.of(data.rows.portion, KeyReader.of(knowing, keys))
        return self._regrouped
