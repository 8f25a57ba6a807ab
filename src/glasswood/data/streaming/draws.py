"""Random rows of a table that nobody sees whole.

The rows stand along a line, each as long as its weight. The line is cut into strata, and each has
its own stream of chance. A block can therefore tell which of its rows are drawn, and the answer is
the same wherever the blocks begin and end.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DRAWS_PER_STRATUM = 2_048


class Draws(NamedTuple):
    length: int  # of the line
    n_draws: int
    replace: bool
    seed: tuple[int, ...]

    def between(self, start: int, end: int) -> NDArray[np.int64]:
        """The points that fall on this stretch, counted from its start, ascending."""
        n_strata = min(self.length, -(-self.n_draws // DRAWS_PER_STRATUM))
        first, last = (point * n_strata // self.length for point in (start, end))
        strata = range(first, min(n_strata, last + 1))
        points = np.sort(
            np.concatenate([np.empty(0, int), *(self._in(it, n_strata) for it in strata)])
        )
        own: NDArray[np.int64] = points[slice(*np.searchsorted(points, [start, end]))]
        return own - start

    def _in(self, stratum: int, n_strata: int) -> NDArray[np.int64]:
        low, high = (-(-edge * self.length // n_strata) for edge in (stratum, stratum + 1))
        count = high * self.n_draws // self.length - low * self.n_draws // self.length
        random = np.random.default_rng([*self.seed, stratum])
        if self.replace:
            return random.integers(low, high, count)
        return low + random.choice(high - low, count, replace=False, shuffle=False)
