"""How good is the model?"""

from collections.abc import Mapping, Sequence
from typing import Any

from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.agreement import Better, Outside
from glasswood.analysis.backtest import backtest
from glasswood.analysis.compare import compare
from glasswood.analysis.score import score, score_adopted, score_sealed
from glasswood.analysis.splits import splits
from glasswood.analysis.tune import tune
from glasswood.analysis.tuning.methods import Method
from glasswood.analysis.tuning.race import Budget
from glasswood.data.splitting.windows import Alignment
from glasswood.models.lacking import Lacking
from glasswood.models.rivals import name_models
from glasswood.results.comparison import Comparison
from glasswood.results.result import Result
from glasswood.results.scores import Scores
from glasswood.results.tuning import Tuning
from glasswood.study.core import Core


class Judging(Core):
    def splits(self) -> Result:
        """The training, validation and sealed rows; with a time column, drawn over time."""
        return splits(self._design, self._case.target)

    def score(self, scoring: Any = None) -> Scores:
        """The error on training, out-of-bag and validation rows, beside that of the baselines.

        `scoring` adds scikit-learn scorers: a name, a callable, or a list or dict of them.
        """
        if isinstance(self._case, AdoptedCase):
            return score_adopted(self._case, scoring)
        return score(self._case, self._design, scoring)

    def backtest(self, windows: int = 3, *, align: Alignment | None = None) -> Result:
        """The error on several periods, each predicted from the rows before it.

        `align` starts each on the "weekday" or "day of month" of the period to be predicted.
        With no time column, the windows are the folds of a cross-validation.
        """
        return backtest(self._case, self._design, windows, align)

    def compare(
        self,
        models: Any,
        *,
        windows: int | None = None,
        by: str | None = None,
        scoring: Any = None,
        raw: str | Sequence[str] = (),
        outside: Mapping[str, float] | Sequence[float] | None = None,
        better: Better | None = None,
    ) -> Comparison:
        """Other models' scores beside the forest's, on the same rows, and which gaps are chance.

        Args:
            models: A scikit-learn estimator or pipeline, or a list or dict of them.
            windows: This many periods, or else folds, in place of the validation rows.
            by: The score that ranks them, such as "mae" or "auc". By default RMSE, or Brier score.
            scoring: More scorers to show, as in `score`.
            raw: The names of models that encode the columns for themselves.
            outside: The models' scores elsewhere, as on a leaderboard, to check the ranking by.
            better: Whether "lower" or "higher" outside scores are better.
        """
        case, design, named = self._case, self._design, name_models(models)
        return compare(
            case, design, named, windows, by, scoring, raw, Outside.of(outside, better, list(named))
        )

    def tune(
        self,
        seconds: float | None = None,
        *,
        candidates: int | None = None,
        by: Method | None = None,
        windows: int | None = None,
    ) -> Tuning:
        """The leaf size, max_features, depth and sample size that do best within the training rows.

        The Study does not change: pass `**result.best` to a new one.

        Args:
            seconds: The time allowed; 30 unless `candidates` is given.
            candidates: The most settings to try. Given alone, it makes the search repeatable.
            by: "out-of-bag", "cross-validation" or "back-test". By default, whichever is honest.
            windows: The number of periods (3) or folds (5).
        """
        return tune(self._case, self._design, Budget.of(seconds, candidates), by, windows)

    def trials(self) -> Result:
        """The back-test that decided on history features, recency weights and a trend."""
        if self._trials is None:
            raise Lacking(
                "something on trial, as a trend in time is only if it looks steady. Make the Study "
                "with history= or recency="
            )
        return self._trials

    def unseal(self, scoring: Any = None) -> Scores:
        """The error on the sealed test rows, of a forest fitted on all the others."""
        return score_sealed(self._case, self._design, scoring)
