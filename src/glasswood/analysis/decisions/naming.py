"""Saying which rows would resemble nothing observed."""

from itertools import combinations

import numpy as np

from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.confidence.standouts import DEPTH, Clause, correlation, meets, paths
from glasswood.analysis.decisions.moves import Action
from glasswood.analysis.decisions.residuals import FEWEST_ROWS, room_for
from glasswood.analysis.decisions.simulation import Flags, Simulation
from glasswood.analysis.decisions.support import Support
from glasswood.analysis.phrases import series
from glasswood.analysis.rules import Reader
from glasswood.analysis.tree import many_levelled, readable
from glasswood.data.encoding.columns import DateColumn
from glasswood.estimators.trees import DecisionTreeRegressor

MOST_ROWS = 5_000
PRICE_OF_A_CLAUSE, FAIR, EXACT = 0.03, 0.6, 0.95
"""In the correlation between meeting a rule and being unobserved."""


def why_unobserved(support: Support, action: Action, rows: Numbers, is_strange: Flags) -> str:
    """A sentence or two. `rows` are those that the action changes."""
    simulation, said = support.simulation, []
    odd = [
        move.words
        for name, move in action.items()
        if support.seen[name].knows(simulation.codes(rows[is_strange], name, move)).mean() < 0.5
    ]
    if FEWEST_ROWS <= is_strange.sum() <= len(rows) - FEWEST_ROWS:
        some = simulation.case.sample(len(rows), room_for(simulation.case, MOST_ROWS))
        said += rule_for(simulation, rows[some], is_strange[some])
    if odd:
        return " ".join([*said, f"Hardly any row has had a value near {series(odd)}."])
    return " ".join([*said, "Rows like them have hardly ever had such values."])


def rule_for(simulation: Simulation, rows: Numbers, flags: Flags) -> list[str]:
    """The calendar is tried first, since "on a Sunday" says more than "DayOfWeek > 6"."""
    schema, subjects = simulation.case.schema, simulation.subjects
    undated = [it.name for it in schema.columns if not isinstance(it, DateColumn)]
    tries = [
        readable(schema, subjects.features[rows], it) for it in (undated, many_levelled(schema))
    ]
    found = [best_rule(simulation, features, flags) for features in tries]
    score, clauses = max(found, key=lambda it: it[0])
    if score < FAIR:
        return []
    reader = Reader(schema, subjects.frame)
    rules = [
        reader.rules(question, rows)[side].in_words(is_brief=True) for question, side in clauses
    ]
    how = "They are" if score >= EXACT else "Roughly, they are"
    return [f"{how} those where {' and '.join(rules)}."]


def best_rule(
    simulation: Simulation, features: Floats, flags: Flags
) -> tuple[float, tuple[Clause, ...]]:
    tree = DecisionTreeRegressor(max_depth=DEPTH, random_state=0)
    tree.fit_encoded(features, flags.astype(float), None, simulation.case.schema.categories)

    def score(rule: tuple[Clause, ...]) -> float:
        inside = np.all([meets(it, features[:, it[0].feature]) for it in rule], axis=0)
        agreement = correlation(inside, flags.astype(float), np.ones(len(flags)))
        return round(agreement, 2) - PRICE_OF_A_CLAUSE * (len(rule) - 1)

    rules = [
        it for path in paths(tree.forest_) for n in range(DEPTH) for it in combinations(path, n + 1)
    ]
    return max(((score(it), it) for it in rules), key=lambda it: it[0], default=(0, ()))
