"""How good is the model?"""

from typing import Any

from glasswood.analysis.backtest import backtest
from glasswood.analysis.score import score, score_sealed
from glasswood.analysis.splits import splits
from glasswood.data.splitting.windows import Alignment
from glasswood.errors import InputError
from glasswood.results.result import Result
from glasswood.results.scores import Scores
from glasswood.study.core import Core


class Judging(Core):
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
