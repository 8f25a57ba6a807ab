"""The account of a join that is made for the first time."""

from collections.abc import Sequence

import polars as pl

from glasswood.data.joining.keys import Key, slots
from glasswood.data.joining.link import MATCHED, Link
from glasswood.data.joining.side import Side
from glasswood.errors import InputError, listing
from glasswood.wording import as_typed, counted, percent

COLLAPSED = {
    "first": "the first was kept",
    "last": "the last was kept",
    "mean": "numbers were averaged and the first of other values was kept",
}


def describe(link: Link, side: Side, label: str, left_out: dict[str, str], noun: str) -> str:
    summary = link.summary
    exact = " and ".join(key.text for key in link.keys if not key.as_of)
    how = [f"on {exact}"] * bool(exact) + [f"as of {summary.keys[-1]}"] * summary.as_of
    # Rounding would hide a few rows without a partner, or a few with one.
    rate = summary.match_rate if summary.match_rate == 1 else min(summary.match_rate, 0.999)
    sentences = [
        f"Joined {label} {', '.join(how)}: {summary.matched:,} of "
        f"{counted(summary.rows, noun)} matched ({percent(rate)})."
    ]
    if summary.collapsed:
        sentences.append(
            f"Where a key had several rows {COLLAPSED[summary.rule]}, which leaves "
            f"{counted(summary.collapsed, 'row')} fewer."
        )
    for reason in dict.fromkeys(left_out.values()):
        names = listing(name for name in left_out if left_out[name] == reason)
        sentences.append(f"Left out {names} ({reason}).")
    if renamed := [new for new, old in link.sources.items() if old not in (new, MATCHED)]:
        sentences.append(f"To keep names apart, it adds {listing(renamed, most=4)}.")
    sentences += [
        f"{new!r} says which rows matched." for new, old in link.sources.items() if old == MATCHED
    ]
    if not link.sources:
        sentences.append("It adds no column.")
    if keys := as_of_keys(link):
        sentences.append(f"To take the last values known instead, use {side.spelling(keys)}.")
    return " ".join(sentences)


def as_of_keys(link: Link) -> list[Key]:
    """The as-of join to suggest for dated readings with gaps. Named events get none."""
    dates = [key for key in link.keys if key.is_date]
    if link.summary.as_of or len(dates) != 1 or link.summary.match_rate == 1:
        return []
    readings = link.rows.drop(slots(link.keys))
    if not readings.width or not all(r.dtype.is_numeric() and r.n_unique() > 1 for r in readings):
        return []
    return [*(key for key in link.keys if not key.is_date), dates[0]._replace(as_of=True)]


def no_match(main: pl.DataFrame, side: Side, keys: Sequence[Key]) -> InputError:
    def examples(values: pl.Series) -> str:
        some = values.drop_nulls().unique(maintain_order=True).head(3)
        return ", ".join(as_typed(value) for value in some) or "no values"

    contrasts = [
        f"the main table's {key.main!r} has {examples(main[key.main])} and the side table's "
        f"{key.side!r} has {examples(side.frame[key.side])}"
        for key in keys
    ]
    advice = "Check the key"
    if keys[-1].as_of:
        advice += ", and that the side table starts early enough"
    elif any(key.is_date for key in keys):
        advice += ", or join as of the time with :asof or as_of=True"
    return InputError(f"No row finds a partner: {'; '.join(contrasts)}. {advice}.")
