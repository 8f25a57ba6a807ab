"""One tree: a row for each node, each before its children."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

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
        from glasswood.plots.colours import ClassColours
        from glasswood.plots.trees import Box, class_stripes, draw_tree, value_stripes

        table, classes = self.table.with_columns(brief=pl.Series(self.briefs)), self.target.classes
        table = table.filter(pl.col("depth") <= DEEPEST_DRAWN)
        if classes is None:
            key, stripes = None, value_stripes(table["value"].cast(pl.Float64).to_numpy())
        else:
            counts = table["counts"].struct.unnest().to_numpy()
            shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
            key = ClassColours(classes.alias(self.target.name), shares.max(axis=0))
            stripes = class_stripes(shares, key(classes))
        boxes = {
            node["node"]: Box(
                node["parent"], node["depth"], node["brief"], *self._lines(node), stripe
            )
            for node, stripe in zip(table.iter_rows(named=True), stripes, strict=True)
        }
        return draw_tree(ax, boxes, key)

    def _lines(self, node: dict[str, Any]) -> tuple[list[tuple[str, str]], tuple[str, str]]:
        """A box's figures, and its footing."""
        classes = self.target.classes
        if not node["rows"]:
            return [], ("no rows", "")
        footing = counted(node["rows"], "row"), f"{self.impurity} {rounded(node['impurity'])}"
        if classes is None:
            return [(self.quantity, rounded(node["value"]))], footing
        # A class such as 1 would pass for a count.
        prefix = f"{self.target.name} = " if classes.dtype.is_numeric() else ""
        return [(f"{prefix}{name}", f"{n:,}") for name, n in commonest(node["counts"])], footing


def commonest(counts: dict[str, int]) -> list[tuple[str, int]]:
    ranked = sorted((pair for pair in counts.items() if pair[1]), key=lambda pair: -pair[1])
    if len(ranked) <= MOST_CLASSES_NAMED:
        return ranked
    rest = ranked[MOST_CLASSES_NAMED - 1 :]
    return [*ranked[: MOST_CLASSES_NAMED - 1], (f"{len(rest)} others", sum(n for _, n in rest))]
