"""What does one tree ask: a small one of its own, one of the forest's, or an estimator's?"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from glasswood.analysis.case import Case
from glasswood.analysis.nodes import Sample, describe
from glasswood.analysis.phrases import in_a_sample, on_the_remainder, score_in_words
from glasswood.data.encoding.columns import DateColumn
from glasswood.data.encoding.expansion import count_unordered_levels
from glasswood.data.encoding.measures import MOST_LEVELS, number_columns
from glasswood.data.encoding.recipe import Recipe
from glasswood.data.encoding.schema import Schema, warn
from glasswood.data.reading.frames import is_frame
from glasswood.data.target import Target
from glasswood.errors import InputError, check_count, listing
from glasswood.estimators.inputs import dense, like_first_array, positional
from glasswood.models.learner import Part
from glasswood.results.trees import Tree
from glasswood.wording import counted

DEEPEST = 12
LEAF_SHARE, LARGEST_LEAF = 1 / 200, 100
"""By default a leaf has this share of the rows, so that no rule is spent on a few outliers."""

INHERITED = "criterion", "n_jobs", "random_state"


def small_tree(case: Case, depth: int, min_rows: int | None, most_levels: int) -> Tree:
    training, left_out = made_readable(case, check_count("most_levels", most_levels))
    learner, n_rows = case.learner, training.rows.size
    if min_rows is None:
        min_rows = min(max(1, int(LEAF_SHARE * n_rows)), LARGEST_LEAF)
    settings = {name: learner.forest[name] for name in INHERITED if name in learner.forest}
    settings |= {"n_estimators": 1, "bootstrap": False, "max_features": None}
    settings |= {
        "max_depth": check_depth(depth),
        "min_samples_leaf": check_count("min_rows", min_rows),
    }
    learner = replace(learner, forest=settings, trend=())
    tree = replace(case.fitted, learner=learner, training=training).forest
    which = "a sample of" if case.training.rows.portion else "the"
    notes = [
        f"This tree is not one of the forest's. It was fitted on {which} {n_rows:,} training rows, "
        f"and has {score_in_words(tree, case.validation)} on the validation rows."
    ]
    if left_out:
        notes.append(
            f"It does without {listing(left_out, most=4)}: rules on over {most_levels:,} levels "
            "are hard to read. To allow them, raise most_levels."
        )
    return describe(tree.forest, 0, depth, Sample.of(case), *notes)


def made_readable(case: Case, most_levels: int) -> tuple[Part, list[str]]:
    """The training rows less the features that make poor rules, and the columns lost that way."""
    schema, training = case.schema, case.training
    if training.rows.portion:  # from which the tree would draw rows with every feature
        rows = training.rows.without_witnesses()
        training = Part(rows, *case.fitted.featuriser.encode(rows.frame))
    names = many_levelled(schema, most_levels)
    if len(names) == len(schema.columns):
        names = []
    return training._replace(features=readable(schema, training.features, names)), names


def readable(
    schema: Schema, features: NDArray[np.float64], barred: Collection[str]
) -> NDArray[np.float64]:
    """A copy with no barred columns, and no date parts that would make misleading rules."""
    features = features.copy(order="K")
    for column in schema.columns:
        own = features[:, schema.features_of[column.name]]
        if column.name in barred:
            own[:] = 0
        elif isinstance(column, DateColumn):
            blank_echoes(own[:, : len(column.parts)])
    return features


def many_levelled(schema: Schema, most_levels: int = MOST_LEVELS) -> list[str]:
    """Columns that would make long rules."""
    return [it.name for it in schema.columns if count_unordered_levels(it) > most_levels]


def blank_echoes(parts: NDArray[np.float64]) -> None:
    """Within one year, a month says only what the date does, but would read as a season."""
    in_time = parts[np.argsort(parts[:, 0])]
    is_echo = ~(np.diff(in_time, axis=0) < 0).any(axis=0)
    parts[:, np.flatnonzero(is_echo)[1:]] = 0


def forest_tree(case: Case, depth: int, member: int) -> Tree:
    n_trees = case.forest.n_trees
    which = f"tree {member} of the {case.noun}'s {n_trees:,}" if n_trees > 1 else f"the {case.noun}"
    rows = f"all the {case.usual_kind} rows{in_a_sample(case.usual.rows)}"
    note = f"This is the top of {which}. The figures are those of {rows}."
    return describe(
        case.forest, member, check_depth(depth), Sample.of(case), note, *on_the_remainder(case)
    )


def show_tree(
    model: Any,
    X: Any,
    y: Any,
    depth: int = 3,
    *,
    member: int = 0,
    names: Sequence[str] | None = None,
) -> Tree:
    """The top of a fitted Glasswood tree, or of a forest's tree `member`, with these rows' figures.

    `names` are for the columns of a model that was fitted on an array.
    """
    if not hasattr(model, "fit_encoded") or isinstance(model, type):
        raise InputError(f"show_tree takes a tree or forest of Glasswood's, not {model!r}.")
    check_is_fitted(model)
    schema, frame = columns_for(model, dense(X), names)
    target, targets = targets_for(model, y, len(frame))
    sample = Sample(schema, frame, schema.features(frame), target, targets, model.criterion)
    note = f"The figures are those of the {counted(len(frame), 'row')} given, unweighted."
    return describe(model.forest_, member, check_depth(depth), sample, note)


def columns_for(model: Any, X: Any, names: Sequence[str] | None) -> tuple[Schema, pl.DataFrame]:
    schema, width = model.schema_, model.forest_.n_features
    if schema is None:
        names = positional(width) if names is None else list(map(str, names))
        if not len(names) == len(set(names)) == width:
            raise InputError(f"names must be {width:,} different names, one for each column.")
        frame = like_first_array(X, names, type(model).__name__)
        return Schema(Recipe(), number_columns(names), {}), frame
    if names is not None:
        raise InputError("The model knows its columns' names. Leave out names.")
    if not (is_frame(X) and hasattr(model, "feature_names_in_")):
        X = like_first_array(X, schema.names, type(model).__name__)
    encoded = schema.encode_with_notes(X, idle=model.forest_.idle)
    warn(encoded.notes)
    return schema, encoded.frame


def targets_for(model: Any, y: Any, n_rows: int) -> tuple[Target, NDArray[Any]]:
    name, values = str(getattr(y, "name", None) or "y"), np.asarray(y)
    if values.shape not in ((n_rows,), (n_rows, 1)) or getattr(model, "n_outputs_", 1) > 1:
        raise InputError(f"y must be one target for each of {n_rows:,} rows, not {values.shape}.")
    values, classes = values.ravel(), getattr(model, "classes_", None)
    if classes is None:
        if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
            raise InputError("y must hold numbers, with no gaps.")
        return Target(name, None, is_log=False), values.astype(np.float64)
    for stranger in values[~np.isin(values, classes)][:1].tolist():
        raise InputError(f"y holds {stranger!r}, which is not one of the model's classes.")
    return Target(name, pl.Series(classes.tolist()), is_log=False), np.searchsorted(classes, values)


def check_depth(depth: int) -> int:
    if check_count("depth", depth) > DEEPEST:
        raise InputError(f"depth can be at most {DEEPEST}, not {depth}: no one could read more.")
    return int(depth)
