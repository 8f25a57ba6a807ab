"""Finding a category that the user's table already holds as columns of 0 and 1."""

import re
from collections.abc import Iterator
from os.path import commonprefix

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.importance.rises import Floats
from glasswood.data.encoding.columns import NumberColumn
from glasswood.data.encoding.schema import Schema

ROWS = 1_000
FEWEST_MISSED = 12
"""Rare flags may never meet by chance. A set's would have met this often, were they unrelated."""

FIRST_WORD = re.compile(r"[^\W\d_]*")


def one_hot_sets(case: Case) -> list[tuple[str, tuple[str, ...]]]:
    """A name for each set, and its columns."""
    found, features = [], case.usual.features[case.some_of(case.usual.rows, ROWS)]
    for run in exclusive_runs(case.schema, features):
        counts, names = np.array(list(run.values())), tuple(run)
        if (counts.sum() ** 2 - counts @ counts) / (2 * len(features)) >= FEWEST_MISSED:
            stem = commonprefix(names).rstrip("0123456789 _=.-")  # noqa: RUF071 (not paths)
            found.append((f"{stem or names[0]} ({len(names):,} columns)", names))
    return found


def exclusive_runs(schema: Schema, features: Floats) -> Iterator[dict[str, int]]:
    """Successive flags whose names begin alike and that share no row, with their counts of 1s."""
    is_flag = ((features == 0) | (features == 1) | np.isnan(features)).all(axis=0)
    run: dict[str, int] = {}
    word, is_taken = None, np.zeros(len(features), np.bool_)
    for column, span in zip(schema.columns, schema.features_of.values(), strict=True):
        if not (is_flag[span.start] and isinstance(column, NumberColumn)):
            continue
        is_set, own = features[:, span.start] == 1, FIRST_WORD.findall(column.name)[0]
        if own != word or (is_set & is_taken).any():
            yield run
            run, word, is_taken = {}, own, np.zeros_like(is_taken)
        run[column.name] = int(is_set.sum())
        is_taken |= is_set
    yield run
