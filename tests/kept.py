"""What the kept model files are held to, and a model file taken apart and put together again."""

import json
from pathlib import Path

import polars as pl
from xxhash import xxh3_64_intdigest

import glasswood as gw
from glasswood.models.model import ThreadedForest
from glasswood.store import container
from glasswood.store.codecs import definitions_of
from glasswood.store.estimators import ESTIMATOR
from glasswood.store.models import MODEL

FOLDER = Path(__file__).parent / "models"
CURRENT = FOLDER / f"version-{container.VERSION}"
DEFINITIONS = definitions_of(MODEL, ESTIMATOR)


def layout_text():
    return "".join(f"{name} = {it.text}\n" for name, it in DEFINITIONS.items())


def answers_of(model, rows):
    """Every kind of prediction that the model makes, as lists."""
    is_model = isinstance(model, gw.Model)
    has_classes = model.classes is not None if is_model else hasattr(model, "classes_")
    X = rows if is_model else pl.read_csv(rows)
    found = {"predict": model.predict(X)}
    if has_classes:
        found["predict_proba"] = model.predict_proba(X)
    if not is_model or isinstance(model.predictor, ThreadedForest):
        found["predict_std"] = model.predict_std(X)
    if model.calibration if is_model else model.calibration_:
        if not has_classes:
            found["predict_interval"] = model.predict_interval(X)
        elif is_model:
            found["calibrated"] = model.predict_proba(X, calibrated=True)
        else:
            found["calibrated"] = model.predict_calibrated_proba(X)
    return {name: values.tolist() for name, values in found.items()}


def taken_apart(path):
    """The document, with its arrays as pointers, and the arrays' bytes."""
    content = path.read_bytes()
    end = 32 + int.from_bytes(content[16:24], "little")
    return json.loads(content[32:end]), content[end:]


def put_together(path, document, arrays, version=container.VERSION):
    """By the documentation's account of the bytes, with the checksum mended."""
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 8)
    numbers = [(version, 4), (len(text), 8), (xxh3_64_intdigest(text + arrays), 8)]
    head = b"\x89GLASSWOOD\r\n" + b"".join(it.to_bytes(size, "little") for it, size in numbers)
    path.write_bytes(head + text + arrays)
    return path


def places_in(found):
    """Each (container, key) in a document."""
    if isinstance(found, dict | list):
        for key in found if isinstance(found, dict) else range(len(found)):
            yield found, key
            yield from places_in(found[key])
