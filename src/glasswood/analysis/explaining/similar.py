"""Which training rows does the forest treat as it does these?"""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.contributions import Attribution
from glasswood.analysis.explaining.asked import Asked
from glasswood.analysis.explaining.difference import differing
from glasswood.analysis.phrases import on_the_remainder
from glasswood.errors import InputError, check_count
from glasswood.models.lacking import TREES, Lacking
from glasswood.models.neighbours import Matches, block_size, nearest
from glasswood.models.probes import ForestProbe
from glasswood.progress import tracked
from glasswood.results.breakdowns import brief
from glasswood.results.neighbours import MOST_SHOWN, Neighbours
from glasswood.threads import pieces
from glasswood.wording import as_typed, counted, percent

ROWS_TO_WEIGH_BY = 100
MOST_CELLS = 50_000_000
"""Of the neighbours' values: rows, times k, times features."""


def similar(case: Case, X: Any, k: int) -> Neighbours:
    probe = case.probe
    if not isinstance(probe, ForestProbe):
        raise Lacking(TREES)
    if X is None:
        raise InputError("Study.similar needs rows to match. Give X as a file, a frame or a dict.")
    training, asked = case.training, Asked.of(replace(case, condition=None), X)
    candidates = case.pick(training, training.rows.size)
    k = min(check_count("k", k), len(candidates))
    if len(asked.rows) * k > (most := MOST_CELLS // probe.forest.n_features):
        raise InputError(
            f"{k:,} neighbours for each of {asked.words} make {len(asked.rows) * k:,} pairs, and "
            f"the limit for this table is {most:,}. Give fewer rows at a time, or a lower k."
        )
    features = training.features
    if len(candidates) < len(features):
        features = features[candidates]
    rows, found, n_trees = matches(probe, asked, features, k)
    if not len(neighbours := candidates[found]):
        remedy = "Widen where" if case.condition else "Check the table in train="
        raise InputError(f"No training row{case.scope} shares a leaf with these. {remedy}.")
    differs = differing(case.schema, asked.features()[rows], training.features[neighbours])
    actual = case.target.as_written(training.targets[neighbours])
    places = neighbours if training.rows.places is None else training.rows.places[neighbours]
    table = pl.DataFrame({"row": rows, "training_row": places}).with_columns(
        share=n_trees / probe.forest.n_trees, actual=actual, **column_lists(case, differs)
    )
    own = training.rows.frame[neighbours].to_dict() | training.frame[neighbours].to_dict()
    return Neighbours(
        table=table,
        headline=headline(case, asked, table),
        notes=(*asked.notes, *notes_on(case, asked, len(table), k), *on_the_remainder(case)),
        data=pl.DataFrame(own | {actual.name: actual}),
        target=case.target.name,
    )


def matches(probe: ForestProbe, asked: Asked, training: NDArray[np.float64], k: int) -> Matches:
    def match(block: slice) -> Matches:
        found = nearest(probe, asked.features(block), training, k)
        return found._replace(rows=found.rows + block.start)

    blocks = pieces(len(asked.rows), block_size(probe))
    if len(blocks) == 1:  # whose own bar then shows
        return match(blocks[0])
    found = tracked(map(match, blocks), len(blocks), "Looking for similar rows")
    return Matches(*map(np.concatenate, zip(*found, strict=True)))


def column_lists(case: Case, differs: NDArray[np.bool_]) -> dict[str, pl.Series]:
    """The columns that contribute most come first, or ids would head every list."""
    sample = case.training.features[case.some_of(case.training.rows, ROWS_TO_WEIGH_BY)]
    weights = np.abs(Attribution.choose(case).of(sample).values).sum(axis=(0, 2))
    order, names = np.argsort(-weights, kind="stable"), case.schema.names
    pairs, columns = np.indices(differs.shape, np.uint32).reshape(2, -1)
    named = pl.Series(names, dtype=pl.Enum(names)).gather(order).gather(columns)
    cells = pl.DataFrame({"pair": pairs, "name": named, "flag": differs[:, order].ravel()})
    name, flag = pl.col("name"), pl.col("flag")
    lists = cells.group_by("pair", maintain_order=True)
    return lists.agg(agrees=name.filter(~flag), differs=name.filter(flag)).drop("pair").to_dict()


def headline(case: Case, asked: Asked, table: pl.DataFrame) -> str:
    name, actual = case.target.name, table["actual"]
    if len(asked.rows) > 1:
        best = table.filter(pl.col("row").is_first_distinct())["share"].to_numpy()
        return (
            f"For {asked.words}, the most similar training row{case.scope} typically shares a leaf "
            f"in {percent(float(np.median(best)))} of the trees, at worst in {percent(best.min())}."
        )
    if case.target.classes is not None:
        commonest = max(actual.unique(maintain_order=True), key=actual.to_list().count)
        count = int((actual == commonest).sum())
        outcome = f"is {as_typed(commonest)}" + f" in {count:,}" * (count < len(actual))
    elif (low := brief(actual.min())) == (high := brief(actual.max())):
        outcome = f"is {low}"
    else:
        outcome = f"runs from {low} to {high}"
    return (
        f"In the {counted(len(table), 'most similar training row')}{case.scope}, {name} {outcome}; "
        f"the closest shares a leaf with this row in {percent(table['share'][0])} of the trees."
    )


def notes_on(case: Case, asked: Asked, n_pairs: int, k: int) -> list[str]:
    notes = [
        "Rows are numbered from 0: row within X, and training_row within the table that the model "
        "was fitted on. All of their values are in .data."
    ]
    if (rows := case.training.rows).portion:
        notes.append(f"Only a sample of the {rows.total:,} training rows was searched.")
    if n_pairs < k * len(asked.rows):
        notes.append(f"Some rows have fewer than {k:,} neighbours, since no more share a leaf.")
    if n_pairs > MOST_SHOWN:
        notes.append(f"Of the {n_pairs:,} pairs in .table, the first {MOST_SHOWN} are laid out.")
    return notes + ["The chart is for the first row."] * (len(asked.rows) > 1)
