"""How sure a fitted forest is."""

from typing import Any

from numpy.typing import NDArray


class Uncertain:
    def _remember(self, features: NDArray[Any], targets: NDArray[Any]) -> None:
        """Called at the end of a fit, when `forest_` and `bags_` are set."""
