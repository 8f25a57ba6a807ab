"""Notes whose counts add up, so that a table read in pieces is spoken of as one."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Self

from glasswood.wording import counted


class Tally(str):
    """The note `say(counts, *about)`. Those with the same `say` and `about` are one note."""

    topic: tuple[Any, ...]
    counts: Counter[Any]

    def __new__(cls, counts: Mapping[Any, int], say: Callable[..., str], *about: Hashable) -> Self:
        note = super().__new__(cls, say(Counter(counts), *about))
        note.topic, note.counts = (say, *about), Counter(counts)
        return note

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.counts, *self.topic)


def counting(before: str, count: int, noun: str, after: str) -> Tally:
    """Such as "Left out", 3, "row", "with no price."."""
    return Tally({noun: count}, around_a_count, before, after)


def around_a_count(counts: Counter[str], before: str, after: str) -> str:
    ((noun, count),) = counts.items()
    return f"{before} {counted(count, noun)}{'' if after[0] in '.,' else ' '}{after}"


def merged(notes: Iterable[str]) -> list[str]:
    """Each note once, in the order of its first mention."""
    totals: dict[str | tuple[Any, ...], Counter[Any]] = {}
    for note in notes:
        topic, counts = (note.topic, note.counts) if isinstance(note, Tally) else (note, Counter())
        totals.setdefault(topic, Counter()).update(counts)
    return [it if isinstance(it, str) else Tally(counts, *it) for it, counts in totals.items()]
