"""How much memory a study may take, and what follows from that."""

import re
from numbers import Real
from typing import Any, NamedTuple, Self

from glasswood.errors import InputError

USUAL, LEAST = 4 * 10**9, 700 * 10**6
LIBRARIES = 500 * 10**6
"""What Python, Numba, Polars and scikit-learn take by themselves."""

MOST_HELD = 1_000_000
"""Rows. A longer table is streamed, however narrow it is."""

LARGEST_PIECE = 30 * 10**6
"""Bytes. Larger blocks of memory would be fetched afresh from the system each time."""

COPIES = 6
"""Of the features, that a fit and a report have in memory at once."""

SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*([MGT])(i?)B?\s*", re.IGNORECASE)


class Budget(NamedTuple):
    total: int = USUAL  # bytes

    @classmethod
    def of(cls, given: Any) -> Self:
        """From a number of bytes, or text such as 2GB."""
        total = USUAL if given is None else given
        if isinstance(given, str) and (found := SIZE.fullmatch(given)):
            power = 2 + "MGT".index(found[2].upper())
            total = float(found[1]) * (1024 if found[3] else 1000) ** power
        if not isinstance(total, Real) or not LEAST <= float(total) < 2**63:
            raise InputError(
                f"memory must be a size of at least {LEAST / 1e6:g}MB, such as '8GB', "
                f"not {given!r}."
            )
        return cls(int(float(total)))

    @property
    def spare(self) -> int:
        return self.total - LIBRARIES

    @property
    def piece_bytes(self) -> int:
        return min(LARGEST_PIECE, self.spare // 100)

    @property
    def for_tasks(self) -> int:
        """For all the pieces or trees that are being worked on at once."""
        return self.spare // 2

    @property
    def for_forest(self) -> int:
        """A study can have three: its own, one that calibrates it, and the one that is saved."""
        return self.spare // 8

    def rows_held(self, row_bytes: int) -> int:
        """The most rows that are read whole. Of a longer table, half as many are the sample."""
        return min(MOST_HELD, self.spare // (COPIES * row_bytes))

    def exceeded_by(self, what: str, n_bytes: float, remedy: str) -> InputError:
        return InputError(
            f"{what} would take about {n_bytes / 1e9:.2g} GB, too much of the {self.total / 1e9:g} "
            f"GB allowed. {remedy}, or raise --memory (memory= in Python)."
        )
