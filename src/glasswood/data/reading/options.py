"""What the user can say about how a table is written. Whatever is left unsaid is worked out."""

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

from glasswood.errors import InputError, check_count, listing

Kind: TypeAlias = Literal["numbers", "truths", "dates", "times", "text", "other"]

TYPES: dict[str, Kind] = {
    "number": "numbers",
    "boolean": "truths",
    "date": "dates",
    "time": "times",
    "text": "text",
}
NAMED_SEPARATORS = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "\\t": "\t",
    "pipe": "|",
    "space": " ",
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The keywords of `gw.read`, which describes them."""

    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    skip_footer: int | None = None
    sheet: str | int | None = None
    missing: tuple[str, ...] = ()
    types: Mapping[str, str] = field(default_factory=dict)
    day_first: bool | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "separator", checked_separator(self.separator))
        object.__setattr__(self, "missing", checked_missing(self.missing))
        object.__setattr__(self, "types", checked_types(self.types))
        check_encoding(self.encoding)
        check_choice("decimal", self.decimal, (".", ","))
        check_choice("header", self.header, (True, False))
        check_choice("day_first", self.day_first, (True, False))
        for name in "skip_rows", "skip_footer":
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name), least=0)
        if not isinstance(self.sheet, str | None):
            check_count("sheet, unless it is a name,", self.sheet)

    def for_other_files(self) -> Self:
        """The options that say what values mean. The rest describe one file alone."""
        return type(self)(missing=self.missing, day_first=self.day_first)


def option(name: str) -> str:
    """How a message names an option, to users of the command line and of Python at once."""
    return f"--{name.replace('_', '-')} ({name}= in Python)"


def check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value is not None and not (isinstance(value, str | bool) and value in choices):
        raise InputError(f"{name} must be {listing(choices, 'or')}, not {value!r}.")


def check_encoding(encoding: Any) -> None:
    try:
        if encoding is not None:
            "".encode(codecs.lookup(encoding).name)  # base64 is a codec, but not for text
    except (LookupError, TypeError):
        raise InputError(
            f"encoding must be a name such as 'cp1251' or 'shift_jis', not {encoding!r}."
        ) from None


def checked_separator(separator: Any) -> str | None:
    if separator is None:
        return None
    mark = NAMED_SEPARATORS.get(str(separator), separator)
    if not isinstance(mark, str) or len(mark) != 1 or not mark.isascii() or mark in '"\r\n':
        raise InputError(f"separator must be one ASCII character or 'tab', not {separator!r}.")
    return mark


def checked_missing(missing: Any) -> tuple[str, ...]:
    if missing is None:
        return ()
    is_several = isinstance(missing, Iterable) and not isinstance(missing, str)
    values = list(missing) if is_several else [missing]
    if isinstance(missing, Mapping) or not all(str(value).isprintable() for value in values):
        raise InputError(f"missing must be a value or a list, such as ['-999'], not {missing!r}.")
    return tuple(str(value).strip() for value in values)


def checked_types(types: Any) -> dict[str, str]:
    if not isinstance(types, Mapping | None):
        raise InputError(f"types must be a dict such as {{'zip': 'text'}}, not {types!r}.")
    for name, kind in (types or {}).items():
        check_choice(f"The type of {name!r}", kind or "", tuple(TYPES))
    return {str(name): kind for name, kind in (types or {}).items()}
