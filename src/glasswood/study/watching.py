"""Has the world changed since the model learned it?"""

from typing import Any

from glasswood.analysis.trust.diagnosis import diagnose
from glasswood.analysis.trust.drift import drift
from glasswood.results.diagnosis import Diagnosis
from glasswood.results.drift import Drift
from glasswood.study.core import Core


class Watching(Core):
    def drift(self, new: Any = None) -> Drift:
        """How the validation rows differ from the training rows, column by column, worst first.

        Args:
            new: A file or frame to compare instead, as `predict` takes it. It needs no target.
        """
        return drift(self._case, new)

    def diagnose(self) -> Diagnosis:
        """Tell overfitting from a changed world, new groups or too little signal."""
        return diagnose(self._case)
