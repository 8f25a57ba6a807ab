"""Files to hand on."""

import os
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.summary import summary
from glasswood.analysis.telltales import telltales
from glasswood.analysis.trust.drift.familiarity import watchful_model
from glasswood.analysis.trust.verdict import verdict
from glasswood.estimators.parameters import check_flag
from glasswood.files import check_destination, whole_file
from glasswood.models.adopting.borrowed import Borrowed
from glasswood.models.lacking import Lacking, refusing_by_name
from glasswood.models.model import Model
from glasswood.report.brief import Brief, Contents
from glasswood.report.calls import call_of
from glasswood.report.page import to_html
from glasswood.results.result import Result
from glasswood.store import saving
from glasswood.study.checking import Checking
from glasswood.study.deciding import Deciding
from glasswood.study.doubting import Doubting
from glasswood.study.explaining import Explaining
from glasswood.study.judging import Judging
from glasswood.study.predicting import Predicting
from glasswood.study.reducing import Reducing
from glasswood.study.seeing import Seeing
from glasswood.study.suspecting import Suspecting
from glasswood.study.varying import Varying
from glasswood.study.watching import Watching
from glasswood.study.weighing import Weighing

if TYPE_CHECKING:
    from onnx import ModelProto


class Shipping(
    Judging,
    Weighing,
    Reducing,
    Seeing,
    Varying,
    Explaining,
    Doubting,
    Suspecting,
    Checking,
    Watching,
    Deciding,
    Predicting,
):
    def report(
        self,
        path: str | os.PathLike[str] = "report.html",
        extras: Mapping[str, Result] | None = None,
        *,
        levers: Collection[str] | Mapping[str, Any] | None = None,
        rows: bool = True,
        command: str | None = None,
    ) -> Path:
        """Write the whole analysis as one offline HTML file.

        Args:
            extras: Further Results to show among the tests, by heading.
            levers: The columns that can be changed, as `levers` takes them.
            rows: False leaves out the real rows, and values that would single one out.
            command: What the report gives as the way to make it again. By default, Python.
        """
        destination = Path(path).expanduser()
        check_destination(destination, self.files)
        asked = {"path": destination.name, "levers": levers, "rows": check_flag("rows", rows)}
        call = call_of(self.report, "study.report", asked)
        brief = Brief(
            case=self._case,
            design=None if isinstance(self._case, AdoptedCase) else self._design,
            contents=self.contents,
            extras=extras or {},
            levers=self.levers(levers) if levers else None,
            shows_rows=rows,
            telltales=frozenset() if rows else telltales(self._case),
            command=command or f"study = {self._call}\n{call}",
        )
        page = to_html(brief)
        with whole_file(destination) as draft:
            draft.write_text(page, encoding="utf-8")
        return destination

    def save(self, path: str | os.PathLike[str], *, refit: bool = False) -> Path:
        """Write the model that `predict` uses, or else that of `refit`, for `gw.load` to open."""
        check_destination(Path(path).expanduser(), self.files)
        return saving.save(self.refit() if refit else self.model, path)

    def to_onnx(self, path: str | os.PathLike[str] | None = None) -> "ModelProto":
        """The model that `predict` uses, as an ONNX graph: see `gw.to_onnx`."""
        from glasswood.store.exporting import to_onnx

        if path is not None:
            check_destination(Path(path).expanduser(), self.files)
        return to_onnx(self.model, path)

    @property
    @refusing_by_name
    def model(self) -> Model:
        """The model that `predict` uses."""
        if isinstance(self._calibrated, Borrowed):
            raise Lacking("a gw.Model, and from_model was given an estimator. Use that itself")
        return watchful_model(self._case)

    @cached_property
    def contents(self) -> Contents:
        """The report's opening: its `verdict`, `score`, `findings` and `importance`."""
        score, findings = self.score(), self.findings()
        return Contents(
            summary=summary(self._case, self._name),
            data_notes=self.notes,
            verdict=verdict(self._case, score, findings),
            score=score,
            findings=findings,
            importance=self.importance(),
        )
