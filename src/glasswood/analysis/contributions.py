"""Each column's part in the predictions for some rows, by whichever method suits the model."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.data.encoding.schema import Schema
from glasswood.errors import InputError, listing
from glasswood.forest.contributions import Contributions
from glasswood.models.coalitions import affordable_trials, is_enumerated
from glasswood.models.probes import ForestProbe
from glasswood.wording import counted

Method: TypeAlias = Literal["path", "shap"]

CANDIDATES = 2_000
"""Rows from which a background is chosen."""

PATH_NOTE = (
    "Each split on a row's way through a tree credits its column with the change that it makes. "
    "The baseline is the mean of the rows that the trees were grown on."
)
TREE_SHAP_NOTE = (
    "These are exact SHAP values: what a column adds, averaged over every order in which the "
    "columns could become known. The baseline is the mean of the rows that the trees were grown on."
)


class Attribution(NamedTuple):
    """A way to share out predictions. A row gets the same answer in any company."""

    method: Method
    names: list[str]  # of the columns, or else the features, that get the credit
    of: Callable[[NDArray[np.float64]], Contributions]  # takes rows of features
    note: str

    @classmethod
    def choose(cls, case: Case, method: Method | None = None, *, apart: bool = False) -> Self:
        """By default "path" for trees, and "shap" for other models. `apart` credits features."""
        if method is not None and method not in get_args(Method):
            raise InputError(f"method must be {listing(get_args(Method), 'or')}, not {method!r}.")
        probe, names = case.probe, case.schema.feature_names if apart else case.schema.names
        owners = np.arange(len(names)) if apart else owners_of(case.schema)
        if isinstance(probe, ForestProbe):
            if method == "shap":
                return cls("shap", names, partial(probe.shapley, owners=owners), TREE_SHAP_NOTE)
            return cls("path", names, partial(probe.along_paths, owners=owners), PATH_NOTE)
        if method == "path":
            raise InputError(
                "method='path' needs a forest or a tree, and this model is neither. "
                "Use method='shap'."
            )
        background = background_of(case, affordable_trials(owners))
        rows = counted(len(background), f"{case.usual_kind} row")
        note = (
            f"These are SHAP values against {rows}, whose mean prediction is the baseline. "
            f"{exactness(owners, len(background))}"
        )
        shapley = partial(probe.shapley, owners=owners, background=background)
        return cls("shap", names, shapley, note)


def owners_of(schema: Schema) -> NDArray[np.int64]:
    """For each feature, the number of its column."""
    widths = [span.stop - span.start for span in schema.features_of.values()]
    return np.repeat(np.arange(len(widths)), widths)


def background_of(case: Case, count: int) -> NDArray[np.float64]:
    """Rows spread evenly over the predictions, so that their mean is near that of all."""
    candidates = case.usual.features[case.some_of(case.usual.rows, CANDIDATES)]
    if len(candidates) <= count:
        return candidates
    predicted = case.predict(candidates)
    ranked = np.lexsort((predicted.max(axis=1), predicted.argmax(axis=1)))
    return candidates[ranked[(2 * np.arange(count) + 1) * len(ranked) // (2 * count)]]


def exactness(owners: NDArray[np.int64], n_background: int) -> str:
    if is_enumerated(owners, n_background):
        return "Every combination of the columns was tried."
    return "They are estimated from random orders of the columns, but add up exactly."
