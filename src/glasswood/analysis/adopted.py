"""The Case of a model that was fitted elsewhere."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from glasswood.analysis.case import Case
from glasswood.models.adopting.adopted import Adopted
from glasswood.models.adopting.narrowing import narrowed
from glasswood.models.lacking import OWN_FIT_ONLY, TRAINING_ROWS, Lacking
from glasswood.models.learner import Fitted, Part
from glasswood.wording import counted

ENCODED_WHEN_READ: Any = property(lambda case: case.adopted.validation)


@dataclass(frozen=True, eq=False, repr=False)
class AdoptedCase(Case):
    fitted: Fitted = field(init=False, default=OWN_FIT_ONLY)
    validation: Part = field(init=False, default=ENCODED_WHEN_READ)
    adopted: Adopted = field(kw_only=True)

    @classmethod
    def around(cls, adopted: Adopted) -> Self:
        held_out = f"the {counted(adopted.valid.y.count(), 'validation row')}"
        return cls(held_out=held_out, adopted=adopted)

    @property
    def subject(self) -> Adopted:
        return self.adopted

    @property
    def noun(self) -> str:
        return "model"

    @property
    def is_split_by_chance(self) -> bool:
        return False

    @property
    def time(self) -> None:
        return None

    @property
    def criterion(self) -> str | None:
        return getattr(self.adopted.source.model, "criterion", None)

    def with_only(self, columns: Collection[str], **settings: int) -> Self:
        return self.around(narrowed(self.adopted, columns))

    def folds(self, count: int, most_rows: int) -> Iterator[Self]:
        """Like models, each judged on the training rows that it was not fitted on."""
        if self.adopted.train is None:
            raise Lacking(TRAINING_ROWS)
        known = self.adopted.train.known
        rows = self.sample(len(known.y), most_rows)
        folds = self.random().permutation(len(rows)) % count
        for fold in np.unique(folds):
            learnt, checked = known.take(rows[folds != fold]), known.take(rows[folds == fold])
            inner = replace(self.adopted, train=learnt, valid=checked)
            yield self.around(narrowed(inner, self.schema.names))
