"""The bytes of a model file: a fixed head, a JSON document, and the arrays that it points to."""

import json
import math
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_intdigest

from glasswood.errors import InputError
from glasswood.files import whole_file

VERSION = 1
MARK = b"\x89GLASSWOOD\r\n"
"""The first byte and the line end show up a transfer that took the file for text."""

HEAD = struct.Struct("<12sIQQ")  # the mark, the version, the document's length, the checksum
ALIGNMENT = 8
NUMBERS = {
    name: np.dtype(name).newbyteorder("<")
    for name in (
        *("uint8", "uint16", "uint32", "uint64"),
        *("int8", "int16", "int32", "int64"),
        *("float32", "float64"),
    )
}


class DamageError(ValueError):
    """What is wrong with a file, as a clause. `load` adds the file's name and the remedy."""


def require(is_sound: object, otherwise: str) -> None:
    if not is_sound:
        raise DamageError(otherwise)


def write_document(path: Path, document: Any) -> None:
    """`document` is what JSON can hold, and arrays of numbers."""
    pieces: list[Any] = []
    size = 0

    def point_to(array: NDArray[Any]) -> dict[str, Any]:
        nonlocal size
        start, padding = size, bytes(-array.nbytes % ALIGNMENT)
        pieces.extend([np.ascontiguousarray(array, NUMBERS[array.dtype.name]).ravel(), padding])
        size += array.nbytes + len(padding)
        return {"array": array.dtype.name, "shape": array.shape, "at": start}

    text = json.dumps(document, default=point_to, allow_nan=False, separators=(",", ":")).encode()
    text += b" " * (-len(text) % ALIGNMENT)
    checksum = xxh3_64(text)
    for piece in pieces:
        checksum.update(piece)
    with whole_file(path) as draft, draft.open("wb") as file:
        file.writelines([HEAD.pack(MARK, VERSION, len(text), checksum.intdigest()), text, *pieces])


def read_document(head: bytes, body: NDArray[np.uint8]) -> Any:
    """Its arrays are views of `body`."""
    _, version, length, checksum = HEAD.unpack(head)
    require(xxh3_64_intdigest(body.data) == checksum, "it was cut short, or its bytes changed")
    require(version and length <= len(body) and length % ALIGNMENT == 0, "its head does not fit it")
    arrays, n_bytes_left = body[length:], len(body) - length

    def follow(found: dict[str, Any]) -> Any:
        nonlocal n_bytes_left
        if "array" not in found:
            return found
        dtype, shape, start = NUMBERS[found["array"]], found["shape"], found["at"]
        are_counts = all(type(number) is int and number >= 0 for number in (start, *shape))
        require(are_counts and start % ALIGNMENT == 0, "an array has no proper place or shape")
        size = math.prod(shape) * dtype.itemsize
        n_bytes_left -= size  # or a small file could name the same bytes without end
        require(n_bytes_left >= 0 and start + size <= len(arrays), "an array ends after the file")
        return arrays[start : start + size].view(dtype).reshape(shape)

    return json.loads(body[:length].tobytes(), object_hook=follow)


def read_file(path: Path) -> tuple[bytes, NDArray[np.uint8]]:
    """The head and the rest, if the file is a model of a version that is known here."""
    try:
        with path.open("rb") as file:
            head = file.read(HEAD.size)
            check_head(head, path)
            return head, np.fromfile(file, np.uint8)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


def check_head(head: bytes, path: Path) -> None:
    if len(head) < HEAD.size or not head.startswith(MARK):
        raise InputError(
            f"{path} is not a Glasswood model. Give a file made by `glasswood fit` or by save()."
        )
    if (version := HEAD.unpack(head)[1]) > VERSION:
        raise InputError(
            f"{path} is a model file of version {version}, and this Glasswood reads up to version "
            f"{VERSION}. Open it with a newer release."
        )
