"""Saving and exporting a fitted estimator."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnx import ModelProto


class Shippable:
    """Needs only `get_params` and the fitted members."""

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write one file of data, without pickle, which `gw.load` opens."""
        from glasswood.store.saving import save

        return save(self, path)

    def to_onnx(self, path: str | os.PathLike[str] | None = None) -> "ModelProto":
        """The estimator as an ONNX graph: see `gw.to_onnx`."""
        from glasswood.store.exporting import to_onnx

        return to_onnx(self, path)
