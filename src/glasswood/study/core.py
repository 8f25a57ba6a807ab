"""Making a Study: from a table and options to a fitted Case."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from glasswood.analysis.case import Case
from glasswood.analysis.summary import notes_on, summary
from glasswood.analysis.trials import try_extras
from glasswood.data.dataset import Roles, assemble
from glasswood.data.encoding.options import EncodeOptions, is_several
from glasswood.data.reading.loading import is_path
from glasswood.data.reading.options import ReadOptions
from glasswood.data.splitting.design import SplitOptions, design_for
from glasswood.data.target import Task
from glasswood.errors import InputError, check_count, check_keywords
from glasswood.estimators.forests import RandomForestClassifier
from glasswood.models.keys import named_keys
from glasswood.models.options import ModelOptions, learner_for
from glasswood.wording import printable

FOREST_PARAMETERS = sorted(
    set(RandomForestClassifier().get_params())
    - {"random_state", "categorical_features", "warm_start", "oob_score"}
)
GROUPS = ReadOptions, EncodeOptions, SplitOptions, ModelOptions
KEYWORDS = [*FOREST_PARAMETERS, *(field.name for group in GROUPS for field in fields(group))]

Options = TypeVar("Options", ReadOptions, EncodeOptions, SplitOptions, ModelOptions)


class Core:
    def __init__(
        self,
        data: Any,
        target: str,
        *,
        time: str | None = None,
        group: str | None = None,
        log_target: bool = False,
        clip_negative: bool = False,
        task: Task | None = None,
        join: Any = None,
        seed: int = 0,
        **options: Any,
    ) -> None:
        check_keywords("Study", options, KEYWORDS)
        check_count("seed", seed, least=0)
        reading, encoding = pick(ReadOptions, options), pick(EncodeOptions, options)
        splitting, modelling = pick(SplitOptions, options), pick(ModelOptions, options)
        splitting.check_time(time)
        time = None if time is None else column_name("time", time)
        group = None if group is None else column_name("group", group)
        roles = Roles(column_name("target", target), time, group, task, log_target, clip_negative)
        modelling.check_keys([roles.target, group, *encoding.drop])
        dataset = assemble(
            data,
            splitting.tables,
            roles,
            join,
            reading,
            encoding,
            needs_hours=splitting.needs_hours,
        )
        self._design = design_for(dataset, splitting, seed)
        forest = {name: options[name] for name in FOREST_PARAMETERS if name in options}
        learner = learner_for(dataset, self._design, modelling, forest, seed)
        self._trials = None
        if modelling.trial and (learner.history or learner.half_life):
            learner, self._trials = try_extras(learner, self._design)
        self._case = Case.of(learner, self._design.holdout)
        named_keys(self._case.schema, learner.finder.keys or ())  # refuse a wrong one at once

        self._name = Path(data).name if is_path(data) else None
        sources = data, splitting.future, *splitting.tables.values(), *dataset.intake.joins.paths
        self._files = [Path(it).expanduser().absolute() for it in sources if is_path(it)]
        self.notes = notes_on(self._case, self._trials)  # what was done; the report shows them

    def __repr__(self) -> str:
        return printable(f"<Study: {summary(self._case, self._name)}>")


def column_name(role: str, given: Any) -> str:
    if is_several(given):
        raise InputError(f"{role} must be the name of one column, not a {type(given).__name__}.")
    return str(given)  # pandas allows numbers as names


def pick(group: type[Options], options: Mapping[str, Any]) -> Options:
    return group(**{it.name: options[it.name] for it in fields(group) if it.name in options})
