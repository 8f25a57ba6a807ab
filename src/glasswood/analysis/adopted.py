"""The Case of a model that was fitted elsewhere."""

from dataclasses import dataclass, field
from typing import Any, Self

from glasswood.analysis.case import Case
from glasswood.models.adopting.adopted import Adopted
from glasswood.models.lacking import OWN_FIT_ONLY
from glasswood.models.learner import Fitted
from glasswood.models.model import Model
from glasswood.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class AdoptedCase(Case):
    fitted: Fitted = field(init=False, default=OWN_FIT_ONLY)
    adopted: Adopted = field(kw_only=True)

    @classmethod
    def around(cls, model: Any, X: Any, y: Any, train: Any, seed: int, *, is_log: bool) -> Self:
        adopted, validation = Adopted.of(model, X, y, train, seed, is_log=is_log)
        held_out = f"the {counted(validation.rows.size, 'validation row')}"
        return cls(validation=validation, held_out=held_out, adopted=adopted)

    @property
    def subject(self) -> Adopted:
        return self.adopted

    @property
    def noun(self) -> str:
        return "model"

    @property
    def time(self) -> None:
        return None

    @property
    def calibrated(self) -> Model:
        return self.adopted.calibrated
