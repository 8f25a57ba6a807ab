"""What should we do?"""

from collections.abc import Collection, Mapping
from typing import Any

from glasswood.analysis.case import Case
from glasswood.analysis.decisions.levers import levers
from glasswood.analysis.decisions.optimize import Aim, optimize
from glasswood.analysis.decisions.plan import Plan
from glasswood.analysis.decisions.what_if import WhatIf, what_if
from glasswood.errors import InputError
from glasswood.estimators.parameters import check_flag
from glasswood.results.decisions import Levers
from glasswood.study.core import Core


class Deciding(Core):
    def what_if(
        self,
        changes: Mapping[str, Any],
        X: Any = None,
        *,
        where: Any = None,
        by: str | Collection[str] | None = None,
        label: Any = None,
    ) -> WhatIf:
        """What the model expects of a change: for each row, by segment and in total.

        Args:
            changes: For each column a value to set, or a `gw.Shift` or `gw.Scale`.
            X: The rows. By default the whole table, or for `from_model` the validation rows.
            where: Only the rows that meet this condition, such as "region = 'North'".
            by: Up to three columns that make segments.
            label: The class whose chance is measured. By default the second.
        """
        return what_if(self._case.where(where), self._spelt(changes), X, self._spelt(by), label)

    def optimize(
        self,
        levers: Mapping[str, Any],
        objective: Any = None,
        X: Any = None,
        *,
        minimize: bool = False,
        cost: Any = None,
        one_off: bool = False,
        budget: float | None = None,
        models: Mapping[str, Any] | None = None,
        unobserved: bool = False,
        where: Any = None,
        label: Any = None,
    ) -> Plan:
        """The best action for each row, and the best single policy for all of them.

        Args:
            levers: For each column a list of values, Shifts or Scales, or a dict of their costs.
            objective: What a row is worth: SQL text, a Polars expression or a function of a
                frame. It reads the row's columns and `prediction`, which is also the default.
            X: The rows, as in `what_if`, which also describes `where` and `label`.
            minimize: Lower the objective.
            cost: A further cost for each row, written as the objective is; or a fee for a change.
            one_off: Costs are paid for making a change, and not for having a value.
            budget: The most that the costs of all the rows may come to.
            models: Other Studies, or (Study, label) pairs, by the names that the objective uses.
            unobserved: Also allow actions after which a row would resemble nothing observed.
        """
        flags = {"minimize": minimize, "one_off": one_off, "unobserved": unobserved}
        checked = {name: check_flag(name, flag) for name, flag in flags.items()}
        aim = Aim(objective=objective, cost=cost, budget=budget, **checked)
        case, others = self._case.where(where), cases_of(models or {})
        return optimize(case, self._spelt(levers), aim, X, label, others)

    def levers(
        self,
        changeable: Collection[str] | Mapping[str, Any],
        *,
        where: Any = None,
        label: Any = None,
    ) -> Levers:
        """Importance against what can be changed, and how far each lever could move the target.

        Args:
            changeable: Names of columns, or as in `optimize` a dict of the values they may take.
        """
        return levers(self._case.where(where), self._spelt(changeable), label)


def cases_of(models: Any) -> dict[str, tuple[Case, Any]]:
    found = {}
    for name, given in models.items() if isinstance(models, Mapping) else [("", None)]:
        study, label = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
        if not isinstance(study, Core):
            raise InputError('models must name Studies, as in {"claim": gw.Study(table, "claim")}.')
        found[str(name)] = study._case, label
    return found
