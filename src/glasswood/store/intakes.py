"""The layout of an Intake: how a table is read, and the side tables that are joined to it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import polars as pl
import polars.selectors as cs

from glasswood.data.intake import Intake
from glasswood.data.joining.joins import Joins
from glasswood.data.joining.keys import Key, slots
from glasswood.data.joining.link import Link, Summary
from glasswood.data.reading.options import ReadOptions
from glasswood.store.codecs import (
    COUNT,
    FLAG,
    TEXT,
    by_name,
    checked,
    many,
    optional,
    record,
    word,
)
from glasswood.store.container import require
from glasswood.store.frames import FRAME
from glasswood.store.schemas import FORMAT


def with_only(intake: Intake, wanted: Iterable[str]) -> Intake:
    """Without the values of side tables' other columns, which may be large or private."""
    needed = {*wanted, *(key.main for link in intake.joins.links for key in link.keys)}
    links = []
    for link in intake.joins.links:
        sources = {new: old for new, old in link.sources.items() if new in needed}
        rows = link.rows.drop(cs.by_name(link.sources.keys() - needed, require_all=False))
        links.append(replace(link, rows=rows, sources=sources))
    return replace(intake, joins=Joins(tuple(links)))


def check_link(link: Link) -> None:
    summary, main = link.summary, pl.DataFrame({key.main: [None] for key in link.keys})
    require(link.keys and len(link.rows), f"the side table {summary.name!r} is empty")
    require(0 < summary.matched <= summary.rows, "a join matched more rows than it had")
    require(summary.as_of == link.keys[-1].as_of, "a join both is and is not as of a time")
    require(not any(link.rows[slot].has_nulls() for slot in slots(link.keys)), "a key has gaps")
    require(not link.rows.select(slots(link.keys)).is_duplicated().any(), "a key is repeated")
    link.apply(main)  # Polars refuses keys and columns that do not fit


RULE = word("first", "last", "mean", "refuse")
KEY = record(
    "JoinKey",
    Key,
    main=TEXT,
    side=TEXT,
    kind=word("text", "whole", "real", "day", "moment"),
    zone=optional(TEXT),
    as_of=FLAG,
)
SUMMARY = record(
    "JoinSummary",
    Summary,
    name=TEXT,
    keys=many(TEXT),
    as_of=FLAG,
    rule=RULE,
    rows=COUNT,
    matched=COUNT,
    collapsed=COUNT,
    added=many(TEXT),
)
LINK = record(
    "Link",
    partial(Link, path=None),  # a path tells of the maker's machine, and means nothing on another
    summary=SUMMARY,
    keys=many(KEY),
    repeats=optional(RULE),
    rows=FRAME,
    sources=by_name(TEXT),
    formats=by_name(FORMAT),
    table=TEXT,
)
INTAKE = record(
    "Intake",
    Intake,
    formats=by_name(FORMAT),
    joins=record("Joins", Joins, links=many(checked(LINK, check_link))),
    # The other options describe one file alone, and an Intake never has them.
    options=record("Reading", ReadOptions, missing=many(TEXT), day_first=optional(FLAG)),
    landmarks=many(TEXT),
)
