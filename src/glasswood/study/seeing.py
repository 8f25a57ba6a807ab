"""What has the model learnt?"""

from typing import Any

from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.boundary import Others, boundary
from glasswood.analysis.component_views import Components
from glasswood.analysis.components import components_of
from glasswood.analysis.tree import forest_tree, small_tree
from glasswood.data.encoding.measures import MOST_LEVELS
from glasswood.errors import InputError
from glasswood.results.result import Result
from glasswood.results.trees import Tree
from glasswood.study.core import Core


class Seeing(Core):
    def components(
        self,
        n_components: float | None = None,
        *,
        standardise: bool | str = "auto",
        one_hot: int = MOST_LEVELS,
        image: tuple[int, ...] | None = None,
    ) -> Components:
        """The principal components of the training rows. `gw.components` describes the options."""
        return components_of(self._case, n_components, standardise, one_hot, image)

    def tree(
        self,
        depth: int = 3,
        *,
        min_rows: int | None = None,
        most_levels: int = MOST_LEVELS,
        member: int | None = None,
    ) -> Tree:
        """A small tree fitted on the training rows, with at least `min_rows` in each leaf.

        It does without text of over `most_levels` levels. With `member`, it is instead the top of
        the forest's tree of that number, counted from 0. After `from_model`, it is always one of
        the model's own trees.
        """
        if isinstance(self._case, AdoptedCase) and min_rows is None:
            return forest_tree(self._case, depth, member or 0)
        if member is None:
            return small_tree(self._case, depth, min_rows, most_levels)
        if min_rows is not None:
            raise InputError("The forest's trees are already grown. Give min_rows or member.")
        return forest_tree(self._case, depth, member)

    def boundary(
        self,
        x: str,
        y: str,
        models: Any = None,
        *,
        others: Others = "drop",
        rows: int = 30,
        points: int | None = None,
    ) -> Result:
        """The predicted class or value over two columns, with the training rows on top.

        Args:
            models: A scikit-learn estimator, or a list or dict of them, in place of the forest.
            others: "drop" the other columns and fit afresh, or "average" over those of `rows` rows.
            points: The most cells along an axis of numbers or dates.
        """
        return boundary(self._case, self._spelt(x), self._spelt(y), models, others, rows, points)
