"""Saving a model as one file of data, and loading it."""

import os
from pathlib import Path
from typing import Any

import polars as pl

from glasswood.errors import InputError
from glasswood.files import check_destination, check_is_no_table
from glasswood.models.model import Model
from glasswood.store.codecs import Codec, expect
from glasswood.store.container import DamageError, read_document, read_file, require, write_document
from glasswood.store.models import MODEL

MISFITS = (
    ArithmeticError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
)
"""What JSON, NumPy and Polars raise for values that do not fit together."""


def save(model: Any, path: str | os.PathLike[str]) -> Path:
    """Write a Model or a fitted estimator, whole or not at all."""
    destination = destination_for(model, path)
    kind = "Model" if isinstance(model, Model) else "Estimator"
    try:
        document = {kind: layout_of(kind).write(model)}
    except DamageError as error:
        raise InputError(f"Cannot save this {type(model).__name__}: {error}.") from None
    write_document(destination, document)
    return destination


def load(path: str | os.PathLike[str]) -> Any:
    """Open a saved model: an estimator as that estimator, and a Study's as a `gw.Model`.

    The file holds only data, which is checked before any of it is used.
    """
    head, body = read_file(Path(path).expanduser())
    try:
        ((kind, content),) = expect(read_document(head, body), dict).items()
        return layout_of(kind).read(content)
    except MISFITS as error:
        reason = str(error).partition("\n")[0].rstrip(".")[:300]
        raise InputError(f"{path} is damaged: {reason}. Copy it again, or save it again.") from None


def destination_for(model: Any, path: str | os.PathLike[str]) -> Path:
    destination = Path(path).expanduser()
    side_tables = model.intake.joins.paths if isinstance(model, Model) else []
    check_destination(destination, side_tables)
    check_is_no_table(destination)
    return destination


def layout_of(kind: str) -> Codec:
    if kind == "Model":
        return MODEL
    require(kind == "Estimator", "it holds neither a model nor an estimator")
    from glasswood.store.estimators import ESTIMATOR  # a Model need not wait for scikit-learn

    return ESTIMATOR
