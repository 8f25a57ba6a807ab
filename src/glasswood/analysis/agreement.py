"""Do the held-out rows rank models as the outside world does?"""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any, Literal, NamedTuple, Self, TypeAlias, get_args

import polars as pl

from glasswood.errors import InputError, listing
from glasswood.estimators.parameters import check_choice
from glasswood.results.comparison import Agreement
from glasswood.wording import counted

Better: TypeAlias = Literal["lower", "higher"]

FEWEST_TO_CONVINCE = 4
"""Fewer models fall into the same order by luck more than one time in twenty."""


class Outside(NamedTuple):
    scores: dict[str, float]
    better: str

    @classmethod
    def of(cls, scores: Any, better: Better | None, models: list[str]) -> Self | None:
        """From scores by name, or one for each model in order."""
        if scores is None:
            return None
        if better is None:
            raise InputError("Say which outside scores are better: better='lower' or 'higher'.")
        if not hasattr(scores, "items"):
            values = list(scores) if isinstance(scores, Iterable) else []
            if len(values) != len(models):
                raise InputError(f"outside needs a score for each of {listing(models)}, or a dict.")
            scores = dict(zip(models, values, strict=True))
        for name, score in scores.items():
            if not (isinstance(score, Real) and math.isfinite(score)):
                raise InputError(f"The outside score of {name!r} must be a number, not {score!r}.")
        if len(scores) < 2:
            raise InputError("A ranking takes outside scores for at least two models. Add more.")
        numbers = {str(name): float(score) for name, score in scores.items()}
        return cls(numbers, check_choice("better", better, get_args(Better)))


def agreement(
    scores: pl.DataFrame, gaps: pl.DataFrame, metric: str, axis_label: str, outside: Outside
) -> Agreement:
    """`scores` has the best model first."""
    sign, known = 1 if outside.better == "lower" else -1, list(outside.scores)

    def elsewhere(column: str) -> pl.Expr:
        return pl.col(column).replace_strict(outside.scores, return_dtype=pl.Float64)

    table = scores.filter(pl.col("model").is_in(known)).select("model", metric, f"{metric}_se")
    table = table.with_columns(
        outside=elsewhere("model"),
        rank=pl.col(metric).rle_id().cast(pl.Int64).rank("min"),
        outside_rank=(sign * elsewhere("model")).rank("min"),
    )
    pairs = gaps.filter(pl.col("better").is_in(known), pl.col("worse").is_in(known))
    pairs = pairs.with_columns(lead=sign * (elsewhere("worse") - elsewhere("better")))
    pairs = pairs.filter(pl.col("lead") != 0, pl.col("gap") != 0)
    swapped = pairs.filter(pl.col("lead") < 0)
    notes = [
        f"{better!r} beats {worse!r} here, {'by what could be' if is_chance else 'by more than'} "
        "chance, but loses to it outside."
        for better, worse, _, _, is_chance, _ in swapped.sort("could_be_chance").head(10).rows()
    ]
    if len(table) < FEWEST_TO_CONVINCE:
        notes.append(f"So few models can agree by luck. Compare at least {FEWEST_TO_CONVINCE}.")
    if n_tied := math.comb(len(table), 2) - len(pairs):
        notes.append(f"Left out {counted(n_tied, 'pair')} with equal scores.")
    return Agreement(
        table=table,
        headline=headline(len(table), pairs, swapped),
        notes=tuple(notes),
        is_same_order=swapped.is_empty() and not pairs.is_empty(),
        axis_labels=(axis_label, f"Outside score; {outside.better} is better"),
    )


def headline(n_models: int, pairs: pl.DataFrame, swapped: pl.DataFrame) -> str:
    if pairs.is_empty():
        return "No two models differ both here and outside, so there is no ranking to check."
    if swapped.is_empty():
        return f"The held-out rows rank the {n_models} models as the outside scores do."
    said = f"The outside scores reverse {len(swapped)} of {counted(len(pairs), 'pair')} of models"
    if swapped["could_be_chance"].all():
        return f"{said}, but only where the gap on the held-out rows could be chance."
    return f"{said}, and not just close ones: the held-out rows are a poor guide to those scores."
