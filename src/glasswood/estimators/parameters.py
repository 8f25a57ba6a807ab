"""Checking scikit-learn's parameters, and turning them into the grower's numbers."""

import math
from collections.abc import Callable, Collection
from functools import cache
from numbers import Integral, Real
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array, check_random_state

from glasswood.errors import InputError, check_count, listing
from glasswood.kernels.workspace import Rules

MAX_ROWS = 500_000_000
MAX_FEATURES = 1_000_000
"""Ranks, sums and positions in a row must fit 32 bits."""

FEATURE_RULES: dict[str, Callable[[int], float]] = {
    "sqrt": math.sqrt,
    "log2": math.log2,
    "auto": lambda count: count / 2,
}

available_cores = cache(joblib.cpu_count)  # heeds container limits, but reads files to do so


def resolve_rules(parameters: dict[str, Any], n_rows: int, n_features: int) -> Rules:
    if n_rows > MAX_ROWS or n_features > MAX_FEATURES:
        raise InputError(
            f"The table has {n_rows:,} rows and {n_features:,} features; the limits are "
            f"{MAX_ROWS:,} and {MAX_FEATURES:,}. Fit on part of it."
        )

    def rows(name: str, least: int) -> int:
        return min(count_or_share(name, parameters[name], n_rows, math.ceil, least), MAX_ROWS)

    depth = parameters["max_depth"]
    return Rules(
        max_features=resolve_max_features(parameters["max_features"], n_features),
        min_leaf=rows("min_samples_leaf", least=1),
        min_split=rows("min_samples_split", least=2),
        max_depth=MAX_ROWS if depth is None else min(check_count("max_depth", depth), MAX_ROWS),
        random_cuts=check_choice("splitter", parameters["splitter"], ("best", "random"))
        == "random",
    )


def resolve_max_features(value: object, n_features: int) -> int:
    if value is None:
        return n_features
    if isinstance(value, str):
        rule = FEATURE_RULES[check_choice("max_features", value, FEATURE_RULES)]
        return max(1, int(rule(n_features)))
    return min(count_or_share("max_features", value, n_features, math.floor), n_features)


def resolve_draws(max_samples: object, n_rows: int, *, replace: bool) -> int:
    if max_samples is None:
        return n_rows
    if replace and isinstance(max_samples, float) and 1 < max_samples < math.inf:
        max_samples = int(max_samples * n_rows)
    n_draws = count_or_share("max_samples", max_samples, n_rows, math.floor)
    if n_draws > (MAX_ROWS if replace else n_rows):
        limit = f"{MAX_ROWS:,}" if replace else f"the {n_rows:,} rows, without a bootstrap"
        raise InputError(f"max_samples is {n_draws:,}, but it cannot exceed {limit}.")
    return n_draws


def resolve_threads(n_jobs: object) -> int:
    """None and -1 mean every core, -2 all but one, and so on."""
    if n_jobs is None:
        return int(available_cores())
    if not isinstance(n_jobs, Integral) or int(n_jobs) == 0:
        raise InputError(f"n_jobs must be a number of threads, or -1 for all, not {n_jobs!r}.")
    return int(n_jobs) if int(n_jobs) > 0 else max(1, int(available_cores()) + 1 + int(n_jobs))


def resolve_seed(random_state: Any) -> int:
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    return check_count("random_state", random_state, least=0)


def resolve_weights(sample_weight: Any, n_rows: int) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, sample_weight)
    weights: NDArray[np.float64] = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise InputError(
            f"sample_weight has shape {weights.shape}; give one for each of {n_rows:,} rows."
        )
    if weights.min() < 0:
        raise InputError(
            f"sample_weight[{weights.argmin()}] is negative. Use 0 to leave a row out."
        )
    if not weights.any():
        raise InputError("Every sample_weight is zero. At least one weight must be above zero.")
    return weights


def count_or_share(
    name: str, value: object, whole: int, rounding: Callable[[float], int], least: int = 1
) -> int:
    if isinstance(value, Integral):
        return check_count(name, value, least)
    if not (isinstance(value, Real) and 0 < float(value) <= 1):
        raise InputError(
            f"{name} must be a whole number, or a share above 0 and up to 1, not {value!r}."
        )
    return max(least, rounding(float(value) * whole))


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be {listing(choices, 'or')}, not {value!r}.")
    return value


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)
