"""Which rows have larger errors than chance and the size of their predictions explain?"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls
from scipy.special import stdtr

from glasswood.analysis.confidence.doubts import Doubts, Numbers, standard_error
from glasswood.analysis.metrics import Measure
from glasswood.analysis.nodes import question_at
from glasswood.analysis.rules import Question, Reader, Rule
from glasswood.analysis.tree import many_levelled, readable
from glasswood.data.rows import FEWEST_CLUSTERS
from glasswood.estimators.trees import DecisionTreeRegressor
from glasswood.forest.model import Forest

RISK = 0.01
"""Of calling something a finding, where there is none."""

NOTABLE = 1.25
"""With enough rows any difference is sure. A segment's error must be this many times the usual."""

NEGLIGIBLE = 0.1
FEWEST_TO_SEARCH, FEWEST_ROWS, LEAF_SHARE = 100, 10, 0.02
MOST_ROWS, MOST_CELLS = 20_000, 4_000_000
DEPTH, MOST_SEGMENTS = 3, 3
BREVITY = 0.9
"""Each clause discounts a rule's evidence by this factor, and then by one standard error."""

Flags = NDArray[np.bool_]
Clause = tuple[Question, bool]  # and whether the rows go right


class Misses(NamedTuple):
    """Errors, and what they might be expected to be."""

    errors: Numbers
    clusters: NDArray[np.int64]
    yardsticks: list[Numbers]  # the same for every row; then, if errors grow with it, by size

    @classmethod
    def of(cls, doubts: Doubts) -> Self:
        errors, target = doubts.terms[doubts.judged("error")], doubts.case.target
        misses = cls(errors, doubts.clusters, [np.ones(len(errors))])
        if target.is_log or target.classes is not None:
            return misses
        sizes = np.abs(doubts.terms["prediction"])
        if not misses.stand_out(sizes > np.median(sizes)):
            return misses
        basis = np.column_stack([np.ones(len(sizes)), sizes / sizes.mean()])
        expected = basis @ nnls(basis, errors / errors.mean())[0]
        return misses._replace(yardsticks=[*misses.yardsticks, expected + 1e-6])

    @property
    def grow_with_size(self) -> bool:
        return len(self.yardsticks) > 1

    def take(self, rows: Flags) -> Self:
        yardsticks = [it[rows] for it in self.yardsticks]
        return type(self)(self.errors[rows], self.clusters[rows], yardsticks)

    def stand_out(self, inside: Flags, risk: float = RISK, notable: float = NOTABLE) -> bool:
        """Whether these rows err more than the others, by every yardstick."""
        if not FEWEST_ROWS <= inside.sum() <= len(inside) - FEWEST_ROWS:
            return False
        for yardstick in self.yardsticks:
            own, others = self._rate(inside, yardstick), self._rate(~inside, yardstick)
            gap = own.less(others)
            error = standard_error(gap, self.clusters)
            is_sure = exceeds(gap.value, error, self.clusters[inside], risk)
            if not is_sure or own.value < notable * others.value:
                return False
        return True

    def _rate(self, rows: Flags, yardstick: Numbers) -> Measure:
        expected = (rows * yardstick).mean()
        rate = float((rows * self.errors).mean() / expected)
        return Measure(rate, rows * (self.errors - rate * yardstick) / expected)


def exceeds(gap: float, error: float | None, clusters: NDArray[np.int64], risk: float) -> bool:
    """Student's one-sided test. Within a single day or customer, the rows are what varies."""
    freedom = np.count_nonzero(np.bincount(clusters)) - 1 or len(clusters) - 1
    if len(clusters) < FEWEST_ROWS or error is None or gap <= 0:
        return False
    return error == 0 or bool(stdtr(freedom, -gap / error) < risk)


class Segment(NamedTuple):
    clauses: list[Rule]
    share: float  # of all the rows
    members: NDArray[np.int64]  # only those that had no part in finding it


def worst_segments(doubts: Doubts, misses: Misses) -> list[Segment]:
    """Half of the rows propose a rule, and the others must confirm it.

    The next is sought among the rows that are left. The first to fail ends the search, so the risk
    of a false finding does not grow with the number of tries.
    """
    features, random = doubts.case.validation.features, doubts.case.random()
    found: list[Segment] = []
    if len(np.unique(misses.clusters)) < FEWEST_CLUSTERS:
        misses = misses._replace(clusters=np.arange(len(doubts.rows)))
    # Days or customers stay whole, so that one bad day is no segment.
    distinct, numbers = np.unique(misses.clusters, return_inverse=True)
    is_finding = random.permutation(len(distinct))[numbers] % 2 == 0
    most = min(MOST_ROWS, max(FEWEST_TO_SEARCH, MOST_CELLS // features.shape[1]))
    is_checking, is_left = ~is_finding, ~are_sure_zeros(doubts, misses.errors)
    is_finding &= random.random(len(is_finding)) * is_finding.sum() < most
    while len(found) < MOST_SEGMENTS:
        finding, checking = is_finding & is_left, is_checking & is_left
        clauses = propose(doubts, finding, misses.take(finding))
        if not clauses:
            break
        inside = np.all([meets(it, features[doubts.rows, it[0].feature]) for it in clauses], axis=0)
        members = np.flatnonzero(inside & is_checking)
        if not (
            len(np.unique(misses.clusters[inside & checking])) > 1
            and misses.take(checking).stand_out(inside[checking])
            and misses.errors[members].mean() >= NOTABLE * misses.errors.mean()
        ):
            break
        found.append(Segment(as_rules(doubts, clauses), float(inside.mean()), members))
        is_left &= ~inside
    return sorted(found, key=lambda it: -misses.errors[it.members].mean())


def are_sure_zeros(doubts: Doubts, errors: Numbers) -> Flags:
    """Beside closed shops, whose sales are known, any open ones would stand out."""
    if "actual" not in doubts.terms:
        return np.zeros(len(errors), bool)
    return np.asarray((doubts.terms["actual"] == 0) & (errors < NEGLIGIBLE * errors.mean()))


def propose(doubts: Doubts, rows: Flags, misses: Misses) -> tuple[Clause, ...]:
    """The best of the rules that any of the clauses on a small tree's paths make."""
    fewest = max(FEWEST_ROWS, int(LEAF_SHARE * rows.sum()))
    if rows.sum() < 2 * fewest or np.ptp(misses.errors) == 0:
        return ()
    schema, features = doubts.case.schema, doubts.case.validation.features[doubts.rows[rows]]
    features, rules = readable(schema, features, many_levelled(schema)), []
    # Square roots, so that a few huge errors do not choose the splits.
    targets = [(np.sqrt(misses.errors / it), it) for it in misses.yardsticks]
    for target, weights in targets:
        seed = int(doubts.case.random().integers(2**31))
        tree = DecisionTreeRegressor(max_depth=DEPTH, min_samples_leaf=fewest, random_state=seed)
        tree.fit_encoded(features, target, weights, doubts.case.schema.categories)
        for path in paths(tree.forest_):
            rules += [(*it, path[-1]) for n in range(DEPTH) for it in combinations(path[:-1], n)]

    def merit(rule: tuple[Clause, ...]) -> float:
        inside = np.all([meets(it, features[:, it[0].feature]) for it in rule], axis=0)
        if not inside.any() or misses.errors[inside].mean() < NOTABLE * misses.errors.mean():
            return -np.inf
        evidence = min(correlation(inside, *it) for it in targets) * np.sqrt(len(inside))
        return float(evidence * BREVITY ** len(rule) - len(rule))

    merits = list(map(merit, rules))
    return rules[np.argmax(merits)] if max(merits, default=-np.inf) > -np.inf else ()


def paths(
    tree: Forest, position: int = 0, above: tuple[Clause, ...] = ()
) -> Iterator[tuple[Clause, ...]]:
    node = tree.trees.nodes[position]
    if (left := int(node["left"])) != position:
        for side in False, True:
            yield (path := (*above, (question_at(tree, 0, node), side)))
            yield from paths(tree, left + side, path)


def meets(clause: Clause, values: Numbers) -> Flags:
    return np.asarray(clause[0].goes_right(values) == clause[1])


def correlation(inside: Flags, target: Numbers, weights: Numbers) -> float:
    (own, shared), (_, other) = np.cov(inside, target, aweights=weights)
    return float(shared / (np.sqrt(own * other) or 1))


def as_rules(doubts: Doubts, clauses: tuple[Clause, ...]) -> list[Rule]:
    reader = Reader(doubts.case.schema, doubts.case.validation.frame)
    return [reader.rules(question, doubts.rows)[side] for question, side in clauses]
