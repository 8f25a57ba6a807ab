"""One tree: a row for each node, each before its children."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from glasswood.data.target import Target
from glasswood.results.result import Result
from glasswood.wording import counted, printable, rounded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DEEPEST_DRAWN = 6
MOST_CLASSES_NAMED = 3
SPACE = "\N{NO-BREAK SPACE}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tree(Result):
    """A node's `rule` picks its `rows` from those of its `parent`."""

    briefs: list[str]  # the rules, cut short
    target: Target
    quantity: str  # what a value is, in words
    impurity: str  # likewise
    label_columns = ("rule", "classes")
    terminal_rows = 2 ** (DEEPEST_DRAWN + 1)

    @property
    def rules(self) -> str:
        """A line for each leaf, with every rule on the way to it in full."""
        lines, path = list[str](), list[str]()
        for node in self.table.iter_rows(named=True):
            path[node["depth"] :] = [node["rule"]]
            if node["is_leaf"]:
                condition = f"If {'; and '.join(path[1:])}" if node["depth"] else "Always"
                lines.append(f"{condition}: {self._outcome(node)} ({counted(node['rows'], 'row')})")
        return "\n".join(lines)

    @property
    def shown(self) -> pl.DataFrame:
        table = self.table
        rules = [
            f"{indent}{rule}" for indent, rule in zip(self._indents(), self.briefs, strict=True)
        ]
        outcomes: dict[str, Any] = {printable(self.quantity): table["value"]}
        if self.target.classes is not None:
            outcomes = {"classes": [self._outcome(node) for node in table.iter_rows(named=True)]}
        return pl.DataFrame(
            {"rule": rules, "rows": table["rows"], **outcomes, self.impurity: table["impurity"]}
        )

    def _indents(self) -> list[str]:
        indents, trunks = [""], [""]
        for node, parent in enumerate(self.table["parent"][1:], start=1):
            is_first = node == parent + 1
            indents.append(f"{trunks[parent]}{'├' if is_first else '└'}{SPACE}")
            trunks.append(f"{trunks[parent]}{'│' if is_first else SPACE}{SPACE}")
        return indents

    def _outcome(self, node: dict[str, Any]) -> str:
        if not node["rows"]:
            return "no rows"
        if self.target.classes is None:
            return f"{printable(self.quantity)} {rounded(node['value'])}"
        return ", ".join(f"{name}:{SPACE}{count:,}" for name, count in commonest(node["counts"]))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.colours import ClassColours, ScaleColours
        from glasswood.plots.trees import Box, draw_tree

        table, target = self.table, self.target
        if target.classes is None:
            scale = ScaleColours(table["value"], target.is_log)
            stripes = [[(1.0, hue)] for hue in scale(table["value"])]
            lines = [
                [(self.quantity, rounded(value))] if value is not None else []
                for value in table["value"]
            ]
            key = None
        else:
            counts = table["counts"].struct.unnest().to_numpy()
            key = ClassColours(
                target.classes.alias(target.name).gather(
                    np.repeat(np.arange(counts.shape[1]), counts[0])
                )
            )
            hues = key(target.classes)
            stripes = [
                list(zip(row[row > 0] / max(1, row.sum()), hues[row > 0], strict=True))
                for row in counts
            ]
            lines = [
                [(name, f"{count:,}") for name, count in commonest(it)] for it in table["counts"]
            ]
        boxes = {}
        for number, node in enumerate(table.iter_rows(named=True)):
            impurity = f"{self.impurity} {rounded(node['impurity'])}" if node["rows"] else ""
            footing = counted(node["rows"], "row"), impurity
            if node["depth"] <= DEEPEST_DRAWN:
                boxes[number] = Box(
                    node["parent"],
                    node["depth"],
                    self.briefs[number],
                    lines[number],
                    footing,
                    stripes[number],
                )
        return draw_tree(ax, boxes, key)


def commonest(counts: dict[str, int]) -> list[tuple[str, int]]:
    ranked = sorted((pair for pair in counts.items() if pair[1]), key=lambda pair: -pair[1])
    if len(ranked) <= MOST_CLASSES_NAMED:
        return ranked
    rest = ranked[MOST_CLASSES_NAMED - 1 :]
    return [*ranked[: MOST_CLASSES_NAMED - 1], (f"{len(rest)} others", sum(n for _, n in rest))]
