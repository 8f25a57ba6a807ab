"""Sending rows down the top of a tree, and describing each node that they pass."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.rules import Question, Reader, Rule
from glasswood.data.encoding.schema import Schema
from glasswood.data.target import Target
from glasswood.errors import InputError, check_count
from glasswood.forest.model import Forest
from glasswood.results.trees import DEEPEST_DRAWN, Tree
from glasswood.wording import as_typed, percent, rounded


class Sample(NamedTuple):
    """The rows that are sent down the tree."""

    schema: Schema
    frame: pl.DataFrame
    features: NDArray[np.float64]
    target: Target
    targets: NDArray[Any]
    criterion: str | None

    @classmethod
    def of(cls, case: Case) -> "Sample":
        part = case.usual
        return cls(
            case.schema, part.frame, part.features, case.target, part.targets, case.criterion
        )

    @property
    def impurity(self) -> str:
        if self.target.classes is None:
            return "log variance" if self.target.is_log else "variance"
        return "entropy" if self.criterion in ("entropy", "log_loss") else "Gini"


class Node(NamedTuple):
    parent: int | None
    depth: int
    rule: Rule | None
    figures: dict[str, Any]
    goes_on: bool  # in the tree itself, if not here


def describe(forest: Forest, member: int, depth: int, sample: Sample, *notes: str) -> Tree:
    if check_count("member", member, least=0) >= forest.n_trees:
        raise InputError(f"member must be from 0 to {forest.n_trees - 1}, not {member}.")
    nodes, target = list(walk(forest, member, depth, sample)), sample.target
    table = pl.DataFrame(
        [
            {
                "node": number,
                "parent": node.parent,
                "depth": node.depth,
                "is_leaf": node.depth == depth or not node.goes_on,
                "rule": node.rule.in_words() if node.rule else "all rows",
                "column": node.rule and node.rule.column,
                "takes_missing": node.rule and node.rule.takes_missing,
                **node.figures,
            }
            for number, node in enumerate(nodes)
        ],
        infer_schema_length=None,
    )
    briefs = [node.rule.in_words(is_brief=True) if node.rule else "all rows" for node in nodes]
    quantity = f"{'typical' if target.is_log else 'mean'} {target.name}"
    return Tree(
        table=table,
        headline=headline(table, briefs, quantity),
        notes=(*notes, *caveats(nodes, depth, target, is_cut=briefs != table["rule"].to_list())),
        briefs=briefs,
        target=target,
        quantity=quantity,
        impurity=sample.impurity,
    )


def walk(forest: Forest, member: int, depth: int, sample: Sample) -> Iterator[Node]:
    """Each node before its children, down to `depth`."""
    reader, number = Reader(sample.schema, sample.frame), 0
    waiting: list[tuple[int, int | None, int, Rule | None, NDArray[np.int64]]]
    waiting = [(0, None, 0, None, np.arange(len(sample.targets)))]
    while waiting:
        position, parent, level, rule, rows = waiting.pop()
        node = forest.trees.nodes[forest.roots[member] + position]
        left = int(node["left"])
        yield Node(parent, level, rule, figures(sample, rows), goes_on=left != position)
        if left != position and level < depth:
            question = question_at(forest, member, node)
            goes_right = question.goes_right(sample.features[rows, question.feature])
            rules = reader.rules(question, rows)
            for side in 1, 0:
                waiting.append(
                    (left + side, number, level + 1, rules[side], rows[goes_right == side])
                )
        number += 1


def question_at(forest: Forest, member: int, node: Any) -> Question:
    feature, goes_right = divmod(int(node["question"]), 2)
    places, orders = None, forest.orders
    if (category := feature - forest.n_features) >= 0:
        feature = int(orders.features[category])
        places = orders.places[member, slice(*orders.first_slots[category : category + 2])]
    return Question(feature, float(node["threshold"]), bool(goes_right), places)


def figures(sample: Sample, rows: NDArray[np.int64]) -> dict[str, Any]:
    targets, classes = sample.targets[rows], sample.target.classes
    found: dict[str, Any] = {"rows": len(rows), "value": None, "impurity": None}
    if classes is None:
        if len(rows):
            found["value"] = float(sample.target.in_own_units(targets.mean()))
            found["impurity"] = float(targets.var())
        return found
    counts = np.bincount(targets, minlength=len(classes))
    if len(rows):
        shares = counts[counts > 0] / len(rows)
        costs = np.log2(1 / shares) if sample.impurity == "entropy" else 1 - shares
        found |= {"value": classes[int(counts.argmax())], "impurity": float(shares @ costs)}
    return found | {"counts": dict(zip(map(as_typed, classes), counts.tolist(), strict=True))}


def headline(table: pl.DataFrame, briefs: list[str], quantity: str) -> str:
    if len(table) == 1:
        return "The tree has no split, so it predicts the same for every row."
    leaves = table.filter("is_leaf")
    firsts = [briefs[node] for node in table.filter(pl.col("depth") == 1)["node"]]
    opening = f"The tree first asks whether {min(firsts, key=len)}"
    if "counts" in table.columns:
        right = sum(max(counts.values()) for counts in leaves["counts"]) / table["rows"][0]
        return f"{opening}; {percent(right)} of rows are of their leaf's commonest class."
    low, high = map(rounded, leaves["value"].drop_nulls().sort().gather([0, -1]))
    return f"{opening}; over its {len(leaves):,} leaves, the {quantity} runs from {low} to {high}."


def caveats(nodes: list[Node], depth: int, target: Target, *, is_cut: bool) -> list[str]:
    rules = [node.rule for node in nodes if node.rule]
    notes = {
        f"The tree goes on below depth {depth}.": any(
            it.goes_on and it.depth == depth for it in nodes
        ),
        f"The chart stops at depth {DEEPEST_DRAWN}.": any(it.depth > DEEPEST_DRAWN for it in nodes),
        f"A typical {target.name} is the mean of its logarithm, turned back.": target.is_log,
        "Rules name only the levels that reach them.": any(it.test.levels for it in rules),
        "Long rules are cut short here, and whole in .table and .rules.": is_cut,
        "A split that does not mention missing values met none. In .table, takes_missing says "
        "where one would go.": not all(rule.meets_gaps for rule in rules),
    }
    return [note for note, is_so in notes.items() if is_so]
