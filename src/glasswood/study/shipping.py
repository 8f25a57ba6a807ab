"""Files to hand on."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from glasswood.analysis.summary import summary
from glasswood.analysis.trust.drift.familiarity import watchful_model
from glasswood.files import check_destination, whole_file
from glasswood.models.adopting.borrowed import Borrowed
from glasswood.models.lacking import Lacking, refusing_by_name
from glasswood.models.model import Model
from glasswood.report.page import Report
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

DRIVERS_IN_REPORT = 4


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
    ) -> Path:
        """Write the score, the importances and the main drivers as one offline HTML file.

        `extras` are further Results to show after the score, such as a back-test, by heading.
        """
        destination = Path(path).expanduser()
        check_destination(destination, self._files)
        page = self.contents.to_html(extras or {})
        with whole_file(destination) as draft:
            draft.write_text(page, encoding="utf-8")
        return destination

    def save(self, path: str | os.PathLike[str], *, refit: bool = False) -> Path:
        """Write the model that `predict` uses, or else that of `refit`, for `gw.load` to open."""
        check_destination(Path(path).expanduser(), self._files)
        return saving.save(self.refit() if refit else self.model, path)

    def to_onnx(self, path: str | os.PathLike[str] | None = None) -> "ModelProto":
        """The model that `predict` uses, as an ONNX graph: see `gw.to_onnx`."""
        from glasswood.store.exporting import to_onnx

        if path is not None:
            check_destination(Path(path).expanduser(), self._files)
        return to_onnx(self.model, path)

    @property
    @refusing_by_name
    def model(self) -> Model:
        """The model that `predict` uses."""
        if isinstance(self._calibrated, Borrowed):
            raise Lacking("a gw.Model, and from_model was given an estimator. Use that itself")
        return watchful_model(self._case)

    @cached_property
    def contents(self) -> Report:
        """The Results that the report shows."""
        ranking = self.importance()
        return Report(
            title=f"What drives {self._case.target.name}",
            summary=summary(self._case, self._name),
            data_notes=self.notes,
            score=self.score(),
            splits=self.splits() if self._case.time else None,
            importance=ranking,
            drivers={name: self.dependence(name) for name in ranking.leaders[:DRIVERS_IN_REPORT]},
        )
