"""Reading a column of dates, with one order of day and month for all of it."""

import polars as pl

from glasswood.errors import InputError

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
CENTURY_PIVOT = 69
"""As in POSIX: the years 69 to 99 are in the 1900s."""

DATE = r"""(?ix)^
    (?: (?<year_0>\d{4}) [-/.] (?<month_0>\d\d?) [-/.] (?<day_0>\d\d?)
      | (?<first>\d\d?) [-/.] (?<second>\d\d?) [-/.] (?<year_1>\d{4}|\d\d)
      | (?<day_1>\d\d?) [-\ ] (?<name_0>[a-z]{3})[a-z]*\.? [-\ ] (?<year_2>\d{4}|\d\d)
      | (?<name_1>[a-z]{3})[a-z]*\.? \ (?<day_2>\d\d?) ,?\ (?<year_3>\d{4}) )
    (?: (?:T|,?\ ) (?<hour>[01]?\d|2[0-4]) : (?<minute>[0-5]\d)
        (?: : (?<seconds>[0-6]\d(?:\.\d+)?) )?
        \ ?(?<half>[ap]m)?
        \ ?(?<zone> Z | UTC | (?<sign>[-+]) (?<zone_hour>\d\d) :? (?<zone_minute>\d\d)? )? )?
$"""


def parse_dates(text: pl.Series, day_first: bool | None) -> pl.Series:
    """Dates, or times if any is not midnight; null for other text. Offsets make it a UTC column."""
    parts = text.str.extract_groups(DATE).struct.unnest()
    day, month = (
        (whole("first"), whole("second")) if day_first else (whole("second"), whole("first"))
    )
    named_month = pl.coalesce("name_0", "name_1").str.to_lowercase()
    month = pl.coalesce(
        whole("month_0"), month, named_month.replace_strict(MONTHS, range(1, 13), default=None)
    )
    year = pl.coalesce(whole(f"year_{number}") for number in range(4))
    year += pl.when(year < CENTURY_PIVOT).then(2000).when(year < 100).then(1900).otherwise(0)
    day = pl.coalesce(whole("day_0"), day, whole("day_1"), whole("day_2"))
    midnight = pl.format("{}-{}-{}", year, month, day).str.to_datetime(
        "%Y-%m-%d", time_unit="us", strict=False
    )
    moments = parts.select(midnight + time_of_day()).to_series().alias(text.name)
    if parts["zone"].null_count() < len(parts):
        return moments.dt.replace_time_zone("UTC")
    return moments.dt.date() if (moments == moments.dt.truncate("1d")).all() else moments


def are_dates(text: pl.Series) -> pl.Series:
    """Whether each value is a real date in some order of day and month. 20-45-67 is not."""
    if not (is_shaped := text.str.contains(DATE)).any():
        return is_shaped
    return parse_dates(text, True).is_not_null() | parse_dates(text, False).is_not_null()


def is_day_first(text: pl.Series, chosen: bool | None) -> bool | None:
    """Whether days come before months, as the dates themselves show, or else as `chosen`."""
    parts = text.str.extract_groups(DATE).struct.unnest()
    first, second = parts["first"].cast(pl.Int64), parts["second"].cast(pl.Int64)
    day_leads = text.filter((first > 12) & (second <= 12))
    month_leads = text.filter((second > 12) & (first <= 12))
    if len(day_leads) and len(month_leads):
        raise InputError(
            f"Column {text.name!r} has the day first in {day_leads[0]!r} and the month first in "
            f"{month_leads[0]!r}. Write all its dates one way, such as 2024-01-31."
        )
    if len(day_leads) or len(month_leads):
        return len(day_leads) > 0
    if chosen is None and len(unclear := text.filter((first != second) & (first <= 12))):
        raise InputError(
            f"In column {text.name!r}, {unclear[0]!r} could start with the day or the month. "
            "Say which with --day-first or --month-first, or day_first= in gw.read and gw.Study."
        )
    return chosen


def whole(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64, strict=False)


def time_of_day() -> pl.Expr:
    half = pl.col("half").str.to_lowercase()
    hour = (
        pl.when(half.is_null())
        .then(whole("hour"))
        .otherwise(whole("hour") % 12 + 12 * (half == "pm"))
    )
    offset = 60 * whole("zone_hour") + whole("zone_minute").fill_null(0)
    offset = pl.when(pl.col("sign") == "-").then(-offset).otherwise(offset)
    minutes = (60 * hour + whole("minute")).fill_null(0) - offset.fill_null(0)
    seconds = 60 * minutes + pl.col("seconds").cast(pl.Float64, strict=False).fill_null(0)
    return pl.duration(microseconds=(seconds * 1e6).round().cast(pl.Int64), time_unit="us")
