"""When two spellings are one level."""

import polars as pl


def level_key(spelling: str) -> str:
    """Levels that differ only in letter case or outer spaces are one level."""
    return spelling.strip().lower()


def find_levels(values: pl.Series) -> pl.Series:
    """Each level in its commonest spelling, alphabetically, or in the order an Enum declares."""
    counts = values.drop_nulls().cast(pl.String).alias("spelling").value_counts().rows()
    commonest: dict[str, str] = {}
    for spelling, _ in sorted(counts, key=lambda pair: (-pair[1], pair[0])):
        commonest.setdefault(level_key(spelling), spelling)
    levels = pl.Series([commonest[key] for key in sorted(commonest) if key], dtype=pl.String)
    return levels.cast(values.dtype).sort().cast(pl.String) if values.dtype == pl.Enum else levels
