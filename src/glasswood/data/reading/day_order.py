"""One order of day and month for a whole column."""

import polars as pl

from glasswood.errors import InputError

DAY_AND_MONTH = r"^[A-Za-z, ]*(?<first>[0-9]{1,2})[-/.](?<second>[0-9]{1,2})[-/.][0-9]{2}"
FEW_DATES = 3


def day_order(text: pl.Series, expected: bool | None) -> tuple[bool | None, str | None]:
    """Whether days come first in these distinct dates, and a note if that is against expectation.

    Overturning the expected order takes several dates that agree, and none that does not.
    """
    parts = text.str.extract_groups(DAY_AND_MONTH).struct.unnest()
    first, second = parts["first"].cast(pl.Int64), parts["second"].cast(pl.Int64)
    proofs = {
        True: text.filter(first.is_between(13, 31) & (second <= 12)),
        False: text.filter(second.is_between(13, 31) & (first <= 12)),
    }
    unclear = text.filter((first != second) & (first <= 12) & (second <= 12))
    if expected is None:
        return shown_order(text.name, proofs, unclear), None
    contrary = proofs[not expected]
    is_clear = unclear.is_empty() or len(contrary) >= max(FEW_DATES, len(unclear) / 4)
    is_overturned = len(contrary) > 0 and proofs[expected].is_empty() and is_clear
    day_first = expected != is_overturned
    if contrary.is_empty() or unclear.is_empty():
        return day_first, None
    return day_first, (
        f"In column {text.name!r}, {contrary[0]!r} does not have the {leader(expected)} first, as "
        f"was expected. Dates such as {unclear[0]!r} were read with the {leader(day_first)} first."
    )


def shown_order(name: str, proofs: dict[bool, pl.Series], unclear: pl.Series) -> bool | None:
    shown = [day_first for day_first, dates in proofs.items() if len(dates)]
    if len(shown) > 1:
        raise InputError(
            f"Column {name!r} has the day first in {proofs[True][0]!r} and the month first in "
            f"{proofs[False][0]!r}. Write all its dates one way, such as 2024-01-31."
        )
    if not shown and len(unclear):
        raise InputError(
            f"In column {name!r}, {unclear[0]!r} could start with the day or the month. "
            "Say which with --day-first or --month-first (day_first= in gw.read or gw.Study)."
        )
    return shown[0] if shown else None


def leader(day_first: bool) -> str:
    return "day" if day_first else "month"
