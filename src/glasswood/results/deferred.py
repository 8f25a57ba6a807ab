"""An answer whose numbers are ready, and whose table and words wait until they are wanted."""

from abc import abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from glasswood.results.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Deferred(Result):
    @abstractmethod
    def _present(self) -> Result:
        """The Result that this one is shown as."""

    @cached_property
    def _view(self) -> Result:
        return self._present()

    @property
    def table(self) -> pl.DataFrame:
        return self._view.table

    @property
    def headline(self) -> str:
        return self._view.headline

    @property
    def notes(self) -> tuple[str, ...]:
        return self._view.notes

    @property
    def shown(self) -> pl.DataFrame:
        return self._view.shown

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        return self._view.plot(ax)
