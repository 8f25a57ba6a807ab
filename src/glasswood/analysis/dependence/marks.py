"""A short rule that tells some rows from the others."""

from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from glasswood.analysis.altering import followers
from glasswood.analysis.case import Case
from glasswood.analysis.codes import Numbers
from glasswood.analysis.nodes import Node, Sample, walk
from glasswood.analysis.tree import many_levelled, readable
from glasswood.data.target import Target
from glasswood.estimators.trees import DecisionTreeClassifier

DEPTH = 2
WORTH_A_RULE = 0.04
"""What a second rule must add to the agreement."""

FAIR_AGREEMENT = 0.4
FLAGS = Target("is marked", pl.Series([0, 1]), is_log=False)


class Mark(NamedTuple):
    words: str
    columns: list[str]
    precision: float  # the share of the rows that meet it which are in the group


def marks_of(
    case: Case, rows: Numbers, groups: Numbers, without: Collection[str]
) -> list[Mark | None]:
    """For each group of these usual rows; None where no short rule is mostly right."""
    if not groups.any():
        return [None]
    barred = {*without, *followers(case, without), *many_levelled(case.schema)}
    frame = case.usual.frame[rows]
    features = readable(case.schema, case.usual.features[rows], barred)
    return [
        mark_of(Sample(case.schema, frame, features, FLAGS, (groups == group) * 1, None))
        for group in range(groups.max() + 1)
    ]


def mark_of(sample: Sample) -> Mark | None:
    tree = DecisionTreeClassifier(max_depth=DEPTH, random_state=0)
    tree.fit_encoded(sample.features, sample.targets, None, sample.schema.categories)
    nodes = list(walk(tree.forest_, 0, DEPTH, sample))
    best = max(nodes, key=lambda node: agreement(node, nodes[0]) - WORTH_A_RULE * node.depth)
    precision = best.figures["counts"]["1"] / max(1, best.figures["rows"])
    if best.parent is None or agreement(best, nodes[0]) < FAIR_AGREEMENT or precision <= 0.5:
        return None
    rules = [node.rule for node in (nodes[best.parent], best) if node.rule]
    words = " and ".join(rule.in_words(is_brief=True) for rule in rules)
    return Mark(words, [rule.column for rule in rules], precision)


def agreement(node: Node, root: Node) -> float:
    """The share of the group that reaches the node, less that of the other rows."""
    own, whole = node.figures["counts"], root.figures["counts"]
    return float(own["1"] / whole["1"] - own["0"] / whole["0"])
