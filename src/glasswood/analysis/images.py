"""Telling whether rows are pictures, and of what shape."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.errors import InputError, check_count

Shape: TypeAlias = tuple[int, ...]
"""Height, width and perhaps three colours."""

SMALLEST_SIDE = 8
ROWS_LOOKED_AT = 500
CLOSER = 0.75
ZONES = [
    f"the {zone}"
    for line in (
        ("top left", "top", "top right"),
        ("left", "centre", "right"),
        ("bottom left", "bottom", "bottom right"),
    )
    for zone in line
]


def guess_shape(pixels: NDArray[Any]) -> Shape | None:
    """In a square picture, a pixel is more like the one below it than one half a line along."""
    side = math.isqrt(pixels.shape[1])
    if side < SMALLEST_SIDE or side * side != pixels.shape[1]:
        return None
    some = pixels[:: max(1, len(pixels) // ROWS_LOOKED_AT)]
    below, along = (np.square(some[:, lag:] - some[:, :-lag]).mean() for lag in (side, side // 2))
    return (side, side) if below < CLOSER * along else None


def zone_means(picture: NDArray[np.float64]) -> NDArray[np.float64]:
    bands = np.array_split(picture, 3)
    return np.array([zone.mean() for band in bands for zone in np.array_split(band, 3, axis=1)])


def check_shape(given: Any, n_columns: int) -> Shape:
    if isinstance(given, tuple | list) and len(given) >= 2 and tuple(given[2:]) in ((), (3,)):
        shape = tuple(check_count("Each side of image", side) for side in given)
        if math.prod(shape) == n_columns:
            return shape
    raise InputError(
        f"image must be (height, width) or (height, width, 3), with one pixel for each of the "
        f"{n_columns:,} columns of numbers, not {given!r}."
    )
