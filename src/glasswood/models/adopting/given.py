"""The rows that come with an adopted model."""

from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.schema import AS_WRITTEN
from glasswood.data.reading.frames import as_polars, is_frame
from glasswood.data.reading.sources import is_path
from glasswood.data.rows import Rows
from glasswood.data.target import Target
from glasswood.errors import InputError, unknown_column
from glasswood.estimators.inputs import names_of
from glasswood.models.adopting import containers
from glasswood.models.adopting.readers import Reader
from glasswood.models.adopting.targets import as_column, check_targets, encode_targets, read_like
from glasswood.models.learner import Part
from glasswood.models.model import Model
from glasswood.spelling import Speller
from glasswood.wording import counted


class Given(NamedTuple):
    table: Any  # less the target
    y: pl.Series
    path: Any  # if the table came from a file, which a model of ours reads in its own way

    @classmethod
    def of(cls, model: Any, X: Any, y: Any) -> Self:
        """`y` may name a column of X."""
        reading = model.intake.options if isinstance(model, Model) else AS_WRITTEN
        table = containers.as_table(X, reading)
        if isinstance(y, str):
            if not is_frame(table):
                raise InputError(f"X has no names, so y cannot be {y!r}. Give y's values.")
            names = names_of(table)
            if (y := Speller(names)(y)) not in names:
                raise unknown_column(y, names)
            rest = containers.select(table, [name for name in names if name != y])
            table, y = rest, containers.select(table, [y])
        values = as_column(y)
        if len(values) != table.shape[0]:
            raise InputError(
                f"X has {counted(table.shape[0], 'row')}, but y has {len(values):,}. Give a value "
                "for each row, in the same order."
            )
        values = read_like(model, values) if isinstance(model, Model) else values
        return cls(containers.as_it_stands(table), values, X if is_path(X) else None)

    @classmethod
    def for_training(cls, model: Any, train: Any, name: str) -> Self:
        if isinstance(train, tuple | list) and len(train) == 2:
            return cls.of(model, *train)
        if not (name and (is_frame(train) or is_path(train))):
            raise InputError(
                "train must be a pair (X, y), or a table with a column named as the target is."
            )
        return cls.of(model, train, name)

    @property
    def known(self) -> Self:
        """The rows that have a target."""
        return self.take(np.flatnonzero(self.y.is_not_null().to_numpy()))

    def take(self, rows: NDArray[np.int64]) -> Self:
        return type(self)(containers.take(self.table, rows), self.y.gather(rows), None)

    def check(self, reader: Reader, target: Target) -> None:
        reader.check(self.table)
        check_targets(target, self.y)

    def encode(self, reader: Reader, target: Target) -> Part:
        """Less the rows with no target."""
        frame, features, notes = reader.encode(self.path or self.table, AS_WRITTEN)
        targets, whole = encode_targets(target, self.y), self._with_others(frame)
        if len(frame) != len(self.y):
            raise InputError("The file has empty rows among the others. Take them out.")
        if n_gaps := self.y.null_count():
            kept = np.flatnonzero(self.y.is_not_null().to_numpy())
            frame, features, whole = frame[kept], features[kept], whole[kept]
            notes = [*notes, f"Left out {counted(n_gaps, 'row')} with no {target.name}."]
        return Part(Rows(whole, targets, None, None), frame, features, notes)

    def _with_others(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Columns that the model does not read can still pick rows out, or group them."""
        names, read = names_of(self.table) if is_frame(self.table) else [], set(frame.columns)
        others = [name for name in names if name not in read]
        if not 0 < len(others) < len(names):  # with none in common, they were matched by position
            return frame
        return frame.hstack(as_polars(containers.select(self.table, others)))
