"""How much a model's error grows when it loses something, and how sure that is."""

from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import stdtrit

from glasswood.data.rows import FEWEST_CLUSTERS
from glasswood.data.target import Target
from glasswood.models.learner import Part

Floats: TypeAlias = NDArray[np.float64]
Numbers: TypeAlias = NDArray[np.int64]

FALSE_ALARMS = 0.05
"""At most about the chance that any useless column of a table is called clear."""

FEWEST_TESTS = 5
"""A narrow table is judged as strictly as one of this many columns."""

BEYOND_DOUBT, NO_FLUKE = 1, 2
"""No useless column doubles the squared error. So such a rise is clear even if few dates or groups
bear it out, provided that it exceeds this many standard errors between rows."""

ROUNDING = 1e-20


class Sample(NamedTuple):
    """Rows that a model did not learn from, in random order."""

    part: Part
    numbers: Numbers  # of the rows in the part
    voters: NDArray[np.bool_] | None = None  # (trees, rows): given for rows that some trees saw

    @property
    def features(self) -> Floats:
        return self.part.features[self.numbers]

    @property
    def targets(self) -> NDArray[Any]:
        return self.part.targets[self.numbers]

    @property
    def clusters(self) -> Numbers:
        return self.part.rows.take(self.numbers).clusters


class Yardstick(NamedTuple):
    """Squared errors are counted in a unit near the target's spread, so that they stay finite."""

    target: Target
    unit: float

    @classmethod
    def of(cls, target: Target, actual: NDArray[Any]) -> Self:
        spread = np.ptp(actual) or np.abs(actual).max()
        return cls(target, float(spread) if spread and target.classes is None else 1.0)

    def squares(self, actual: NDArray[Any], predicted: Floats) -> Floats:
        """From (rows, copies, outputs), which is overwritten, to (rows, copies)."""
        if self.target.classes is None:
            predicted -= actual[:, None, None]
            predicted /= self.unit
        else:
            predicted[np.arange(len(actual)), :, actual] -= 1
        found: Floats = np.einsum("rco,rco->rc", predicted, predicted)
        return found

    def error(self, mean_squares: Any) -> Any:
        """The loss, in this unit: the RMSE on the model's scale, or the Brier score."""
        return np.sqrt(mean_squares) if self.target.classes is None else mean_squares

    def slope(self, mean_squares: Any) -> Any:
        if self.target.classes is not None:
            return np.ones_like(mean_squares)
        return 0.5 / np.where(mean_squares > 0, np.sqrt(mean_squares), np.inf)


class Estimates(NamedTuple):
    """One of each for every set of features."""

    values: Floats
    errors: Floats  # standard errors
    by_chance: Floats | None = None  # the most that a value could be if its set were useless
    intact: float = 0  # the model's own error

    def take(self, chosen: Numbers) -> Self:
        by_chance = None if self.by_chance is None else self.by_chance[chosen]
        return type(self)(self.values[chosen], self.errors[chosen], by_chance, self.intact)

    def plus(self, other: Self) -> Self:
        """Its sets after these, for the same model and rows."""
        pairs: list[Any] = list(zip(self[:3], other[:3], strict=True))
        values, errors, by_chance = (np.concatenate(pair) for pair in pairs)
        return type(self)(values, errors, by_chance, self.intact)

    @property
    def are_clear(self) -> NDArray[np.bool_]:
        assert self.by_chance is not None
        return self.values > self.by_chance

    @property
    def floor(self) -> float | None:
        """The most that chance could give a set that looks useless, or else the steadiest set.

        No clear set is below it, so one wild estimate cannot bury the others.
        """
        if self.by_chance is None:
            return None
        are_clear = self.are_clear
        weakest = self.values[are_clear].min(initial=np.inf)
        is_below = (self.by_chance > 0) & (self.by_chance < weakest)
        if (is_below & ~are_clear).any():
            return float(self.by_chance[is_below & ~are_clear].max())
        return float(self.by_chance[is_below].min()) if is_below.any() else 0.0


class Rises(NamedTuple):
    """Of the squared error. As in a Measure, a mean's error is the mean of a pull for each row."""

    intact: Floats  # (rows,)
    means: Floats  # (sets,)
    pulls: Floats  # (rows, sets)
    wobble: Floats | float = 0  # a further standard error of the means, which no row accounts for

    def estimates(self, sample: Sample, yardstick: Yardstick) -> Estimates:
        clusters, before = sample.clusters, self.intact.mean()
        after = (before + self.means).clip(min=0)
        slopes, intact = yardstick.slope(after), yardstick.error(before)
        pulls = np.outer(self.intact - before, slopes - yardstick.slope(before))
        pulls += self.pulls * slopes
        errors = np.hypot(standard_errors(pulls, clusters).max(axis=0), self.wobble * slopes)
        by_chance = self._by_chance(clusters)
        return Estimates(
            yardstick.unit * (yardstick.error(after) - intact),
            yardstick.unit * errors,
            yardstick.unit * (yardstick.error(before + by_chance) - intact),
            yardstick.unit * float(intact),
        )

    def _by_chance(self, clusters: Numbers) -> Floats:
        errors = np.hypot(standard_errors(self.pulls, clusters), self.wobble)
        risk = FALSE_ALARMS / max(FEWEST_TESTS, int(np.count_nonzero(errors[0])))
        usual = -stdtrit(max(clusters.max() + 1, FEWEST_CLUSTERS) - 1, risk) * errors.max(axis=0)
        gross = np.maximum(BEYOND_DOUBT * self.intact.mean(), NO_FLUKE * errors[0])
        found: Floats = np.minimum(usual, gross) + ROUNDING * (errors[0] > 0)
        return found


def standard_errors(pulls: Floats, clusters: Numbers) -> Floats:
    """As (2, sets): if each row is an observation, and if each cluster is.

    Callers take the larger, since a few clusters can agree by chance.
    """
    n_rows, sums = len(pulls), pulls
    if 1 < clusters.max() + 1 < n_rows:
        sums = csr_array((np.ones(n_rows), (clusters, np.arange(n_rows)))) @ pulls
    squares = [np.einsum("rs,rs->s", it, it) * len(it) / (len(it) - 1) for it in (pulls, sums)]
    return np.sqrt(squares) / n_rows
