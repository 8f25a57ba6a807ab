"""Which rows judge the columns."""

from typing import Literal, TypeAlias

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.importance.rises import Sample
from glasswood.errors import InputError
from glasswood.models.lacking import TRAINING_ROWS
from glasswood.models.learner import Part
from glasswood.wording import counted

On: TypeAlias = Literal["auto", "validation", "out-of-bag"]

FEW_ROWS = 500
FEWEST_VOTERS = 5
"""With fewer trees for each row, out-of-bag predictions are those of a much worse forest."""


def sample_for(case: Case, rows: int, on: On) -> Sample:
    if on == "out-of-bag":
        if not case.has_training:
            raise InputError(f"importance(on='out-of-bag') needs {TRAINING_ROWS}.")
        if (sample := out_of_bag(case, rows, 0)) is None:
            raise InputError(
                "on='out-of-bag' needs a forest whose trees are known to have left some rows out, "
                "as with bootstrap=True. Use on='validation'."
            )
        return sample
    is_short = on == "auto" and training_rows_judge_better(case)
    return (is_short and out_of_bag(case, rows, FEWEST_VOTERS)) or dealt(
        case, case.validation, rows
    )


def training_rows_judge_better(case: Case) -> bool:
    """Whether the validation rows are few, and no harder to predict than unseen training rows."""
    return (
        case.is_split_at_random and len(case.pick(case.validation, FEW_ROWS, fewest=0)) < FEW_ROWS
    )


def dealt(case: Case, part: Part, rows: int) -> Sample:
    numbers = case.pick(part, rows, fewest=2)
    if len(numbers) < 2:
        raise InputError("Only one row was held out, and importance needs two. Hold out more.")
    return Sample(part, case.random().permutation(numbers))


def out_of_bag(case: Case, rows: int, fewest_voters: int) -> Sample | None:
    part, numbers, _ = dealt(case, case.training, rows)
    if (voters := case.voters(numbers)) is None:
        return None
    counts = voters.sum(axis=0)
    if np.count_nonzero(counts) < 2 or counts.mean() < fewest_voters:
        return None
    return Sample(part, numbers[counts > 0], voters[:, counts > 0])


def described(case: Case, sample: Sample) -> str:
    kind = "validation" if sample.part is case.validation else "training"
    return counted(len(sample.numbers), f"{kind} row") + case.scope
