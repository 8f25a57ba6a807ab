"""The layout of a Schema: how columns are read, cleaned, derived and encoded."""

from typing import Any

from glasswood.data.encoding.cleaning import Cleaner
from glasswood.data.encoding.columns import CategoryColumn, DateColumn, EmptyColumn, NumberColumn
from glasswood.data.encoding.derived import Derived
from glasswood.data.encoding.expansion import Expansion, count_unordered_levels
from glasswood.data.encoding.kinds import Kind
from glasswood.data.encoding.quantities import Ranks
from glasswood.data.encoding.recipe import Recipe
from glasswood.data.encoding.schema import Schema
from glasswood.data.reading.formats import Format
from glasswood.store.codecs import (
    COUNT,
    FLAG,
    INTEGER,
    NUMBER,
    SCALAR,
    TEXT,
    by_name,
    checked,
    many,
    one_of,
    optional,
    record,
    word,
)
from glasswood.store.container import require


def check_format(written: Format) -> None:
    require(written.truths is None or len(written.truths) == 2, "truths come in twos")


def check_kind(kind: Kind) -> None:
    if kind.zone is not None:
        require(kind.name == "moments", f"{kind.name} have no time zone")
        kind.series("", [0]).dt.convert_time_zone(kind.zone)  # Polars refuses an unknown one


def check_values(kind: Kind, values: tuple[object, ...]) -> None:
    allowed: Any = {"text": str, "numbers": int | float}.get(kind.family, int)
    require(all(isinstance(it, allowed) for it in values), f"a value is not of {kind.name}")


def check_category(column: CategoryColumn) -> None:
    check_values(column.kind, column.levels)
    if column.kind.name != "text":
        column.kind.series("", column.levels)  # Polars refuses what the type cannot hold


def check_cleaner(cleaner: Cleaner) -> None:
    fills = () if cleaner.fill is None else (cleaner.fill,)
    check_values(cleaner.kind, cleaner.placeholders + fills)


def check_date(column: DateColumn) -> None:
    require(column.kind.family == "dates" and column.parts, "a column of dates has none")


def check_derived(derived: Derived) -> None:
    """Working it out for no rows puts its SQL through every check."""
    require(derived.inputs, "a derived column reads no other")
    derived.compute({name: kind.series(name, []) for name, kind in derived.inputs.items()})


def check_recipe(recipe: Recipe) -> None:
    known = set(recipe.formats)
    require(known and known.issuperset(recipe.ignored), "an ignored column is unknown")
    for name, derived in recipe.derived.items():
        is_ready = name == derived.name and known.issuperset(derived.inputs)
        require(is_ready, f"the column {name!r} is derived from an unknown one")
        known.add(name)


def check_schema(schema: Schema) -> None:
    names, known = set(schema.names), {*schema.formats, *schema.recipe.derived}
    require(0 < len(names) == len(schema.columns), "columns are lacking or repeated")
    require(names <= known and names.issuperset(schema.expansions), "a column is unknown")
    for name, expansion in schema.expansions.items():
        column = schema.column(name)
        require(
            expansion.n_indicators == count_unordered_levels(column)
            if expansion.n_indicators
            else len(expansion.fills) == len(column.feature_names),
            f"the features of {name!r} do not fit it",
        )


def count_features(schema: Schema) -> int:
    return int(schema.features_of[schema.columns[-1].name].stop)


DECIMAL_MARK = optional(word(".", ","))
FORMAT = checked(
    record(
        "Format",
        Format,
        kind=word("numbers", "truths", "dates", "times", "text", "other"),
        day_first=optional(FLAG),
        decimal=DECIMAL_MARK,
        unit=optional(TEXT),
        missing=many(TEXT),
        truths=optional(many(TEXT)),
        is_verbatim=FLAG,
    ),
    check_format,
)
KIND_NAME = word(
    "integers", "numbers", "truths", "text", "dates", "moments", "durations", "times of day"
)
KIND = checked(
    record("Kind", Kind, name=KIND_NAME, unit=word("us", "ns"), zone=optional(TEXT)), check_kind
)
RANKS = optional(record("Ranks", Ranks, marks=many(INTEGER)))
DATE_PART = word(
    *("elapsed", "year", "month", "week", "day", "weekday", "day of year", "month start"),
    *("month end", "quarter start", "quarter end", "year start", "year end", "time of day"),
)

NUMBER_COLUMN = record("NumberColumn", NumberColumn, name=TEXT, kind=KIND, ranks=RANKS)
CATEGORY_COLUMN = checked(
    record(
        "CategoryColumn", CategoryColumn, name=TEXT, levels=many(SCALAR), kind=KIND, is_ordered=FLAG
    ),
    check_category,
)
DATE_COLUMN = checked(
    record("DateColumn", DateColumn, name=TEXT, kind=KIND, parts=many(DATE_PART), ranks=RANKS),
    check_date,
)
COLUMN = one_of(
    "Column",
    {
        NumberColumn: NUMBER_COLUMN,
        CategoryColumn: CATEGORY_COLUMN,
        DateColumn: DATE_COLUMN,
        EmptyColumn: record("EmptyColumn", EmptyColumn, name=TEXT),
    },
)

CLEANER = record("Cleaner", Cleaner, kind=KIND, placeholders=many(SCALAR), fill=SCALAR)
DERIVED = record("Derived", Derived, name=TEXT, sql=TEXT, inputs=by_name(KIND))
RECIPE = record(
    "Recipe",
    Recipe,
    formats=by_name(FORMAT),
    spellings=by_name(CATEGORY_COLUMN),
    cleaners=by_name(checked(CLEANER, check_cleaner)),
    derived=by_name(checked(DERIVED, check_derived)),
    ignored=many(TEXT, list),
)
EXPANSION = record("Expansion", Expansion, n_indicators=COUNT, fills=many(NUMBER), has_flag=FLAG)
SCHEMA = checked(
    record(
        "Schema",
        Schema,
        recipe=checked(RECIPE, check_recipe),
        columns=many(COLUMN),
        expansions=by_name(EXPANSION),
    ),
    check_schema,
)
