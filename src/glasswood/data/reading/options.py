"""What the user can say about how a table is written. Whatever is left unsaid is worked out."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    day_first: bool | None = None
