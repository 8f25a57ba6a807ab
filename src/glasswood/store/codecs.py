"""The words in which the file's layout is declared.

A Codec takes a value to its place in the document and back. It reads only what it would write, so
what comes out of a file has the declared types, whatever went in.
"""

import math
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.store.container import DamageError, require


class Definition(NamedTuple):
    text: str
    make: Callable[..., Any] | None = None  # a record's class
    fields: tuple[str, ...] = ()


class Codec(NamedTuple):
    name: str  # as the documentation gives it
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]
    definitions: Mapping[str, Definition] = {}  # of the names that it uses


def definitions_of(*codecs: Codec) -> dict[str, Definition]:
    return {name: it for codec in codecs for name, it in codec.definitions.items()}


def expect(found: Any, kind: type) -> Any:
    if type(found) is not kind:
        raise DamageError(f"{type(found).__name__} stands in place of {kind.__name__}")
    return found


def read_count(found: Any) -> int:
    require(0 <= expect(found, int) < 2**63, "a count is out of range")
    return int(found)


def write_number(number: float) -> Any:
    return float(number) if math.isfinite(number) else {"number": str(float(number))}


def read_number(found: Any) -> float:
    return float(expect(found["number"], str) if type(found) is dict else expect(found, float))


def write_scalar(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str | int | float | None):
        raise DamageError(f"{value!r} is neither text nor a number")
    return write_number(value) if isinstance(value, float) else value


def read_scalar(found: Any) -> Any:
    return found if isinstance(found, str | int | None) else read_number(found)


TEXT = Codec("text", str, lambda found: expect(found, str))
FLAG = Codec("flag", bool, lambda found: expect(found, bool))
INTEGER = Codec("integer", int, lambda found: expect(found, int))
COUNT = Codec("count", int, read_count)
NUMBER = Codec("number", write_number, read_number)
SCALAR = Codec("scalar", write_scalar, read_scalar)


def word(*choices: str) -> Codec:
    def check(found: Any) -> Any:
        require(expect(found, str) in choices, f"{found[:40]!r} is an unknown word")
        return found

    return Codec(" | ".join(f'"{choice}"' for choice in choices), check, check)


def optional(codec: Codec) -> Codec:
    return codec._replace(
        name=f"({codec.name})?" if "|" in codec.name else f"{codec.name}?",
        write=lambda value: None if value is None else codec.write(value),
        read=lambda found: None if found is None else codec.read(found),
    )


def many(codec: Codec, collect: Callable[[Any], Any] = tuple) -> Codec:
    return codec._replace(
        name=f"[{codec.name}]",
        write=lambda values: [codec.write(value) for value in values],
        read=lambda found: collect(map(codec.read, expect(found, list))),
    )


def by_name(codec: Codec) -> Codec:
    """As pairs, so that their order lasts and no user's name becomes a key of the document."""
    return codec._replace(
        name=f"[[text, {codec.name}]]",
        write=lambda values: [[name, codec.write(value)] for name, value in values.items()],
        read=lambda found: {expect(name, str): codec.read(it) for name, it in expect(found, list)},
    )


def stored_array(n_dimensions: int = 1) -> Codec:
    """An array in its narrowest exact type. It is read as it stands: a view of the file."""

    def read(found: Any) -> Any:
        require(expect(found, np.ndarray).ndim == n_dimensions, "an array has the wrong shape")
        return found

    return Codec("vector" if n_dimensions == 1 else "matrix", narrowest, read)


def array(dtype: type[np.number], n_dimensions: int = 1) -> Codec:
    stored = stored_array(n_dimensions)
    return stored._replace(
        name=f"{stored.name} of {dtype.__name__}",
        read=lambda found: widened(stored.read(found), dtype).copy(),  # lets the file go
    )


def narrowest(values: NDArray[Any]) -> NDArray[Any]:
    """The same bits, once cast back, in the fewest bytes."""
    values = np.ascontiguousarray(values)
    is_float = values.dtype.kind == "f"
    candidates = ["u1", "i1", "u2", "i2", "u4", "f4" if is_float else "i4"]
    for dtype in map(np.dtype, candidates):
        is_narrower = dtype.itemsize < values.itemsize and np.can_cast(dtype, values.dtype)
        if is_narrower and all(survives(some, dtype) for some in (values[:16], values)):
            return values.astype(dtype)
    return values


def survives(values: NDArray[Any], dtype: np.dtype[Any]) -> bool:
    with np.errstate(invalid="ignore", over="ignore"):
        return values.astype(dtype).astype(values.dtype).tobytes() == values.tobytes()


def widened(values: NDArray[Any], dtype: Any) -> NDArray[Any]:
    """A TypeError if that could change a value."""
    with np.errstate(invalid="ignore"):  # a signalling NaN
        return values.astype(dtype, casting="safe", copy=False)


def record(name: str, make: Callable[..., Any] = SimpleNamespace, /, **fields: Codec) -> Codec:
    """An object with exactly these keys, which are attributes of the value and keywords of `make`.

    The keys belong to the file. Where a class has other names, `converted` translates.
    """

    def write(value: Any) -> dict[str, Any]:
        return {key: codec.write(getattr(value, key)) for key, codec in fields.items()}

    def read(found: Any) -> Any:
        require(expect(found, dict).keys() == fields.keys(), f"its {name} has the wrong keys")
        return make(**{key: codec.read(found[key]) for key, codec in fields.items()})

    text = ", ".join(f"{key}: {codec.name}" for key, codec in fields.items())
    own = {name: Definition(f"{{{text}}}", make, tuple(fields))}
    return Codec(name, write, read, own | definitions_of(*fields.values()))


def one_of(name: str, codecs: Mapping[type, Codec]) -> Codec:
    """An object with one key, which names the record that it holds."""
    by_tag = {codec.name: codec for codec in codecs.values()}

    def write(value: Any) -> dict[str, Any]:
        require(type(value) in codecs, f"a {type(value).__name__} is not plain data")
        codec = codecs[type(value)]
        return {codec.name: codec.write(value)}

    def read(found: Any) -> Any:
        ((tag, content),) = expect(found, dict).items()
        require(tag in by_tag, f"{tag[:40]!r} is an unknown kind of {name}")
        return by_tag[tag].read(content)

    own = {name: Definition(f"one of {', '.join(by_tag)}")}
    return Codec(name, write, read, own | definitions_of(*codecs.values()))


def converted(codec: Codec, there: Callable[[Any], Any], back: Callable[[Any], Any]) -> Codec:
    """For a value that is kept in another form, which `there` gives."""
    return codec._replace(
        write=lambda value: codec.write(there(value)), read=lambda found: back(codec.read(found))
    )


def checked(codec: Codec, check: Callable[[Any], None]) -> Codec:
    """The check runs on saving too, so that no file is written that would not open."""

    def passed(value: Any) -> Any:
        check(value)
        return value

    return converted(codec, passed, passed)
