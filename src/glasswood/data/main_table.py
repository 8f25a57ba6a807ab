"""The table that a study is of: read, joined, and checked against the columns' roles."""

from typing import Any, NamedTuple, Self

import polars as pl

from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.intake import Intake, find_landmarks
from glasswood.data.joining.fitting import fit_joins
from glasswood.data.reading.formats import Format, format_of
from glasswood.data.roles import Roles, check_roles
from glasswood.data.streaming.sampling import with_every_class
from glasswood.data.streaming.spool import Spool
from glasswood.data.streaming.spooling import Reader


class MainTable(NamedTuple):
    frame: pl.DataFrame  # only a specimen, if there is a spool
    spool: Spool | None
    intake: Intake
    roles: Roles  # spelt as the table spells them
    encoding: EncodeOptions  # likewise
    names: list[str]  # of its columns, unread ones too
    unread: set[str]
    notes: list[str]

    @classmethod
    def read(
        cls, source: Any, reader: Reader, roles: Roles, encoding: EncodeOptions, join: Any
    ) -> Self:
        opened, names = reader.open(source)
        roles, encoding = roles.spelt_as(names), encoding.spelt_as(names)
        target, unread = roles.target, set(encoding.unread) - set(roles.names)
        unread = unread if join is None else set()
        labels = target if roles.task == "classification" else None
        (frame, notes, formats), spool = reader.load(opened, unread, labels)
        del opened  # its text can be far larger than the typed table
        if spool and target in formats:
            frame = with_every_class(frame, spool, target, bool(labels))
        if target in formats and (classes := numbered_classes(frame[target])) is not None:
            frame, formats[target] = frame.with_columns(classes), format_of(classes)
            roles = roles._replace(task=roles.task or "classification")
            spool = spool and spool.retyped(frame.schema)

        later = reader.options.for_other_files()
        joins, frame, news = fit_joins(
            frame, join, target=target, time=roles.time, options=later, is_sample=bool(spool)
        )
        if joins.links:
            names = frame.columns
            roles, encoding = roles.spelt_as(names), encoding.spelt_as(names)
        check_roles(frame, roles, encoding)
        intake = Intake(formats, joins, later, find_landmarks({*formats, *unread}, target))
        return cls(frame, spool, intake, roles, encoding, names, unread, notes + news)

    @property
    def formats(self) -> dict[str, Format]:
        """Of the side tables' columns too."""
        return self.intake.formats | self.intake.joins.formats


def numbered_classes(values: pl.Series) -> pl.Series | None:
    """A pandas category of 0 and 1 arrives as text, but predictions should be 0 and 1 again."""
    if not isinstance(values.dtype, pl.Categorical | pl.Enum):
        return None
    text = values.cast(pl.String)
    numbers = text.cast(pl.Int64, strict=False)
    return numbers if numbers.cast(pl.String).equals(text) else None
