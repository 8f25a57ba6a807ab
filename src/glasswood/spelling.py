"""From a column's name as the user typed it to the name as the table spells it."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from glasswood.errors import InputError, listing


class Speller:
    """An exact name wins; otherwise case and outer spaces do not count.

    A name that matches nothing stays as it is, for whoever needs the column to refuse.
    """

    def __init__(self, columns: Iterable[str]) -> None:
        self.columns = dict.fromkeys(columns)

    def __call__(self, given: Any) -> Any:
        """A name, those in a list, or a mapping's keys. Anything else is left alone."""
        if isinstance(given, str):
            return self._name(given)
        if isinstance(given, Mapping):
            return self._keys(given)
        return [self(it) for it in given] if isinstance(given, Iterable) else given

    def _name(self, typed: str) -> str:
        alike = [typed] if typed in self.columns else self._by_folded.get(folded(typed), [typed])
        if len(alike) > 1:
            raise InputError(f"{typed!r} could mean {listing(alike, 'or')}. Spell it exactly.")
        return alike[0]

    def _keys(self, given: Mapping[Any, Any]) -> dict[Any, Any]:
        found = {}
        for typed, value in given.items():
            if (name := self._name(typed) if isinstance(typed, str) else typed) in found:
                raise InputError(f"Column {name!r} is named in two spellings. Keep to one.")
            found[name] = value
        return found

    @cached_property
    def _by_folded(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.columns:
            found.setdefault(folded(name), []).append(name)
        return found


def folded(name: object) -> str:
    return str(name).strip().casefold()
