"""A side table as loaded: its repeated keys, and how messages speak of it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import polars as pl
import polars.selectors as cs

from glasswood.data.joining.keys import Key, slots
from glasswood.data.joining.lookup import MOST_ROWS_PER_KEY, collapse, keyed
from glasswood.data.joining.specs import Rule
from glasswood.errors import InputError
from glasswood.wording import counted

PLAIN = re.compile(r"[\w./:,=+-]+")


class Side(NamedTuple):
    frame: pl.DataFrame
    file: str | None  # as the user typed it
    sheet: str | int | None = None

    @property
    def stem(self) -> str | None:
        if isinstance(self.sheet, str) and not self.sheet.isdigit():
            return self.sheet
        return self.file and re.sub(r"(\.[A-Za-z]\w*){1,2}$", "", Path(self.file).name)

    def spelling(self, keys: Sequence[Key], *, rule: Rule | None = None) -> str:
        """What to type for a join on these keys."""
        on = ",".join(key.text for key in keys if not key.as_of)
        time = keys[-1].text if keys[-1].as_of else None
        if self.file is None:
            given = {"on": on, "as_of": time, "repeats": rule}
            arguments = ", ".join(f"{name}={value!r}" for name, value in given.items() if value)
            return f"gw.Join(table, {arguments})"
        named = {"asof": time, "repeats": rule, "sheet": self.sheet}
        fields = self.file, on, *(f"{word}={value}" for word, value in named.items() if value)
        text = ":".join(field for field in fields if field)
        return f"--join {text}" if PLAIN.fullmatch(text) else f'--join "{text}"'

    def one_row_per_key(
        self, keys: Sequence[Key], columns: Sequence[str], repeats: Rule | None
    ) -> tuple[pl.DataFrame, int]:
        """The keys and `columns`, and how many different rows gave way to another."""
        # Of identical rows the last stays, unless the first could be the one that counts.
        rule = rule_for(keys, repeats)
        rows = keyed(self.frame, keys).unique(
            keep="last" if rule == "last" else "first", maintain_order=True
        )
        wanted = cs.by_name(*slots(keys), *columns)
        collapsed = collapse(rows.select(wanted), keys, rule).select(wanted)
        n_rows, n_keys = rows.select(wanted).n_unique(), len(collapsed)
        if not n_keys:
            raise InputError(f"No row has a usable {' and '.join(key.side for key in keys)}.")
        as_spelled = self.frame.select(cs.by_name([key.side for key in keys])).drop_nulls()
        has_text = any(key.kind == "text" for key in keys)
        if repeats is None and has_text and n_keys < n_rows <= as_spelled.n_unique():
            raise InputError(
                f"Some values of {' and '.join(key.side for key in keys)} differ only in letter "
                "case, which a join ignores, and their rows differ. Give them different names in "
                f"both tables or, if they mean the same, use {self.spelling(keys, rule='first')}."
            )
        if n_rows > n_keys * {"refuse": 1, None: MOST_ROWS_PER_KEY}.get(repeats, n_rows):
            raise InputError(
                f"It has {n_rows:,} different rows for {counted(n_keys, 'value')} of "
                f"{' and '.join(key.side for key in keys)}, so that key does not identify a row. "
                "Add the rest of the key after a comma, or collapse the rows with "
                f"{self.spelling(keys, rule='mean')} (or first, or last)."
            )
        return collapsed, n_rows - n_keys


def rule_for(keys: Sequence[Key], repeats: Rule | None) -> Rule:
    return repeats or ("last" if keys[-1].as_of else "first")


@contextmanager
def blaming(label: str) -> Iterator[None]:
    """Say which side table an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot join {label}. {error}") from None
