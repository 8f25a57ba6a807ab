"""Is the score too good to be true?"""

from glasswood.analysis.trust.leaks import leakage
from glasswood.results.leakage import Leakage
from glasswood.study.core import Core


class Suspecting(Core):
    def leakage(self) -> Leakage:
        """Columns that may not be known until the outcome is, and the error with and without them.

        Nothing is dropped. Answer each question with `drop=` or `known=` in a new Study.
        """
        return leakage(self._case)
