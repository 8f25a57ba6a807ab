"""A table, a forest fitted to it, and the questions that can be asked of them."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.dependence import dependence
from glasswood.analysis.importance import importance
from glasswood.analysis.score import score
from glasswood.data.prepared import prepare
from glasswood.data.reading.loading import is_path
from glasswood.data.target import Task
from glasswood.errors import InputError, check_count, listing
from glasswood.estimators.forests import RandomForestClassifier, RandomForestRegressor
from glasswood.estimators.parameters import resolve_threads
from glasswood.files import check_destination, whole_file
from glasswood.report.page import Report
from glasswood.results.result import Result
from glasswood.wording import counted, printable

FOREST_DEFAULTS = {"n_estimators": 100, "min_samples_leaf": 3, "max_features": 0.5}
FOREST_PARAMETERS = sorted(set(RandomForestRegressor().get_params()) - {"random_state"})
DRIVERS_IN_REPORT = 4


class Study:
    """Reads a table, holds out some rows, and fits a forest on the rest.

    Args:
        data: The path of a CSV or Parquet file, or a pandas, Polars or Arrow frame.
        target: The column to predict.
        time: A column of dates or numbers. The latest rows are held out, not random ones.
        log_target: Fit log(1 + target), so that relative errors count.
        task: "regression" or "classification", where the guess would be wrong.
        drop: Columns not to predict from.
        day_first: Whether 01/02/2024 is in February, where the column does not settle it.
        seed: Fixes the split, the forest and every sample.
        **forest: Parameters of the forest, such as n_estimators, max_samples and n_jobs.
    """

    def __init__(
        self,
        data: Any,
        target: str,
        *,
        time: str | None = None,
        log_target: bool = False,
        task: Task | None = None,
        drop: str | Sequence[str] | None = None,
        day_first: bool | None = None,
        seed: int = 0,
        **forest: Any,
    ) -> None:
        if unknown := sorted(set(forest) - set(FOREST_PARAMETERS)):
            raise InputError(
                f"Study has no option {listing(unknown)}. "
                f"The forest's parameters are {listing(FOREST_PARAMETERS)}."
            )
        self._source = Path(data).expanduser().absolute() if is_path(data) else None
        self._data = prepare(
            data,
            target=str(target),  # pandas allows numbers as names
            time=None if time is None else str(time),
            task=task,
            log_target=log_target,
            drop=[drop] if isinstance(drop, str) else [str(name) for name in drop or ()],
            day_first=day_first,
            random=np.random.default_rng(check_count("seed", seed, least=0)),
        )
        self.notes = list(self._data.notes)  # what was done to the data; the report shows them
        classes = self._data.target.classes
        family = RandomForestRegressor if classes is None else RandomForestClassifier
        model = family(**{**FOREST_DEFAULTS, **forest}, random_state=seed)
        model.fit(self._data.training.features, self._data.training.targets)
        # A class may occur only among the latest rows, where the forest never met it.
        fitted = (
            model.forest_
            if classes is None
            else model.forest_.widened(model.classes_, len(classes))
        )
        self._case = Case(self._data, fitted, model.bags_, seed, resolve_threads(model.n_jobs))

    def score(self) -> Result:
        """The error on training, out-of-bag and validation rows, and that of a constant guess."""
        return score(self._case)

    def importance(self, rows: int = 2000, repeats: int = 3, method: str = "permutation") -> Result:
        """How much the validation error grows when each column is shuffled, largest first."""
        return importance(self._case, rows, repeats, method)

    def dependence(self, column: str, *, rows: int = 500, points: int = 20) -> Result:
        """The mean prediction, in the target's own units, as one column takes a range of values."""
        return dependence(self._case, column, rows, points)

    def predict(self, X: Any) -> NDArray[Any]:
        """Values in the target's own units, or classes, for the rows of a file or frame."""
        predictions = self._case.predict(self._data.schema.encode(X))
        return self._data.target.decode(predictions)

    def report(self, path: str | os.PathLike[str] = "report.html") -> Path:
        """Write the score, the importances and the main drivers as one offline HTML file."""
        destination = Path(path).expanduser()
        check_destination(destination, [self._source] if self._source else [])
        page = self.contents.to_html()
        with whole_file(destination) as draft:
            draft.write_text(page, encoding="utf-8")
        return destination

    @cached_property
    def contents(self) -> Report:
        """The Results that the report shows."""
        ranking = self.importance()
        helpful = ranking.table.filter(ranking.table["importance"] > 0)
        return Report(
            title=f"What drives {self._data.target.name}",
            summary=self._summary(),
            data_notes=self.notes,
            score=self.score(),
            importance=ranking,
            drivers={name: self.dependence(name) for name in helpful["column"][:DRIVERS_IN_REPORT]},
        )

    def _summary(self) -> str:
        data = self._data
        kind = "its logarithm" if data.target.is_log else "a quantity"
        if data.target.classes is not None:
            kind = f"one of {len(data.target.classes):,} classes"
        return (
            f"A random forest of {counted(self._case.forest.n_trees, 'tree')} learned "
            f"{data.target.name}, as {kind}, from {counted(len(data.training.targets), 'row')} and "
            f"{counted(len(data.schema.columns), 'column')}"
            f"{f' of {self._source.name}' if self._source else ''}."
        )

    def __repr__(self) -> str:
        return printable(f"<Study: {self._summary()}>")
