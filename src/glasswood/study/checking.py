"""What is wrong with the data, or with the test?"""

from glasswood.analysis.trust.gathering import gather
from glasswood.results.findings import Findings
from glasswood.study.core import Core


class Checking(Core):
    def findings(self) -> Findings:
        """Leaks, drift, trends and oddities of the data, the costliest first, with next steps."""
        return gather(self._case)
