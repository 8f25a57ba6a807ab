"""From the trees' class shares to chances that come true as often as they say.

A class's chance is in proportion to exp(offset) * (share + cushion) ** power. The power sharpens or
flattens, the cushion allows for classes that no tree voted for, and the offsets mend the classes'
frequencies. So few numbers can be learnt from few rows, and two classes keep their ranking.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from glasswood.forest.spread import Evidence

USUAL_CUSHION = 0.02
"""Shared among the classes."""


class Chances(NamedTuple):
    power: float
    cushion: float
    offsets: NDArray[np.float64]  # (classes,)

    @classmethod
    def fit(cls, evidence: Evidence) -> Self:
        """By the most likelihood, with a standard normal prior on each number of `_of`."""
        shares = evidence.votes.mean
        actual = np.arange(len(shares)), evidence.targets

        def loss(numbers: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            power, cushion, offsets = cls._of(numbers)
            logs = np.log(shares + cushion)
            log_chances = log_softmax(power * logs + offsets, axis=1)
            excess = np.exp(log_chances)
            excess[actual] -= 1
            slopes = power * (excess * logs).sum(), power * cushion * (excess / np.exp(logs)).sum()
            gradient = np.concatenate([slopes, excess.sum(axis=0)]) + numbers
            return numbers @ numbers / 2 - log_chances[actual].sum(), gradient

        start = np.zeros(2 + shares.shape[1])
        bounds = [(-10, 10)] * len(start)
        return cls._of(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x)

    @classmethod
    def _of(cls, numbers: NDArray[np.float64]) -> Self:
        """Zeros leave the shares nearly as they are."""
        power, cushion = np.exp(numbers[:2]).tolist()
        return cls(power, cushion * USUAL_CUSHION / len(numbers[2:]), numbers[2:])

    def of(self, shares: NDArray[np.float64]) -> NDArray[np.float64]:
        logits = self.power * np.log(shares + self.cushion) + self.offsets
        return np.asarray(softmax(logits, axis=1))
