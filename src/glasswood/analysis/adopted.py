"""The Case of a model that was fitted elsewhere."""

from dataclasses import dataclass, field
from typing import Any, Self

from glasswood.analysis.case import Case
from glasswood.models.adopting.adopted import Adopted
from glasswood.models.lacking import OWN_FIT_ONLY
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
