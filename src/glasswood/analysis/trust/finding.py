"""Something about the data or the model that its user should know."""

from typing import NamedTuple


class Finding(NamedTuple):
    code: str  # stays the same from release to release, such as "leak-missing"
    columns: tuple[str, ...]
    sentence: str  # what was found, with its evidence
    next_step: str  # with the option that acts on it
    cost: float | None
    """The error with the trouble set aside against the error as it stands, as |log of the ratio|.

    It is how far the score misleads, or could improve. None where that was not measured.
    """
