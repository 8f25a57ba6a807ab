"""What is said twice, and what can go?"""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.likeness import ALIKE
from glasswood.analysis.redundancy import redundancy
from glasswood.analysis.simplify import simplify
from glasswood.analysis.summary import notes_on
from glasswood.errors import InputError
from glasswood.report.calls import call_of
from glasswood.results.redundancy import Redundancy, Simplification
from glasswood.study.core import Core


class Reducing(Core):
    _simplifications: tuple[Simplification, ...] = ()  # that led to this Study

    def redundancy(
        self, *, threshold: float = ALIKE, rows: int | None = None, where: Any = None
    ) -> Redundancy:
        """Groups of near-duplicate columns, and how well the others predict each column.

        Args:
            threshold: The likeness, from 0 to 1, that every two columns of a group reach.
            rows: The size of the sample. By default 1,000 for likeness and 2,000 for predicting.
            where: A condition on the rows, as SQL text or a Polars expression.
        """
        return redundancy(self._case.where(where), threshold, rows)

    def simplify(
        self, *, keep: str | Sequence[str] = (), tolerance: float = 0.01, where: Any = None
    ) -> Self:
        """A new Study without the columns that the model can spare. See its `simplification`.

        Args:
            keep: Columns that must stay.
            tolerance: The share by which all the drops together may raise the error.
            where: The rows on which the score must hold. The model still learns from all.
        """
        keep = self._spelt(keep)
        design = None if isinstance(self._case, AdoptedCase) else self._design
        case, result = simplify(self._case.where(where), design, keep, tolerance)
        simpler = copy(self)
        for name in vars(self):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(simpler, name)
        simpler._case = case
        if design and result.dropped:
            simpler._design = replace(design, chose_columns=True)
        asked = {"keep": keep, "tolerance": tolerance, "where": where}
        simpler._call = call_of(self.simplify, f"{self._call}.simplify", asked)
        simpler._simplifications = steps = *self._simplifications, result
        simpler.notes = [*notes_on(case, self._trials), *(it.summary for it in steps)]
        return simpler

    @property
    def simplification(self) -> Simplification:
        """Of a Study that `simplify` returned: which columns went, and what that cost."""
        if not self._simplifications:
            raise InputError("Nothing was simplified. Ask the Study that simplify() returns.")
        return self._simplifications[-1]
