"""What the user asks to join, in each of the ways that it can be written."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, get_args

from glasswood.data.reading.loading import is_path
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError, check_keywords, listing

Rule = Literal["first", "last", "mean", "refuse"]

SEPARATOR = re.compile(r"(?<!^[A-Za-z]):|:(?![\\/])")
"""Any colon but that of a Windows drive."""


@dataclass(frozen=True, eq=False)
class Join:
    """A side table, as a path or a frame, and how its rows are found.

    `on` is the key: "store", "dest=faa" (the main table's name first), a list of these, or a dict
    of main to side names. Without it, the key is inferred where that is unambiguous.
    `as_of` takes the last values known at each row's time: True, or the time's own key.
    `repeats` settles keys that have several different rows: "first", "last", "mean" or "refuse".
    `columns` are the side table's columns to add, and `name` starts those whose names are taken.
    `options` are keywords of `gw.read` for this table, such as {"sheet": "stores"}.
    """

    table: Any
    on: str | Sequence[str] | Mapping[str, str] | None = None
    _: KW_ONLY
    as_of: bool | str = False
    repeats: Rule | None = None
    columns: str | Sequence[str] | None = None
    name: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.repeats not in (None, *get_args(Rule)):
            rules = listing(get_args(Rule), "or")
            raise InputError(f"A join's repeats must be {rules}, not {self.repeats!r}.")
        for argument, names in ("on", self.on), ("columns", self.columns):
            if not (names is None or are_names(names)):
                raise InputError(f"A join's {argument} must be column names, not {names!r}.")
        if not isinstance(self.as_of, bool | str):
            raise InputError(f"A join's as_of must be True or a column name, not {self.as_of!r}.")
        check_keywords("gw.read", self.options, [option.name for option in fields(ReadOptions)])

    def reading(self, inherited: ReadOptions) -> ReadOptions:
        return replace(inherited, **self.options)

    @property
    def identity(self) -> object:
        """Equal for two joins of the same table."""
        return path_of(self.table) or id(self.table), self.options.get("sheet")


def are_names(value: object) -> bool:
    return isinstance(value, Sequence | Mapping) and all(isinstance(name, str) for name in value)


def as_joins(specs: Any) -> list[Join]:
    """One spec or several. A spec is a Join, a path, a frame, a (table, key) pair or text."""
    if specs is None:
        return []
    is_several = isinstance(specs, list | tuple) and not is_pair(specs)
    return [as_join(spec) for spec in (specs if is_several else [specs])]


def is_pair(specs: Sequence[Any]) -> bool:
    """Whether this is (table, key), and not two tables."""
    if not isinstance(specs, tuple) or len(specs) != 2 or isinstance(specs[0], Join):
        return False
    if isinstance(specs[1], str):
        return not is_file(path := split_path(specs[1])[0]) and not Path(path).suffix
    return are_names(specs[1])


def as_join(spec: Any) -> Join:
    if isinstance(spec, Join):
        return spec
    if isinstance(spec, tuple) and len(spec) == 2:
        return Join(*spec)
    return parse(spec) if isinstance(spec, str) else Join(spec)


def parse(text: str) -> Join:
    """FILE[:KEY][:asof[=TIME]][:repeats=RULE][:columns=A,B][:as=NAME][:sheet=SHEET]"""
    path, parts = split_path(text)
    arguments: dict[str, Any] = {}
    for part in parts:
        word, _, value = part.partition("=")
        if word.lower() in ("asof", "as-of", "as_of"):
            arguments["as_of"] = value or True
        elif value and word in ("repeats", "columns", "as"):
            arguments["name" if word == "as" else word] = value
        elif value and word == "sheet":
            arguments["options"] = {word: value}
        elif "on" not in arguments:
            arguments["on"] = part or None
        else:
            raise InputError(
                f"Cannot understand {part!r} in the join {text!r}. After FILE:KEY may come :asof, "
                ":repeats=RULE, :columns=A,B, :as=NAME and :sheet=SHEET. Put commas between "
                "several keys."
            )
    return Join(path, **arguments)


def split_path(text: str) -> tuple[str, list[str]]:
    """The longest start that names a file, since paths can hold colons, and the fields after it."""
    parts = SEPARATOR.split(text)
    ends = range(len(parts), 1, -1)
    end = next((end for end in ends if is_file(":".join(parts[:end]))), 1)
    return ":".join(parts[:end]), parts[end:]


def is_file(path: str) -> bool:
    # Unlike Path's, these do not raise on a name that is too long or a user who does not exist.
    return os.path.isfile(os.path.expanduser(path))  # noqa: PTH111, PTH113


def path_of(table: Any) -> str | None:
    return str(Path(table).expanduser().absolute()) if is_path(table) else None
