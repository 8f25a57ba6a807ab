"""Inferring a key from names and values, or saying what to type where they leave doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

import polars as pl

from glasswood.data.joining.keys import Key, agree, comparable, key_between, slots
from glasswood.data.joining.lookup import MOST_ROWS_PER_KEY, collapse, keyed, partners
from glasswood.data.joining.naming import find_name, folded
from glasswood.data.joining.side import Side
from glasswood.errors import InputError

Keys = tuple[Key, ...]

SAMPLE_ROWS = 50_000
MOST_COMBINATIONS = 300
MOST_IDENTIFIERS = 4
CONVINCING = 0.5
"""The share of rows that an inferred key must match. Dates are excused, as holidays are rare."""

CALENDAR = {"year", "quarter", "month", "week", "day", "hour"}
VAGUE_NAMES = {"id", "key", "code", "index", "name", "no", "number", "(rowlabel)"}
ROW = "(glasswood row)"


def guess_keys(main: pl.DataFrame, side: Side, clock: Sequence[Key]) -> Keys:
    """`main` is without the target, and `clock` holds the time of an as-of join."""
    sample = main.sample(SAMPLE_ROWS, seed=0) if len(main) > SAMPLE_ROWS else main
    rows = side.frame.unique(maintain_order=True)
    evidence = Evidence(sample, rows, tuple(clock), is_one_to_one=len(rows) == len(main))
    shared = evidence.shared_keys()
    exact, near = (evidence.identifying(shared, strictly=strictly) for strictly in (True, False))
    options, doubtful = evidence.convincing(exact) or evidence.convincing(near), near + exact
    if not options:
        by_value = evidence.convincing(evidence.renamed_keys())
        options = [keys for keys in by_value if is_telling(keys[0])]
        doubtful = by_value + doubtful
    if not options:
        raise no_key(side, doubtful)
    options += [rival for keys in options for rival in evidence.rivals(keys, shared)]
    first, *others = (evidence.found(keys) for keys in options)
    if not all(first.equals(other) for other in others):
        raise InputError(f"More than one key is possible. Choose {choices(side, options)}.")
    return options[0]


@dataclass(frozen=True)
class Evidence:
    main: pl.DataFrame
    side: pl.DataFrame
    clock: Keys
    is_one_to_one: bool  # going by the tables' lengths

    def shared_keys(self) -> list[Key]:
        """Columns of one name that have values in common. Measurements are not keys."""
        timed = {name for key in self.clock for name in (key.main, key.side)}
        keys = [
            key_between(self.main[twin], values)
            for values in self.side
            if (twin := find_name(values.name, self.main.columns)) and twin not in timed
        ]
        return [key for key in keys if key and key.kind != "real" and self.overlaps(key)]

    def overlaps(self, key: Key) -> bool:
        known = comparable(self.side[key.side], key).implode()
        return comparable(self.main[key.main], key).is_in(known).any()

    def n_values(self, keys: Sequence[Key]) -> int:
        names = {key.side for key in keys}
        return pl.DataFrame([self.side[name] for name in names]).n_unique() if names else 0

    def identifying(self, shared: list[Key], *, strictly: bool) -> list[Keys]:
        """The smallest sets that tell side rows apart: as well as all do, or else well enough."""
        enough = len(self.side) / MOST_ROWS_PER_KEY
        best = self.n_values([*shared, *self.clock])
        if best < enough and not self.clock:  # a time that repeats is a matter for `repeats`
            return []
        for size in range(len(shared) + 1):
            if comb(len(shared), size) > MOST_COMBINATIONS:
                break
            sets = [(*keys, *self.clock) for keys in combinations(shared, size)]
            if sets := [
                keys for keys in sets if self.n_values(keys) >= (best if strictly else enough)
            ]:
                return [with_calendar(keys, shared) for keys in sets]
        return []

    def renamed_keys(self) -> list[Keys]:
        """Each side column that identifies its rows, with each main column of another name."""
        if self.clock:
            return []
        enough = len(self.side) / MOST_ROWS_PER_KEY
        identifiers = [values for values in self.side if values.n_unique() >= enough]
        keys = [
            key_between(values, identifier)
            for identifier in identifiers[:MOST_IDENTIFIERS]
            for values in self.main
            if folded(values.name) != folded(identifier.name) and values.n_unique() > 1
        ]
        return [(key,) for key in keys if key and key.kind != "real" and self.overlaps(key)]

    def convincing(self, options: list[Keys]) -> list[Keys]:
        def is_convincing(keys: Keys) -> bool:
            labels = tuple(key for key in keys if not (key.is_date or key.as_of))
            is_common = not labels or self.found(labels).count() >= CONVINCING * len(self.main)
            return is_common and self.found(keys).count() > 0

        return [keys for keys in options if is_convincing(keys)]

    def rivals(self, keys: Keys, shared: list[Key]) -> list[Keys]:
        """Other readings of a key that identifies the side table's rows, perhaps by chance."""
        if len(keys) == 1 and folded(keys[0].main) in VAGUE_NAMES:
            # Each table may number its own rows, while store or store_id is the real key.
            is_own = self.main[keys[0].main].is_unique().all() and not self.is_one_to_one
            others = [other for other in self.renamed_keys() if is_own or is_telling(other[0])]
            return self.convincing(others)
        if not all(is_time(key) for key in keys):
            return []
        # Promotions may each have a date of their own, and still apply to one store only.
        rows = self.found(keys)
        main, side = self.main.filter(rows.is_not_null()), self.side[rows.drop_nulls()]
        differing = [
            key for key in shared if key not in keys and not agree(main[key.main], side[key.side])
        ]
        return [(*differing, *keys)] if differing else []

    def found(self, keys: Keys) -> pl.Series:
        """The side row that each main row would get."""
        rows = keyed(self.side.with_row_index(ROW), keys).select(*slots(keys), ROW)
        rows = collapse(rows, keys, "first")
        return rows[ROW].gather(partners(self.main, rows, keys))


def is_time(key: Key) -> bool:
    return key.is_date or key.as_of or folded(key.main) in CALENDAR


def with_calendar(keys: Keys, shared: list[Key]) -> Keys:
    """Months may identify one year's rows, but next year's must not be given them."""
    parts = [key for key in shared if folded(key.main) in CALENDAR and not key.is_date]
    if not set(parts) & set(keys):
        return keys
    return (*(key for key in parts if key not in keys), *keys)


def is_telling(key: Key) -> bool:
    """Small numbers match by chance, so they also need a name such as store_id for id."""
    return key.kind != "whole" or folded(key.main).endswith(folded(key.side))


def choices(side: Side, options: list[Keys]) -> str:
    return " or ".join(list(dict.fromkeys(side.spelling(keys) for keys in options))[:6])


def no_key(side: Side, doubtful: list[Keys]) -> InputError:
    if doubtful:
        return InputError(
            "No key is certain from the names and values. If it is right, give "
            f"{choices(side, doubtful)}. Otherwise name the key in the same way."
        )
    example = [Key("KEY", "KEY", "text"), Key("MAIN_NAME", "SIDE_NAME", "text")]
    return InputError(
        "No columns that it shares with the main table identify its rows and hold the same values. "
        f"Name the key, as in {side.spelling(example[:1])} or {side.spelling(example)}."
    )
