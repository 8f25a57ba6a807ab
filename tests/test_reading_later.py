"""What must be remembered of how a column was written."""

from datetime import UTC, datetime

import polars as pl
import pytest

import glasswood as gw


@pytest.mark.parametrize(
    "zone", ["America/New_York", "Asia/Tokyo", "Asia/Kolkata", "Europe/London"]
)
def test_times_with_offsets_keep_their_days_and_hours(zone):
    year = datetime(2024, 1, 1), datetime(2025, 1, 1)
    local = pl.datetime_range(*year, "13h", time_zone=zone, eager=True).alias("at")
    found = gw.read(local.dt.strftime("%FT%T%:z").to_frame())["at"]
    assert found.dt.replace_time_zone(None).equals(local.dt.replace_time_zone(None))
    assert found.dt.epoch().equals(local.dt.epoch())


def test_offsets_that_no_one_zone_has_are_kept_as_moments():
    found = gw.read({"at": ["2024-01-31T21:00-05:00", "2024-01-31T21:00+09:00"]})["at"]
    assert found.to_list() == [
        datetime(2024, 2, 1, 2, tzinfo=UTC),
        datetime(2024, 1, 31, 12, tzinfo=UTC),
    ]


def test_bare_numbers_in_a_column_of_percentages_are_questioned():
    encoder = gw.Encoder().fit(pl.DataFrame({"rate": ["5%", "12%", "150%"]}))
    for same in ["7%", "120%"], ["0.07"], [0.07, 1.2]:
        assert encoder.transform(pl.DataFrame({"rate": same}))[0, 0] == 0.07
    with pytest.warns(gw.DataWarning, match="bare 7 counts as 700%"):
        encoder.transform(pl.DataFrame({"rate": ["7"]}))
