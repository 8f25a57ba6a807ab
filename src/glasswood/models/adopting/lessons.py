"""Fitting an adopted model again."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.data.target import Target
from glasswood.models.adopting.predictors import widened
from glasswood.models.lacking import Lacking
from glasswood.models.model import Predictor
from glasswood.models.rivals import labels_of, seeded


class Lesson(NamedTuple):
    """What a like model is fitted on, and how it is to differ."""

    features: NDArray[np.float64]
    targets: NDArray[Any]
    target: Target
    seed: int | None
    most_trees: int | None

    @property
    def y(self) -> NDArray[Any]:
        labels = labels_of(self.target)
        return self.targets if labels is None else labels[self.targets]

    def unfitted(self, model: Any, usual_seed: int) -> Any:
        """Boosting keeps its trees, since with fewer it would be another model."""
        if not hasattr(model, "get_params"):
            raise Lacking("a model that scikit-learn can clone and fit again. Give it get_params")
        copy = seeded(model, usual_seed)
        settings, changes = copy.get_params(), dict[str, Any]()
        for name, value in settings.items():
            owner, _, own_name = name.rpartition("__")
            is_bagged = f"{owner}__bootstrap".removeprefix("__") in settings
            if own_name == "random_state" and self.seed is not None:
                changes[name] = self.seed
            elif own_name == "n_estimators" and is_bagged and self.most_trees:
                changes[name] = min(value, self.most_trees)
            elif own_name == "max_samples" and isinstance(value, int):
                changes[name] = min(value, len(self.targets))
            elif own_name == "oob_score":
                changes[name] = False
        return copy.set_params(**changes)

    def for_every_class(self, predictor: Predictor, fitted: Any) -> Predictor:
        if (labels := labels_of(self.target)) is None:
            return predictor
        places = np.array(list(map(labels.tolist().index, fitted.classes_)))
        return widened(predictor, places, len(labels))
