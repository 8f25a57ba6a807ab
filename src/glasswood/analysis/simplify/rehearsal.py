"""How few columns can be chosen well, when there are many to choose from and few rows?

Among thousands, some suit the rows at hand by luck, and then seem to predict those rows better than
the full model does. So the choosing itself is cross-validated: each fold halves the columns by its
own out-of-bag importance, and is checked on rows that had no say.
"""

from collections.abc import Collection
from dataclasses import replace

from glasswood.analysis.case import Case
from glasswood.analysis.simplify.audition import MOST_CHECKED, Audition, inner_cases, quickened
from glasswood.analysis.simplify.casts import Cast, Check
from glasswood.data.splitting.design import Design
from glasswood.progress import tracked

N_SPLITS = 5
ROWS_A_COLUMN = 10
"""With this many, luck matters little."""


def needs_rehearsal(full: Cast) -> bool:
    return len(full.judged.actual) < ROWS_A_COLUMN * len(full.columns)


def fewest_columns(case: Case, design: Design, protected: Collection[str], tolerance: float) -> int:
    learner = quickened(case)
    learner = replace(learner, forest=learner.forest | {"bootstrap": True})
    audition = Audition.on(case, inner_cases(learner, case, design, N_SPLITS))
    cast = audition.full
    fewest = count = len(cast.columns)
    n_halvings = (count - 1).bit_length()
    for _ in tracked(range(n_halvings), n_halvings, "Rehearsing"):
        count = (count + 1) // 2
        cast = audition.with_only({*strongest(it.case, count), *protected} for it in cast.checks)
        if cast.change_from(audition.full).value <= tolerance:
            fewest = count
    return fewest


def strongest(case: Case, count: int) -> list[str]:
    rows = case.some_of(case.training.rows, MOST_CHECKED)
    return Cast([Check(case, rows, is_out_of_bag=True)]).weakest_first[-count:]
