"""Why these predictions, for the rows of a Dask DataFrame?"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.contributions import Attribution, Method
from glasswood.analysis.explaining.explain import as_given
from glasswood.data.target import Target
from glasswood.errors import InputError
from glasswood.models.learner import FOREST


class LazyExplanation(NamedTuple):
    """As an Explanation has them, but `values` and `prediction` are Dask arrays."""

    values: Any
    baseline: Any
    prediction: Any
    columns: list[str]


def explain_partitions(
    case: Case, X: Any, method: Method | None, rows: int | None, apart: bool
) -> LazyExplanation:
    if rows is not None or case.condition:
        raise InputError(
            "For a Dask DataFrame, use its own sample() or query(), not rows or where."
        )
    attribution, model = Attribution.choose(case, method, apart=apart), case.subject.model(FOREST)
    baseline, _ = attribution.of(case.validation.features[:1])
    return LazyExplanation(
        model.answer(partial(credits_of, attribution, case.target), X, {}),
        as_given(case.target, baseline),
        model.answer(partial(outputs_of, model.predictor.predict, case.target), X, {}),
        attribution.names,
    )


def credits_of(attribution: Attribution, target: Target, features: NDArray[np.float64]) -> Any:
    return as_given(target, attribution.of(features).values)


def outputs_of(predict: Any, target: Target, features: NDArray[np.float64]) -> Any:
    return as_given(target, predict(features))
