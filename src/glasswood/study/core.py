"""Making a Study: from a table and options to a fitted Case."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from functools import cached_property, partial
from inspect import isfunction
from pathlib import Path
from typing import Any, Self, TypeVar

from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.calibrating import calibrate
from glasswood.analysis.case import Case
from glasswood.analysis.summary import notes_on, summary
from glasswood.analysis.trials import try_extras
from glasswood.data.dataset import assemble
from glasswood.data.encoding.options import EncodeOptions, is_several
from glasswood.data.reading.folders import paths_of
from glasswood.data.reading.loading import is_path
from glasswood.data.reading.options import ReadOptions
from glasswood.data.roles import Roles
from glasswood.data.splitting.design import Design, SplitOptions, design_for
from glasswood.data.streaming.scale import ScaleOptions
from glasswood.data.streaming.spooling import Reader
from glasswood.data.target import Task
from glasswood.errors import InputError, check_count, check_keywords
from glasswood.estimators.forests import RandomForestClassifier
from glasswood.estimators.parameters import check_flag, resolve_threads
from glasswood.models.adopting.adopted import Adopted
from glasswood.models.keys import named_keys
from glasswood.models.lacking import OWN_FIT_ONLY, refusing_by_name
from glasswood.models.options import ModelOptions, check_trend, learner_for
from glasswood.report.calls import call_of
from glasswood.results.result import TEMPLATES, Result
from glasswood.spelling import Speller
from glasswood.wording import printable

FOREST_PARAMETERS = sorted(
    set(RandomForestClassifier().get_params())
    - {"random_state", "categorical_features", "warm_start", "oob_score"}
)
GROUPS = ReadOptions, EncodeOptions, SplitOptions, ModelOptions, ScaleOptions
KEYWORDS = [*FOREST_PARAMETERS, *(field.name for group in GROUPS for field in fields(group))]

Options = TypeVar("Options", ReadOptions, EncodeOptions, SplitOptions, ModelOptions, ScaleOptions)


class Core:
    files: list[Path]  # that it was read from, and that no output may replace
    _design: Design = OWN_FIT_ONLY
    _trials: Result | None = None
    _name: str | None = None
    _call = ""  # that made it, as Python

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if isfunction(member) and not name.startswith("_"):
                setattr(cls, name, refusing_by_name(member))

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
        known: Any = (),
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
        scale = pick(ScaleOptions, options).scale_for(data, resolve_threads(options.get("n_jobs")))
        dataset = assemble(
            data,
            splitting.tables,
            roles,
            join,
            Reader(reading, scale),
            encoding,
            needs_hours=splitting.needs_hours,
            recent=splitting.recent,
            seed=seed,
        )
        self._spelt = spelt = dataset.spelt
        modelling = modelling.spelt_by(spelt)
        modelling.check_keys(spelt([roles.target, group, *encoding.drop]))
        self._design = design_for(dataset, splitting, seed)
        forest = {name: options[name] for name in FOREST_PARAMETERS if name in options}
        learner = learner_for(dataset, self._design, modelling, forest, seed)
        learner, self._trials = try_extras(learner, self._design, modelling)
        learner = replace(learner, calibrate=partial(calibrate, design=self._design))
        self._case = Case.of(learner, self._design.holdout).knowing(spelt(known))
        named_keys(self._case.schema, learner.finder.keys or ())  # refuse a wrong one at once
        if not modelling.seeks_trend:
            check_trend(self._case.fitted)

        self._name = Path(data).name if is_path(data) else None
        sources = data, splitting.future, *splitting.tables.values(), *dataset.intake.joins.paths
        self.files = files_among(sources)
        told = roles._asdict() | {"join": join, "known": known, "seed": seed} | options
        self._call = call_of(Core.__init__, "gw.Study", {"data": data, **told})

    @classmethod
    def from_model(
        cls,
        fitted: Any,
        X_valid: Any,
        y_valid: Any,
        *,
        train: Any = None,
        log_target: bool = False,
        known: Any = (),
        seed: int = 0,
    ) -> Self:
        """A Study of a model that is already fitted, which is neither copied nor changed.

        Args:
            fitted: Any estimator or pipeline that predicts one target, or a `gw.Model`.
            X_valid: Rows that it was not fitted on, as its own `predict` takes them.
            y_valid: Their real values, or the name of the column of X_valid that holds them.
            train: The rows that it was fitted on: (X, y), or a table with the target's column.
            log_target: The model predicts log1p(y). Give y itself, in its own units.
            known: Columns that are known in advance, and so are not suspected of leaking.
            seed: Fixes every sample.
        """
        seed, is_log = check_count("seed", seed, least=0), check_flag("log_target", log_target)
        adopted = Adopted.of(fitted, X_valid, y_valid, train, seed, is_log=is_log)
        study = cls.__new__(cls)
        case = AdoptedCase.around(adopted)
        study._spelt = Speller([*case.schema.names, case.target.name])
        study._case = case.knowing(study._spelt(known))
        study.files = files_among([adopted.valid.path, adopted.train and adopted.train.path])
        given = {"fitted": fitted, "X_valid": X_valid, "y_valid": y_valid, "train": train}
        told = {"log_target": log_target, "known": known, "seed": seed}
        study._call = call_of(cls.from_model, "gw.Study.from_model", given | told)
        return study

    @cached_property
    def notes(self) -> list[str]:
        """What was done to the data. The report shows them."""
        return notes_on(self._case, self._trials)

    def __repr__(self) -> str:
        return printable(f"<Study: {summary(self._case, self._name)}>")

    def _repr_html_(self) -> str:
        page = TEMPLATES.get_template("study.html")
        return page.render(summary=summary(self._case, self._name), notes=self.notes)


def files_among(sources: Iterable[Any]) -> list[Path]:
    return [path for source in sources for path in paths_of(source)]


def column_name(role: str, given: Any) -> str:
    if is_several(given):
        raise InputError(f"{role} must be the name of one column, not a {type(given).__name__}.")
    return str(given)  # pandas allows numbers as names


def pick(group: type[Options], options: Mapping[str, Any]) -> Options:
    return group(**{it.name: options[it.name] for it in fields(group) if it.name in options})
