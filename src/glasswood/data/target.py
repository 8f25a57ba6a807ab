"""What is being predicted, and on which scale."""

from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.columns import CategoryColumn
from glasswood.data.reading.formats import is_text
from glasswood.data.reading.levels import find_levels
from glasswood.errors import InputError, listing
from glasswood.tallies import counting
from glasswood.wording import as_typed

Task: TypeAlias = Literal["regression", "classification"]

MOST_CLASSES_TO_REPORT = 1_000
FEW_WHOLE_NUMBERS = 10


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    classes: pl.Series | None  # None for regression
    is_log: bool
    clips_negatives: bool = False

    @classmethod
    def fit(
        cls, values: pl.Series, task: Task | None, *, is_log: bool, clips_negatives: bool
    ) -> Self:
        """Check a whole column, gaps and all, and choose the task unless it is given."""
        if task is not None and task not in get_args(Task):
            raise InputError(f"task must be {listing(get_args(Task), 'or')}, not {task!r}.")
        distinct = distinct_values(values)
        is_two_valued = len(distinct) == 2 and not is_log
        wants_classes = is_text(values) or values.dtype == pl.Boolean or is_two_valued
        if task == "classification" or (task is None and wants_classes):
            check_classes(values, len(distinct))
            if is_log or clips_negatives:
                option = "--log-target" if is_log else "--clip-negative"
                raise InputError(f"The target {values.name!r} holds classes. Leave out {option}.")
            return cls(values.name, distinct, is_log=False)
        if is_text(values):
            raise InputError(f"The target {values.name!r} holds text. Leave out --task regression.")
        return cls(values.name, None, is_log, clips_negatives)

    @property
    def n_outputs(self) -> int:
        return 1 if self.classes is None else len(self.classes)

    def check(self, values: pl.Series, n_above: int = 0) -> list[str]:
        """Refuse a number that cannot be fitted, by its row. Returns notes on those that change."""
        if self.classes is not None:
            return []
        numbers = values.cast(pl.Float64)
        refuse_rows(values, numbers.is_infinite(), "Correct it, or leave it empty.", n_above)
        if self.clips_negatives and (n_negative := int((numbers < 0).sum())):
            return [counting("Took", n_negative, "negative value", f"of {self.name} as 0.")]
        if self.is_log:
            remedy = "It has no logarithm. To take such values as 0, add --clip-negative."
            refuse_rows(values, numbers < 0, remedy, n_above)
        return []

    def note(self, values: pl.Series, *, is_guessed: bool) -> str | None:
        """What the user may not expect about how these values are taken."""
        distinct = values.drop_nulls().unique()
        if self.classes is not None:
            if len(distinct) == len(self.classes):
                return None
            return f"Classes of {self.name} that differ only in letter case count as one."
        numbers = distinct.cast(pl.Float64)
        if not is_guessed or len(numbers) > FEW_WHOLE_NUMBERS or (numbers != numbers.round()).any():
            return None
        return (
            f"{self.name} has only {len(numbers)} whole values and is treated as a quantity. "
            "If they are classes, add --task classification."
        )

    def encode(self, values: pl.Series) -> NDArray[Any]:
        """Class numbers, or numbers on the model's scale."""
        if self.classes is None:
            numbers = values.cast(pl.Float64).to_numpy()
            numbers = numbers.clip(min=0) if self.clips_negatives else numbers
            return np.log1p(numbers) if self.is_log else numbers
        if is_text(values):
            (codes,) = CategoryColumn(self.name, tuple(self.classes)).encode(values)
            return codes.cast(pl.Int64).to_numpy()
        return np.searchsorted(self.classes.to_numpy(), values.to_numpy())

    def decode(self, predictions: NDArray[np.float64]) -> NDArray[Any]:
        """One value for each row of (rows, outputs): a number, or the likeliest class."""
        if self.classes is None:
            return self.in_own_units(predictions[:, 0])
        return self.classes.gather(predictions.argmax(axis=1)).to_numpy()

    def as_written(self, targets: NDArray[Any]) -> pl.Series:
        """The reverse of `encode`."""
        if self.classes is not None:
            return self.classes.gather(targets).alias(self.name)
        # Through a logarithm and back, 100 could become 100.00000000000004.
        values = pl.Series(self.name, self.in_own_units(targets))
        return values.round_sig_figs(13) if self.is_log else values

    def in_own_units(self, predictions: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.expm1(predictions) if self.is_log else predictions


def distinct_values(values: pl.Series) -> pl.Series:
    if not (is_text(values) or values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Null)):
        raise InputError(
            f"The target {values.name!r} holds {values.dtype}. Choose one of numbers or classes."
        )
    distinct = find_levels(values) if is_text(values) else values.drop_nulls().unique().sort()
    if len(distinct) < 2:
        found = f"is always {as_typed(distinct[0])}" if len(distinct) else "has no values"
        raise InputError(
            f"The target {values.name!r} {found}, so there is nothing to predict. Choose another."
        )
    return distinct


def check_classes(values: pl.Series, n_classes: int) -> None:
    n_rows = len(values) - values.null_count()
    if n_classes > min(MOST_CLASSES_TO_REPORT, max(FEW_WHOLE_NUMBERS, n_rows // 2)):
        raise InputError(
            f"The target {values.name!r} has {n_classes:,} different values in {n_rows:,} rows, "
            f"such as {listing(values.drop_nulls().unique(maintain_order=True)[:3])}. As classes, "
            f"it may have at most {MOST_CLASSES_TO_REPORT:,}, and needs two rows for each. "
            "Choose another target."
        )


def refuse_rows(values: pl.Series, is_bad: pl.Series, remedy: str, n_above: int = 0) -> None:
    if len(rows := is_bad.arg_true()):
        found, row = as_typed(values[rows[0]]), n_above + rows[0] + 1
        raise InputError(f"The target {values.name!r} is {found} in row {row:,}. {remedy}")
