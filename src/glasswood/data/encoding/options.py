"""What the user can say about how columns become features."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from glasswood.data.encoding.sql import cannot_derive, parse, respelt
from glasswood.errors import InputError, check_count, unknown_column
from glasswood.spelling import Speller


@dataclass(frozen=True, kw_only=True)
class EncodeOptions:
    """Values may be given as text, which is read as the column was. None means the default.

    Args:
        drop: Columns that are not features. A derived column may still read them.
        categories: Columns whose values are unordered codes, whatever their type.
        order: For a column, all of its levels from low to high.
        one_hot: A column of at most this many unordered levels gets a 0/1 feature for each.
        fill_median: Leave no NaN: fill gaps with the median, and flag them.
        fill: For a column, the value that a gap stands for.
        placeholders: For a column, the value or values that mean missing. Those under the key
            None, or given without a mapping, hold for every column.
        derive: For a new column, the SQL expression that computes it from the rest of its row.
    """

    drop: Sequence[str] = ()
    categories: Sequence[str] = ()
    order: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    one_hot: int = 0
    fill_median: bool = False
    fill: Mapping[str, Any] = field(default_factory=dict)
    placeholders: Any = None
    derive: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.fill_median is not None and not isinstance(self.fill_median, bool | np.bool_):
            raise InputError(f"fill_median must be True or False, not {self.fill_median!r}.")
        tidied = {
            "drop": tuple(map(str, several(self.drop))),  # pandas allows numbers as names
            "categories": tuple(map(str, several(self.categories))),
            "order": tidy_order(self.order),
            "one_hot": 0 if self.one_hot is None else check_count("one_hot", self.one_hot, least=0),
            "fill_median": bool(self.fill_median),
            "fill": tidy_fill(self.fill),
            "placeholders": tidy_placeholders(self.placeholders),
            "derive": by_column("derive", self.derive, "{'age': 'sold - made'}"),
        }
        for name, value in tidied.items():
            object.__setattr__(self, name, value)
        for name, sql in self.derive.items():
            parse(cannot_derive(name), sql)

    @property
    def derived_from(self) -> set[str]:
        """The columns that derived ones read."""
        expressions = [parse(cannot_derive(name), sql) for name, sql in self.derive.items()]
        return {name for expression in expressions for name in expression.meta.root_names()}

    @property
    def unread(self) -> set[str]:
        """The dropped columns that need not even be loaded."""
        return set(self.drop) - self.derived_from - set(self.derive)

    def spelt_as(self, columns: Iterable[str]) -> Self:
        spelt = Speller([*columns, *self.derive])
        named = "drop", "categories", "order", "fill", "placeholders"
        derive = {name: respelt(cannot_derive(name), it, spelt) for name, it in self.derive.items()}
        return replace(self, derive=derive, **{it: spelt(getattr(self, it)) for it in named})

    def without(self, names: Collection[str]) -> Self:
        """For a frame that lacks these columns, such as the target and the `unread` ones."""

        def others(values: Mapping[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in values.items() if name not in names}

        return replace(
            self,
            drop=[name for name in self.drop if name not in names],
            categories=[name for name in self.categories if name not in names],
            order=others(self.order),
            fill=others(self.fill),
            placeholders=others(self.placeholders),
        )

    def check_names(self, columns: Sequence[str]) -> None:
        known = dict.fromkeys(columns)
        for name in self.derive:
            if name in known:
                raise InputError(
                    f"The table already has a column {name!r}. Give the derived one another name."
                )
            known[name] = None
        for name in *self.drop, *self.categories, *self.order, *self.fill, *self.placeholders:
            if name is not None and name not in known:
                raise unknown_column(name, known)


def is_several(values: Any) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str | bytes)


def several(values: Any) -> tuple[Any, ...]:
    return () if values is None else tuple(values) if is_several(values) else (values,)


def by_column(option: str, given: Any, example: str) -> dict[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise InputError(f"{option} must be a mapping, such as {example}, not {given!r}.")
    return {str(name): value for name, value in (given or {}).items()}


def tidy_order(given: Any) -> dict[str, tuple[Any, ...]]:
    order = by_column("order", given, "{'size': ['Low', 'High']}")
    for name, levels in order.items():
        if not is_several(levels) or isinstance(levels, set | frozenset):
            raise InputError(f"The order of {name!r} must be a list of levels, not {levels!r}.")
    return {name: tuple(levels) for name, levels in order.items()}


def tidy_fill(given: Any) -> dict[str, Any]:
    fill = by_column("fill", given, "{'promo': False}")
    for name, value in fill.items():
        if value is None or is_several(value):
            raise InputError(f"The fill of {name!r} must be one value, not {value!r}.")
    return fill


def tidy_placeholders(given: Any) -> dict[str | None, tuple[Any, ...]]:
    pairs = given.items() if isinstance(given, Mapping) else [(None, given)]
    tidied = {None if name is None else str(name): several(values) for name, values in pairs}
    return {name: values for name, values in tidied.items() if values}
