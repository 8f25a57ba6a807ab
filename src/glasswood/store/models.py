"""The layout of a Model: all that stands between a raw table and its predictions."""

from dataclasses import replace
from operator import attrgetter
from typing import get_args

import numpy as np
import polars as pl

from glasswood.data.clock import Clock
from glasswood.data.target import Target
from glasswood.models.group_mean import GroupMean, Tier
from glasswood.models.history import History
from glasswood.models.keys import Key, KeyReader
from glasswood.models.limits import Breach, Limits, Watch
from glasswood.models.model import Featuriser, Model, ThreadedForest
from glasswood.store.calibrations import CALIBRATION, check_calibration
from glasswood.store.codecs import (
    COUNT,
    FLAG,
    NUMBER,
    TEXT,
    array,
    checked,
    converted,
    many,
    one_of,
    optional,
    record,
    word,
)
from glasswood.store.container import require
from glasswood.store.frames import FRAME, SERIES
from glasswood.store.intakes import INTAKE, with_only
from glasswood.store.schemas import KIND, SCHEMA, count_features
from glasswood.store.trees import FOREST
from glasswood.threads import available_cores


def check_history(history: History) -> None:
    types = dict.fromkeys(["tick", *history.names], pl.Float64)
    require(history.past.schema == pl.Schema({"group": pl.UInt64, **types}), "a history is amiss")


def check_group_mean(means: GroupMean) -> None:
    require(len(means.tiers) == len(means.keys) + 1, "a baseline's keys and tiers differ")
    n_outputs = means.tiers[0].means.shape[1]
    require(
        len(means.tiers[0].groups) == 1
        and all(tier.means.shape == (len(tier.groups) or -1, n_outputs) for tier in means.tiers),
        "a baseline's groups and means differ",
    )


def check_model(model: Model) -> None:
    (schema, history), predictor = model.featuriser, model.predictor
    supplied = {
        *model.intake.formats,
        *model.intake.joins.added,
        *(history.names if history else ()),
    }
    needed = {*model.featuriser.needs, *model.intake.joins.needs}
    require(needed <= supplied, "a column comes from nowhere")
    watched = {watch.column for watch in model.watches or ()}
    require(watched <= set(schema.names), "a watch has no column")
    if isinstance(predictor, ThreadedForest):
        require(predictor.forest.n_features == count_features(schema), "a feature has no column")
        require(predictor.forest.n_outputs == model.target.n_outputs, "an output has no class")
        has_classes = model.target.classes is not None
        check_calibration(model.calibration, predictor.forest, has_classes=has_classes)
    elif isinstance(predictor, GroupMean):
        n_outputs = predictor.tiers[0].means.shape[1]
        require(n_outputs == model.target.n_outputs, "an output has no class")


def trimmed(model: Model) -> Model:
    return replace(model, intake=with_only(model.intake, model.featuriser.needs))


SPAN = record("Span", lambda start, stop: slice(start, stop), start=COUNT, stop=COUNT)
KEYS = many(record("GroupKey", Key, label=TEXT, features=SPAN))
HISTORY = record(
    "History",
    History,
    reader=record("KeyReader", KeyReader, schema=SCHEMA, keys=KEYS),
    clock=record("Clock", Clock, name=TEXT, kind=KIND, by_day=FLAG),
    lag=NUMBER,
    past=FRAME,
    since=NUMBER,
)
GROUP_MEAN = record(
    "GroupMean",
    GroupMean,
    keys=KEYS,
    tiers=many(record("Tier", Tier, groups=array(np.uint64), means=array(np.float64, 2))),
    description=TEXT,
    idle=converted(many(COUNT), sorted, frozenset),
)
PREDICTOR = one_of(
    "Predictor",
    {
        # The number of threads belongs to the machine, not to the model.
        ThreadedForest: converted(
            FOREST, attrgetter("forest"), lambda forest: ThreadedForest(forest, available_cores())
        ),
        GroupMean: checked(GROUP_MEAN, check_group_mean),
    },
)
FEATURISER = record(
    "Featuriser", Featuriser, schema=SCHEMA, history=optional(checked(HISTORY, check_history))
)
TARGET = record(
    "Target", Target, name=TEXT, classes=optional(SERIES), is_log=FLAG, clips_negatives=FLAG
)
LIMITS = record("Limits", Limits, low=NUMBER, high=NUMBER, unmet=many(COUNT), has_gaps=FLAG)
BREACH = word(*get_args(Breach))
WATCH = record("Watch", Watch, column=TEXT, weight=NUMBER, limits=LIMITS, routine=optional(BREACH))
WHOLE_MODEL = record(
    "Model",
    Model,
    intake=INTAKE,
    featuriser=FEATURISER,
    predictor=PREDICTOR,
    target=TARGET,
    calibration=CALIBRATION,
    watches=optional(many(WATCH)),
)
MODEL = checked(converted(WHOLE_MODEL, trimmed, lambda model: model), check_model)
