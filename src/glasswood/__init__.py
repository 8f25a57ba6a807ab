"""Glasswood: a table goes in; a fast random forest and a plain account of it come out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from glasswood.errors import DataWarning, InputError

if TYPE_CHECKING:
    from glasswood.analysis.components import components
    from glasswood.analysis.decisions.moves import Scale, Shift
    from glasswood.analysis.inspection import inspect
    from glasswood.analysis.tree import show_tree
    from glasswood.data.joining.specs import Join
    from glasswood.data.reading.loading import read
    from glasswood.estimators.bagging import BaggingClassifier, BaggingRegressor
    from glasswood.estimators.components import PCA
    from glasswood.estimators.encoder import Encoder
    from glasswood.estimators.forests import (
        ExtraTreesClassifier,
        ExtraTreesRegressor,
        RandomForestClassifier,
        RandomForestRegressor,
    )
    from glasswood.estimators.trees import DecisionTreeClassifier, DecisionTreeRegressor
    from glasswood.models.model import Model
    from glasswood.results.result import Result
    from glasswood.store.exporting import onnx_inputs, to_onnx
    from glasswood.store.saving import load
    from glasswood.study import Study

__all__ = [
    "PCA",
    "BaggingClassifier",
    "BaggingRegressor",
    "DataWarning",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "Encoder",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "InputError",
    "Join",
    "Model",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "Result",
    "Scale",
    "Shift",
    "Study",
    "components",
    "inspect",
    "load",
    "onnx_inputs",
    "read",
    "show_tree",
    "to_onnx",
]
__version__ = "0.1.0"

# Names load on first use, so that `glasswood --help` waits for neither Numba nor scikit-learn.
_HOMES = {
    "BaggingClassifier": "estimators.bagging",
    "BaggingRegressor": "estimators.bagging",
    "DecisionTreeClassifier": "estimators.trees",
    "DecisionTreeRegressor": "estimators.trees",
    "ExtraTreesClassifier": "estimators.forests",
    "ExtraTreesRegressor": "estimators.forests",
    "Encoder": "estimators.encoder",
    "RandomForestClassifier": "estimators.forests",
    "RandomForestRegressor": "estimators.forests",
    "Join": "data.joining.specs",
    "Model": "models.model",
    "PCA": "estimators.components",
    "Result": "results.result",
    "Scale": "analysis.decisions.moves",
    "Shift": "analysis.decisions.moves",
    "Study": "study",
    "components": "analysis.components",
    "show_tree": "analysis.tree",
    "inspect": "analysis.inspection",
    "load": "store.saving",
    "onnx_inputs": "store.exporting",
    "read": "data.reading.loading",
    "to_onnx": "store.exporting",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'glasswood' has no attribute {name!r}")
        return getattr(import_module(f"glasswood.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
