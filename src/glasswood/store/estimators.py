"""The layout of an estimator: its class, its parameters and its fitted members."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from glasswood.estimators import forests, trees
from glasswood.estimators.structure import Census
from glasswood.estimators.targets import Classifier
from glasswood.forest.model import Forest, is_split
from glasswood.store.calibrations import CALIBRATION, check_calibration
from glasswood.store.codecs import (
    COUNT,
    NUMBER,
    SCALAR,
    TEXT,
    Codec,
    array,
    by_name,
    checked,
    converted,
    expect,
    many,
    optional,
    record,
    word,
)
from glasswood.store.container import require
from glasswood.store.schemas import SCHEMA, count_features
from glasswood.store.trees import FOREST

FAMILIES: dict[str, Any] = {
    "DecisionTreeRegressor": trees.DecisionTreeRegressor,
    "DecisionTreeClassifier": trees.DecisionTreeClassifier,
    "RandomForestRegressor": forests.RandomForestRegressor,
    "RandomForestClassifier": forests.RandomForestClassifier,
    "ExtraTreesRegressor": forests.ExtraTreesRegressor,
    "ExtraTreesClassifier": forests.ExtraTreesClassifier,
}
"""The only classes that a file can name."""

FAMILY_NAMES = {family: name for name, family in FAMILIES.items()}

MEMBERS = {
    "forest": "forest_",
    "schema": "schema_",
    "n_columns": "n_features_in_",
    "names": "feature_names_in_",
    "oob_score": "oob_score_",
    "calibration": "calibration_",
}
"""The file's keys, and the estimator's attributes. Null stands for an attribute that it lacks."""

LABEL_TYPES = {
    name: np.dtype(name)
    for name in (
        *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
        *("float16", "float32", "float64", "str", "object"),
        *(f"datetime64[{unit}]" for unit in ("D", "s", "ms", "us", "ns")),
    )
}


def write_setting(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {"pairs": [[SCALAR.write(key), write_setting(it)] for key, it in value.items()]}
    if np.iterable(value) and not isinstance(value, str):
        return [write_setting(it) for it in value]
    return SCALAR.write(value)


def read_setting(found: Any) -> Any:
    if isinstance(found, dict) and "pairs" in found:
        return {SCALAR.read(key): read_setting(it) for key, it in expect(found["pairs"], list)}
    return list(map(read_setting, found)) if isinstance(found, list) else SCALAR.read(found)


def as_data(parameter: Any) -> Any:
    """A metric or a generator has done its work in the fit, and code cannot be kept."""
    if isinstance(parameter, np.random.RandomState):
        return None
    return True if callable(parameter) else parameter


def stored_labels(labels: NDArray[Any]) -> SimpleNamespace:
    kind = labels.dtype.kind
    name = "str" if kind in "UT" else labels.dtype.name
    require(name in LABEL_TYPES, f"its classes are of the type {labels.dtype}")
    return SimpleNamespace(type=name, values=labels.astype(np.int64) if kind == "M" else labels)


def stored_estimator(estimator: Any) -> SimpleNamespace:
    require(type(estimator) in FAMILY_NAMES, "it is not one of Glasswood's own trees or forests")
    check_is_fitted(estimator)
    return SimpleNamespace(
        family=FAMILY_NAMES[type(estimator)],
        parameters={name: as_data(it) for name, it in estimator.get_params().items()},
        classes=classes_of(estimator),
        census=at_leaves(getattr(estimator, "_census_", None), estimator.forest_),
        **{key: getattr(estimator, member, None) for key, member in MEMBERS.items()},
    )


def classes_of(estimator: Any) -> list[NDArray[Any]]:
    """Of each target. A regressor has none."""
    classes = getattr(estimator, "classes_", [])
    return classes if isinstance(classes, list) else [classes]


def at_leaves(census: Census | None, forest: Forest) -> Census | None:
    if census is None:
        return None
    is_leaf = ~is_split(forest.trees.nodes)
    return Census(census.sizes[is_leaf], census.impurities[is_leaf])


def at_nodes(census: Census, forest: Forest) -> Census:
    is_leaf = ~is_split(forest.trees.nodes)
    whole = Census(np.zeros(len(is_leaf), np.int64), np.zeros(len(is_leaf)))
    whole.sizes[is_leaf], whole.impurities[is_leaf] = census
    return whole


def restored_estimator(found: SimpleNamespace) -> Any:
    estimator = FAMILIES[found.family](**found.parameters)
    estimator.schema_, estimator.n_outputs_ = None, len(found.classes) or found.forest.n_outputs
    if found.census:
        estimator._census_ = at_nodes(found.census, found.forest)
    for key, member in MEMBERS.items():
        if (value := getattr(found, key)) is not None:
            setattr(estimator, member, value)
    if len(classes := found.classes) == 1:
        estimator.classes_, estimator.n_classes_ = classes[0], len(classes[0])
    elif classes:
        estimator.classes_, estimator.n_classes_ = classes, list(map(len, classes))
    return estimator


def check_members(found: SimpleNamespace) -> None:
    schema, forest, n_columns = found.schema, found.forest, found.n_columns
    require(
        forest.n_features == (count_features(schema) if schema else n_columns)
        and n_columns == (len(schema.columns) if schema else n_columns)
        and (found.names is None or (schema and list(found.names) == schema.names)),
        "a feature has no column",
    )
    sizes = [len(classes) for classes in found.classes]
    require(
        sizes and all(sizes) and sum(sizes) == forest.n_outputs
        if issubclass(FAMILIES[found.family], Classifier)
        else not sizes,
        "an output has no class",
    )
    check_calibration(found.calibration, forest, has_classes=bool(sizes))


SETTING = Codec("setting", write_setting, read_setting)
LABELS = converted(
    record("Labels", type=word(*LABEL_TYPES), values=many(SCALAR)),
    stored_labels,
    lambda found: np.array(found.values, LABEL_TYPES[found.type]),
)
STORED_ESTIMATOR = record(
    "Estimator",
    family=word(*FAMILIES),
    parameters=by_name(SETTING),
    forest=FOREST,
    schema=optional(SCHEMA),
    classes=many(LABELS, list),
    n_columns=COUNT,
    names=optional(many(TEXT, lambda names: np.array(list(names), object))),
    oob_score=optional(NUMBER),
    calibration=CALIBRATION,
    census=optional(record("Census", Census, sizes=array(np.int64), impurities=array(np.float64))),
)
ESTIMATOR = converted(
    checked(STORED_ESTIMATOR, check_members), stored_estimator, restored_estimator
)
