"""The Case of a model that was fitted elsewhere."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from glasswood.analysis.case import Case
from glasswood.analysis.component_views import Components
from glasswood.analysis.components import components_of
from glasswood.analysis.nodes import Sample, describe
from glasswood.analysis.phrases import on_the_remainder
from glasswood.analysis.tree import check_depth
from glasswood.models.adopting.adopted import Adopted
from glasswood.models.lacking import OWN_FIT_ONLY
from glasswood.models.learner import Fitted, Part
from glasswood.results.trees import Tree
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


def validation_components(case: AdoptedCase, *options: Any) -> Components:
    """Where the training rows are not known, the validation rows stand in for them."""
    stand_in = replace(case, adopted=replace(case.adopted, train=case.adopted.valid))
    found = components_of(stand_in, *options)
    source = f"Found from {case.held_out}, without the target."
    return replace(found, notes=(source, *found.notes[1:]))


def adopted_tree(case: AdoptedCase, depth: int, member: int | None) -> Tree:
    forest, rows, member = case.forest, case.usual, member or 0
    criterion = getattr(case.adopted.source.model, "criterion", None)
    sample = Sample(case.schema, rows.frame, rows.features, case.target, rows.targets, criterion)
    which = (
        f"tree {member} of the model's {forest.n_trees:,}" if forest.n_trees > 1 else "the model"
    )
    kind = "training" if case.has_training else "validation"
    note = f"This is the top of {which}. The figures are those of the {kind} rows."
    return describe(forest, member, check_depth(depth), sample, note, *on_the_remainder(case))
