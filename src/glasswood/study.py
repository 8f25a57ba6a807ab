"""A table, a forest fitted to it, and the questions that can be asked of them."""

import os
from collections.abc import Mapping
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.backtest import backtest
from glasswood.analysis.case import Case
from glasswood.analysis.dependence import dependence
from glasswood.analysis.importance import importance
from glasswood.analysis.score import score, score_sealed
from glasswood.analysis.splits import splits
from glasswood.analysis.summary import notes_on, summary
from glasswood.analysis.trials import try_extras
from glasswood.data.dataset import Roles, assemble
from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.reading.loading import is_path
from glasswood.data.reading.options import ReadOptions
from glasswood.data.splitting.design import SplitOptions, design_for
from glasswood.data.splitting.windows import Alignment
from glasswood.data.target import Task
from glasswood.errors import InputError, check_count, check_keywords
from glasswood.estimators.forests import RandomForestRegressor
from glasswood.files import check_destination, whole_file
from glasswood.models.keys import named_keys
from glasswood.models.learner import FOREST
from glasswood.models.model import Model
from glasswood.models.options import ModelOptions, learner_for
from glasswood.report.page import Report
from glasswood.results.result import Result
from glasswood.results.scores import Scores
from glasswood.wording import printable

FOREST_PARAMETERS = sorted(
    set(RandomForestRegressor().get_params()) - {"random_state", "categorical_features"}
)
GROUPS = ReadOptions, EncodeOptions, SplitOptions, ModelOptions
KEYWORDS = [*FOREST_PARAMETERS, *(field.name for group in GROUPS for field in fields(group))]
DRIVERS_IN_REPORT = 4

Options = TypeVar("Options", ReadOptions, EncodeOptions, SplitOptions, ModelOptions)


class Study:
    """Reads a table, holds out some rows, and fits a forest on the rest.

    Args:
        data: The path of a file, or a pandas, Polars or Arrow frame.
        target: The column to predict.
        time: A column of dates or numbers. The latest rows are held out, not random ones.
        group: A column such as a customer. Whole groups are held out.
        log_target: Fit log(1 + target), so that relative errors count.
        clip_negative: Take negative targets as 0.
        task: "regression" or "classification", where the guess would be wrong.
        join: Side tables: paths such as "airports.csv:dest=faa", frames, or `gw.Join`s.
        seed: Fixes the split, the forest and every sample.
        **options: Those below; those of `gw.read` and `gw.Encoder`, such as sheet and drop; and
            the forest's parameters, such as n_estimators and n_jobs.

    Options:
        validation: The share of rows to hold out, or a table of one's own.
        horizon: The length of the validation period, such as "6w".
        cutoff: The first time that is held out.
        future: The table that will be predicted, whose period sets the horizon.
        test: Rows to seal until `unseal`: True, a share, or a table.
        baseline: The columns that the baseline groups by. Found if not given.
        baseline_period: How far back the baseline looks. Found if not given.
        history: True, or the columns to group by, to add the target's past as features.
        recency: True, or a half-life, to give recent rows more weight.
        trial: False to use history and recency even if they lose their back-test.
    """

    def __init__(
        self,
        data: Any,
        target: str,
        *,
        time: str | None = None,
        group: str | None = None,
        log_target: bool = False,
        clip_negative: bool = False,
        task: Task | None = None,
        join: Any = None,
        seed: int = 0,
        **options: Any,
    ) -> None:
        check_keywords("Study", options, KEYWORDS)
        check_count("seed", seed, least=0)
        reading, encoding = pick(ReadOptions, options), pick(EncodeOptions, options)
        splitting, modelling = pick(SplitOptions, options), pick(ModelOptions, options)
        splitting.check_time(time)
        time, group = (None if name is None else str(name) for name in (time, group))
        roles = Roles(str(target), time, group, task, log_target, clip_negative)
        dataset = assemble(
            data,
            splitting.tables,
            roles,
            join,
            reading,
            encoding,
            needs_hours=splitting.needs_hours,
        )
        self._design = design_for(dataset, splitting, seed)
        forest = {name: options[name] for name in FOREST_PARAMETERS if name in options}
        learner = learner_for(dataset, self._design, modelling, forest, seed)
        self._trials = None
        if modelling.trial and (learner.history or learner.half_life):
            learner, self._trials = try_extras(learner, self._design)
        self._case = Case.of(learner, self._design.holdout)
        named_keys(self._case.schema, learner.finder.keys or ())  # refuse a wrong one at once

        self._name = Path(data).name if is_path(data) else None
        sources = data, splitting.future, *splitting.tables.values(), *dataset.intake.joins.paths
        self._files = [Path(it).expanduser().absolute() for it in sources if is_path(it)]
        self.notes = notes_on(self._case, self._trials)  # what was done; the report shows them

    def splits(self) -> Result:
        """The training, validation and sealed rows; with a time column, drawn over time."""
        return splits(self._design, self._case.target)

    def score(self, scoring: Any = None) -> Scores:
        """The error on training, out-of-bag and validation rows, beside that of the baselines.

        `scoring` adds scikit-learn scorers: a name, a callable, or a list or dict of them.
        """
        return score(self._case, self._design, scoring)

    def backtest(self, windows: int = 3, *, align: Alignment | None = None) -> Result:
        """The error on several periods, each predicted from the rows before it.

        `align` starts each on the "weekday" or "day of month" of the period to be predicted.
        With no time column, the windows are the folds of a cross-validation.
        """
        return backtest(self._case, self._design, windows, align)

    def trials(self) -> Result:
        """The back-test that decided on history features and recency weights."""
        if self._trials is None:
            raise InputError("Nothing was on trial. Make the Study with history= or recency=.")
        return self._trials

    def unseal(self, scoring: Any = None) -> Scores:
        """The error on the sealed test rows, of a forest fitted on all the others."""
        return score_sealed(self._case, self._design, scoring)

    def importance(self, rows: int = 2000, repeats: int = 3, method: str = "permutation") -> Result:
        """How much the validation error grows when each column is shuffled, largest first."""
        return importance(self._case, rows, repeats, method)

    def dependence(self, column: str, *, rows: int = 500, points: int = 20) -> Result:
        """The mean prediction, in the target's own units, as one column takes a range of values."""
        return dependence(self._case, column, rows, points)

    def predict(self, X: Any, *, using: str = FOREST, **options: Any) -> NDArray[Any]:
        """Values in the target's own units, or classes, from the model that was validated.

        `using` may be "mean" or "group mean", for a baseline. `options` are as in `Model.predict`.
        """
        return self._case.fitted.model(using).predict(X, **options)

    def predict_proba(self, X: Any, *, using: str = FOREST, **options: Any) -> NDArray[np.float64]:
        """The chance of each class, as (rows, classes) in the order of `classes`."""
        return self._case.fitted.model(using).predict_proba(X, **options)

    @property
    def classes(self) -> list[Any] | None:
        return self._case.fitted.model(FOREST).classes

    def refit(self, using: str = FOREST) -> Model:
        """The model for real use: fitted again on the whole table, held-out rows included."""
        learner = self._case.learner
        return learner.fit(learner.data.rows).model(using)

    def report(
        self,
        path: str | os.PathLike[str] = "report.html",
        extras: Mapping[str, Result] | None = None,
    ) -> Path:
        """Write the score, the importances and the main drivers as one offline HTML file.

        `extras` are further Results to show after the score, such as a back-test, by heading.
        """
        destination = Path(path).expanduser()
        check_destination(destination, self._files)
        page = self.contents.to_html(extras or {})
        with whole_file(destination) as draft:
            draft.write_text(page, encoding="utf-8")
        return destination

    @cached_property
    def contents(self) -> Report:
        """The Results that the report shows."""
        ranking = self.importance()
        helpful = ranking.table.filter(ranking.table["importance"] > 0)
        return Report(
            title=f"What drives {self._case.target.name}",
            summary=summary(self._case, self._name),
            data_notes=self.notes,
            score=self.score(),
            splits=self.splits() if self._case.time else None,
            importance=ranking,
            drivers={name: self.dependence(name) for name in helpful["column"][:DRIVERS_IN_REPORT]},
        )

    def __repr__(self) -> str:
        return printable(f"<Study: {summary(self._case, self._name)}>")


def pick(group: type[Options], options: Mapping[str, Any]) -> Options:
    return group(**{it.name: options[it.name] for it in fields(group) if it.name in options})
