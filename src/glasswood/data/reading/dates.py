"""Dates and times of day, in their usual spellings."""

import re
from datetime import date, datetime

import polars as pl

from glasswood.data.reading.spellings import is_filled

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
CENTURY_PIVOT = 69
"""As in POSIX: the years 69 to 99 are in the 1900s."""

CLOCK = r"""
    (?<hour>[01]?[0-9]|2[0-4]) [:.] (?<minute>[0-5][0-9])
    (?: [:.] (?<seconds>[0-6][0-9](?:\.[0-9]+)?) )? \ ?(?<half>[ap]m)?"""
DATE = rf"""(?ix-u)^ (?: (?:mon|tue|wed|thu|fri|sat|sun)[a-z]* ,?\ )?
    (?: (?<year_0>\d{{4}}) [-/.] (?<month_0>\d\d?) (?: [-/.] (?<day_0>\d\d?) )?
      | (?<first>\d\d?) [-/.] (?<second>\d\d?) [-/.] (?<year_1>\d{{4}}|\d\d)
      | (?<month_1>0\d|1[0-2]) [-/] (?<year_4>(?:19|20)\d\d)
      | (?<day_1>\d\d?) (?:st|nd|rd|th|\.)? [-/\ ]? (?<name_0>{"|".join(MONTHS)})[a-z]*[.,]? [-/\ ]?
        (?<year_2>\d{{4}}|\d\d)
      | (?<name_1>{"|".join(MONTHS)})[a-z]*\.? [-\ ]
        (?: (?<day_2>\d\d?) (?:st|nd|rd|th)? ,?[-\ ] )? (?<year_3>\d{{4}}) )
    (?: (?:T|,?\ +) {CLOCK}
        \ ?(?<zone> Z | UTC | GMT | (?<sign>[-+]) (?<zone_hour>\d\d) :? (?<zone_minute>\d\d)? )? )?
$"""
TIME = rf"(?ix-u)^ {CLOCK} $"
ISO = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d)?(\.\d+)?(Z|[-+]\d\d:?\d\d)?)?")

VERSION = r"^(?:[0-9]\.[0-9]+|[0-9]+\.[0-9])\.[0-9]{2}$"
DECIMAL = r"^[0-9]+\.[0-9]+$"
MONTH = r"^[0-9]{4}[-/][0-9]+$"
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
SERIAL_DAYS = 30_000, 60_000
"""1982 to 2064. Smaller numbers may count from 1960, as SAS and Stata do, or from 1970."""

COMPACT_DAYS = 1900_01_01, 2099_12_31


def plain_dates(text: pl.Series) -> pl.Series | None:
    """The quick way, for a column with one ISO spelling throughout. Otherwise None."""
    first = text.drop_nulls().head(1000)
    if not (found := next(filter(None, map(ISO.fullmatch, first.head(20).to_list())), None)):
        return None
    gap, seconds, fraction, zone = found.groups()
    clock = f"{gap}%H:%M{':%S' if seconds else ''}{'%.f' if fraction else ''}" if gap else ""
    offset = {None: "", "Z": "Z"}.get(zone, "%z")
    has_repeats = first.n_unique() < 0.9 * len(first)
    if gap:
        spelling = f"%Y-%m-%d{clock}{offset}"
        moments = text.str.to_datetime(spelling, time_unit="us", strict=False, cache=has_repeats)
    else:
        moments = text.str.to_date("%Y-%m-%d", strict=False, cache=has_repeats)
    earliest = moments.min()
    if not isinstance(earliest, date) or earliest.year < 1000:  # Polars takes 24-01-02 for year 24
        return None
    if moments.null_count() > text.null_count() and is_filled(text.filter(moments.is_null())).any():
        return None
    if zone:
        return moments.dt.replace_time_zone("UTC")
    return dates_if_midnight(moments) if gap else moments


def parse_dates(text: pl.Series, day_first: bool | None) -> pl.Series:
    """Dates, or times if any is not midnight; null for other text. Offsets make it a UTC column."""
    parts = text.str.extract_groups(DATE).struct.unnest()
    day, month = (
        (whole("first"), whole("second")) if day_first else (whole("second"), whole("first"))
    )
    named_month = pl.coalesce("name_0", "name_1").str.to_lowercase()
    named_month = named_month.replace_strict(MONTHS, range(1, 13), default=None)
    month = pl.coalesce(whole("month_0"), whole("month_1"), month, named_month)
    year = pl.coalesce(whole(f"year_{number}") for number in range(5))
    year += pl.when(year < CENTURY_PIVOT).then(2000).when(year < 100).then(1900).otherwise(0)
    day = pl.coalesce(whole("day_0"), day, whole("day_1"), whole("day_2"), 1)
    midnight = pl.format("{}-{}-{}", year, month, day).str.to_datetime(
        "%Y-%m-%d", time_unit="us", strict=False
    )
    offset = 60 * whole("zone_hour") + whole("zone_minute").fill_null(0)
    offset = pl.when(pl.col("sign") == "-").then(-offset).otherwise(offset).fill_null(0)
    moments = parts.select(midnight + time_of_day() - pl.duration(minutes=offset)).to_series()
    moments = moments.fill_null(parse_numbered_days(text)).alias(text.name)
    if parts["zone"].null_count() < len(parts):
        return moments.dt.replace_time_zone("UTC")
    return dates_if_midnight(moments)


def parse_numbered_days(text: pl.Series) -> pl.Series:
    """20240131, or a spreadsheet's 45322, which are dates only where dates are expected."""
    compact = text.str.extract(r"^([0-9]{8})$")
    serial = text.str.extract(r"^([0-9]{5}(?:\.[0-9]+)?)$").cast(pl.Float64)
    elapsed = pl.duration(seconds=(pl.lit(serial) * 86_400).round().cast(pl.Int64), time_unit="us")
    moments = compact.str.to_datetime("%Y%m%d", time_unit="us", strict=False)
    return moments.fill_null(pl.select(SPREADSHEET_EPOCH + elapsed).to_series())


def may_be_days(values: pl.Series) -> bool:
    """Whether a column of numbers could all be dates, written in one of those two ways."""
    if not (values.dtype.is_integer() or values.dtype.is_float()) or not values.count():
        return False
    numbers = values.cast(pl.Float64).drop_nulls()
    if not numbers.is_between(*COMPACT_DAYS).all():
        return numbers.is_between(*SERIAL_DAYS).all()
    spellings = numbers.unique().cast(pl.String).str.strip_suffix(".0")
    return not parse_numbered_days(spellings).has_nulls()


def dates_if_midnight(moments: pl.Series) -> pl.Series:
    is_midnight = all(
        (part == part.dt.truncate("1d")).all() for part in (moments.head(100), moments)
    )
    return moments.dt.date() if is_midnight else moments


def are_dates(text: pl.Series) -> pl.Series:
    """Whether each value is a real date in some order of day and month. 20-45-67 is not."""
    is_shaped = text.str.contains(DATE) & ~text.str.contains(DECIMAL)
    if not is_shaped.any() or text.str.contains(VERSION).any():
        return is_shaped & False
    is_real = parse_dates(text, True).is_not_null()
    if not is_real.all():
        is_real |= parse_dates(text, False).is_not_null()
    are_seasons = (text.str.contains(MONTH) & ~is_real).any()  # 2011-12 is followed by 2012-13
    return is_shaped & is_real & (not are_seasons)


def parse_times(text: pl.Series) -> pl.Series:
    parts = text.str.extract_groups(TIME).struct.unnest()
    moments = pl.when(pl.col("hour").is_not_null()).then(SPREADSHEET_EPOCH + time_of_day())
    return parts.select(moments.dt.time().alias(text.name)).to_series()


def are_times(text: pl.Series) -> pl.Series:
    """1.20 and 1.20.10 are more often something else, and so is 12:30 beside 24:00 or 45:10."""
    is_time = text.str.contains(TIME) & ~text.str.contains(rf"^24|^[0-9]\.|{DECIMAL}")
    return is_time & (not text.filter(~is_time).str.contains("^[0-9]+:").any())


def whole(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64, strict=False)


def time_of_day() -> pl.Expr:
    half = pl.col("half").str.to_lowercase()
    hour = (
        pl.when(half.is_null())
        .then(whole("hour"))
        .otherwise(whole("hour") % 12 + 12 * (half == "pm"))
    )
    minutes = (60 * hour + whole("minute")).fill_null(0)
    seconds = 60 * minutes + pl.col("seconds").cast(pl.Float64, strict=False).fill_null(0)
    return pl.duration(microseconds=(seconds * 1e6).round().cast(pl.Int64), time_unit="us")
