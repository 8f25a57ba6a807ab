"""Keeping times with offsets on the clock that they were written by."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

import polars as pl

OFFSET = r":[0-9.]+ ?(?<sign>[-+])(?<hours>[0-9]{2}):?(?<minutes>[0-9]{2})?\s*$"
MOST_CHECKED = 500
HOUR = timedelta(hours=1)


def on_local_clock(moments: pl.Series, text: pl.Series) -> pl.Series:
    """UTC moments in a zone that has their written offsets, if any has.

    In UTC, an evening in New York would fall on the next day, and join that day's figures.
    """
    step = 1 + len(text) // MOST_CHECKED
    parts = text.cast(pl.String).gather_every(step).str.extract_groups(OFFSET).to_list()
    written = [
        (moment, offset_of(**(part or {})))
        for moment, part in zip(moments.gather_every(step), parts, strict=True)
        if moment
    ]
    return moments.dt.convert_time_zone(zone_with(written))


def offset_of(
    sign: str | None = None, hours: str | None = None, minutes: str | None = None
) -> timedelta:
    size = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    return -size if sign == "-" else size


def zone_with(written: list[tuple[datetime, timedelta]]) -> str:
    offsets = {offset for _, offset in written}
    if not any(offsets):
        return "UTC"
    if len(offsets) == 1 and not (offset := offsets.pop()) % HOUR and -12 <= offset / HOUR <= 14:
        return f"Etc/GMT{-offset // HOUR:+}"  # whose signs are the other way round
    for name in sorted(name for name in available_timezones() if "/" in name):
        zone = ZoneInfo(name)
        if all(moment.astimezone(zone).utcoffset() == offset for moment, offset in written):
            return name
    return "UTC"
