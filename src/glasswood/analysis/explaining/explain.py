"""Why these predictions?"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.contributions import Attribution, Method
from glasswood.analysis.explaining.accounts import Account, class_number, crowd, single
from glasswood.analysis.explaining.asked import CELLS_PER_BLOCK, Asked
from glasswood.data.target import Target
from glasswood.errors import InputError, check_count
from glasswood.forest.contributions import Contributions
from glasswood.models.probes import ForestProbe
from glasswood.progress import tracked
from glasswood.results.deferred import Deferred
from glasswood.results.result import Result
from glasswood.threads import pieces
from glasswood.wording import counted

MOST_NUMBERS = 500_000_000
"""In `.values`, which then takes 4 GB."""

SAMPLE_FOR_TREES, SAMPLE_FOR_OTHERS = 500, 100
SHAP_ROWS_PER_BLOCK = 480
"""Few enough for a progress bar to move."""


def explain(
    case: Case,
    X: Any = None,
    method: Method | None = None,
    rows: int | None = None,
    label: Any = None,
    apart: bool = False,
) -> "Explanation":
    output, most = class_number(case.target, label), None
    attribution = Attribution.choose(case, method, apart=apart)
    if rows is not None:
        most = check_count("rows", rows)
    elif X is None:
        most = SAMPLE_FOR_TREES if isinstance(case.probe, ForestProbe) else SAMPLE_FOR_OTHERS
    shape = len(attribution.names), case.target.n_outputs
    if most is None and case.condition is None and len(getattr(X, "shape", ())) == 2:
        check_size(X.shape[0], *shape)  # before any time is spent on encoding
    asked = Asked.of(case, X, most)
    check_size(len(asked.rows), *shape)
    return Explanation(case, asked, attribution, in_blocks(attribution, asked, shape), output)


def check_size(n_rows: int, n_columns: int, n_outputs: int) -> None:
    if (count := n_rows * n_columns * n_outputs) > MOST_NUMBERS:
        classes = f" and {n_outputs:,} classes" * (n_outputs > 1)
        raise InputError(
            f"Explaining {n_rows:,} rows by {counted(n_columns, 'column')}{classes} gives "
            f"{count:,} numbers, and the limit is {MOST_NUMBERS:,}. Explain them in parts, or "
            f"sample them with rows={MOST_NUMBERS // (n_columns * n_outputs)} or fewer."
        )


def in_blocks(attribution: Attribution, asked: Asked, shape: tuple[int, int]) -> Contributions:
    """So that nothing but the answer grows with the rows."""
    n_rows, n_features = len(asked.rows), asked.features(slice(1)).shape[1]
    size = max(1, CELLS_PER_BLOCK // max(n_features, shape[0] * shape[1]))
    if n_rows <= size:
        return attribution.of(asked.features())
    blocks = pieces(
        n_rows, size if attribution.method == "path" else min(size, SHAP_ROWS_PER_BLOCK)
    )
    values = np.empty((n_rows, *shape))
    for block in tracked(blocks, len(blocks), "Explaining rows"):
        baseline, values[block] = attribution.of(asked.features(block))
    return Contributions(baseline, values)


class Explanation(Deferred):
    """baseline + values.sum(axis=1) = prediction, on the model's scale.

    One row is drawn as a waterfall, and many as a beeswarm.

    Attributes:
        values: (rows, columns), or for a classifier (rows, columns, classes).
        baseline: A number, or one for each class.
        columns: The names along the second axis of `values`, in training order.
        rows: Where the rows stand in X, counted from 0; with no X, among the validation rows.
    """

    label_columns = ("column", "value")

    def __init__(
        self,
        case: Case,
        asked: Asked,
        attribution: Attribution,
        found: Contributions,
        output: int | None,
    ) -> None:
        self._case, self._asked, self._attribution = case, asked, attribution
        self._found, self._output = found, output
        self.baseline, self.values = (as_given(case.target, it) for it in found)
        self.columns, self.rows = attribution.names, asked.rows

    @cached_property
    def prediction(self) -> NDArray[np.float64]:
        """(rows,), or for a classifier (rows, classes). It is the model's own, not a sum."""
        asked = self._asked
        blocks = pieces(len(self.rows), max(1, CELLS_PER_BLOCK // len(asked.schema.feature_names)))
        found = np.concatenate([self._case.predict(asked.features(block)) for block in blocks])
        return as_given(self._case.target, found)  # type: ignore[no-any-return]

    @property
    def data(self) -> pl.DataFrame:
        """The rows, as the model read them."""
        return self._asked.frame

    def row(self, number: int, *, label: Any = None) -> "Explanation":
        """The explanation of one row, counted from 0 as in `values`. `label` picks a class."""
        if check_count("number", number, least=0) >= len(self.rows):
            raise InputError(f"The rows are numbered 0 to {len(self.rows) - 1}, so not {number}.")
        case, asked = self._case, self._asked.take(np.array([number]))
        found = self._found._replace(values=self._found.values[number : number + 1])
        output = self._output if label is None else class_number(case.target, label)
        return Explanation(case, asked, self._attribution, found, output)

    def to_frame(self) -> pl.DataFrame:
        """Every number of `values`, as `row`, `column`, perhaps `class`, and `contribution`."""
        frame, classes = pl.DataFrame({"row": self.rows}), self._case.target.classes
        axes = {"column": pl.Series(self.columns, dtype=pl.Enum(self.columns)), "class": classes}
        for name, axis in axes.items():
            if axis is not None:
                frame = frame.join(axis.to_frame(name), how="cross", maintain_order="left_right")
        return frame.with_columns(contribution=self.values.ravel())

    def _present(self) -> Result:
        asked, target, (baseline, values) = self._asked, self._case.target, self._found
        output = self._usual_output() if self._output is None else self._output
        account = Account(target, output, self.columns, baseline[output], values[:, :, output])
        view = (
            single(account, asked, float(self.prediction.flat[output]))
            if len(values) == 1
            else crowd(account, asked)
        )
        return replace(view, notes=(*asked.notes, self._attribution.note, *view.notes))

    def _usual_output(self) -> int:
        """One row's likeliest class. For many, the second of two, or the one that varies most."""
        baseline, values = self._found
        if len(baseline) == 1 or (len(baseline) == 2 and len(values) > 1):
            return len(baseline) - 1
        return int((self.prediction.var(axis=0) if len(values) > 1 else self.prediction).argmax())


def as_given(target: Target, numbers: NDArray[np.float64]) -> Any:
    """A regression's numbers have no last axis for outputs."""
    return numbers[..., 0][()] if target.classes is None else numbers
