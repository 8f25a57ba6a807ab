"""Checking scikit-learn's parameters, and turning them into the grower's numbers."""

import math
from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array, check_random_state, column_or_1d

from glasswood.data.encoding.schema import Schema
from glasswood.data.gate import group_numbers
from glasswood.errors import InputError, check_count, listing, unknown_column
from glasswood.estimators.inputs import as_series, positional
from glasswood.kernels.pruning import Pruning
from glasswood.kernels.workspace import Rules
from glasswood.spelling import Speller
from glasswood.threads import available_cores

MAX_ROWS = 500_000_000
MAX_FEATURES = 1_000_000
"""Ranks, sums and positions in a row must fit 32 bits."""

ROUNDING = 1e-12
"""A gain this near a threshold meets it, as each of a pruning path's own values must."""

AUTO_SHARE, AUTO_ROOTS = 0.7, 4
"""For classes, "auto" draws no more than this many times the square root."""

OWN_RULES = "auto", "half"
"""Under these, a root that has a decisive cut is offered every feature."""

FEATURE_RULES: dict[str, Callable[[int], float]] = {
    "sqrt": math.sqrt,
    "log2": math.log2,
    "half": lambda count: count / 2,
    "auto": lambda count: math.ceil(round(AUTO_SHARE * count, 6)),
}

LIMITS = {
    "min_samples_leaf": 1,
    "min_samples_split": 2,
    "min_weight_fraction_leaf": 0,
    "max_depth": None,
    "max_leaf_nodes": None,
    "min_impurity_decrease": 0,
    "ccp_alpha": 0,
    "max_features": "auto",
}
"""Whoever changes one of these has chosen how the trees are to be held back."""


def resolve_rules(settings: dict[str, Any], n_rows: int, n_features: int, n_targets: int) -> Rules:
    if n_rows * n_targets > MAX_ROWS or n_features > MAX_FEATURES:
        raise InputError(
            f"The table has {n_rows * n_targets:,} targets in all and {n_features:,} features; the "
            f"limits are {MAX_ROWS:,} and {MAX_FEATURES:,}. Fit on part of it."
        )

    def rows(name: str, least: int) -> int:
        count = count_or_share(name, settings[name], n_rows, math.ceil, least)
        return min(count * n_targets, MAX_ROWS)  # a row stands once for each target

    if isinstance(leaf := settings["min_samples_leaf"], float) and leaf == 1:
        raise InputError("min_samples_leaf=1.0 would be every row. For one row, pass 1.")
    return Rules(
        max_features=resolve_max_features(
            settings["max_features"], n_features, "class_weight" in settings
        ),
        min_leaf=rows("min_samples_leaf", least=1),
        min_split=rows("min_samples_split", least=2),
        max_depth=min(limit("max_depth", settings, 1), limit("max_leaf_nodes", settings, 2) - 1),
        random_cuts=check_choice("splitter", settings["splitter"], ("best", "random")) == "random",
        is_exact=settings["is_exact"] and settings["splitter"] == "best",
        min_weight_share=check_amount("min_weight_fraction_leaf", settings, most=0.5),
    )


def resolve_shrinkage(settings: dict[str, Any]) -> bool:
    """Constraints, class weights and Poisson's deviance all ask for more than the least error."""
    given = settings["shrinkage"]
    if isinstance(given, str):
        check_choice("shrinkage, unless it is True or False,", given, ["auto"])
        given = all(settings[name] == value for name, value in LIMITS.items())
    has_terms = any(settings.get(name) is not None for name in ("monotonic_cst", "class_weight"))
    return check_flag("shrinkage", given) and not has_terms and settings["criterion"] != "poisson"


def resolve_pruning(settings: dict[str, Any]) -> Pruning | None:
    pruning = Pruning(
        min_gain=check_amount("min_impurity_decrease", settings) * (1 - ROUNDING),
        max_splits=limit("max_leaf_nodes", settings, 2) - 1,
        cost_of_split=check_amount("ccp_alpha", settings) * (1 + ROUNDING),
    )
    return None if pruning == (0, MAX_ROWS - 1, 0) else pruning


def resolve_signs(constraints: Any, schema: Schema | None, n_features: int) -> NDArray[np.int32]:
    """From a sign for each column, or a mapping from some columns' names."""
    names = schema.names if schema else positional(n_features)
    if isinstance(constraints, Mapping):
        constraints = Speller(names)({str(name): sign for name, sign in constraints.items()})
        if unknown := [name for name in constraints if name not in names]:
            raise unknown_column(unknown[0], names)
        constraints = [constraints.get(name, 0) for name in names]
    given = np.asarray(constraints)
    if given.shape != (len(names),):
        raise InputError(
            f"monotonic_cst has shape {given.size} but the input data X has {len(names)} features."
        )
    if not np.isin(given, (-1, 0, 1)).all():
        raise InputError("monotonic_cst must be None or an array-like of -1, 0 or 1.")
    if schema is None:
        return given.astype(np.int32)
    signs = np.zeros(n_features, np.int32)
    for (name, span), sign in zip(schema.features_of.items(), given, strict=True):
        if sign and (span.stop - span.start > 1 or span.start in schema.categories):
            raise InputError(
                f"monotonic_cst cannot hold for {name!r}, which is a date or has unordered levels. "
                "Pass it as numbers or as an ordered category."
            )
        signs[span] = sign
    return signs


def resolve_groups(groups: Any, n_rows: int) -> NDArray[np.int64]:
    if isinstance(groups, str):
        raise InputError(f"groups takes a label for each row, such as table[{groups!r}].")
    labels = column_or_1d(groups)
    if len(labels) != n_rows:
        raise InputError(
            f"groups has {len(labels):,} labels; give one for each of {n_rows:,} rows."
        )
    return group_numbers(as_series(labels).alias("groups"))


def resolve_max_features(value: object, n_features: int, has_classes: bool = False) -> int:
    if value is None:
        return n_features
    if isinstance(value, str):
        rule = FEATURE_RULES[check_choice("max_features", value, FEATURE_RULES)]
        most = AUTO_ROOTS * math.sqrt(n_features) if has_classes and value == "auto" else math.inf
        return max(1, int(min(rule(n_features), most)))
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


def limit(name: str, settings: dict[str, Any], least: int) -> int:
    value = settings[name]
    return MAX_ROWS if value is None else min(check_count(name, value, least), MAX_ROWS)


def check_amount(name: str, settings: dict[str, Any], most: float = math.inf) -> float:
    if not (isinstance(value := settings[name], Real) and 0 <= float(value) <= most):
        extent = "of at least 0" if most == math.inf else f"from 0 to {most}"
        raise InputError(f"{name} must be a number {extent}, not {value!r}.")
    return float(value)


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be {listing(choices, 'or')}, not {value!r}.")
    return value


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)
