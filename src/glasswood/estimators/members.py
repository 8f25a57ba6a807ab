"""Any scikit-learn model's predictions, in the shape that a forest gives them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def outputs_of(model: Any, X: Any, labels: NDArray[Any] | None) -> NDArray[np.float64]:
    """(rows, outputs): numbers, or a chance for each label, be it one that the model never met.

    A classifier with no probabilities gives all of the chance to the class that it predicts.
    """
    if labels is None:
        return np.asarray(model.predict(X), np.float64).reshape(X.shape[0], -1)
    if not hasattr(model, "predict_proba"):
        return np.asarray(np.equal.outer(model.predict(X), labels), np.float64)
    shares, order = np.zeros((X.shape[0], len(labels))), np.argsort(labels)
    shares[:, order[np.searchsorted(labels, model.classes_, sorter=order)]] = model.predict_proba(X)
    return shares
