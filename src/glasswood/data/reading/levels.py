"""When two spellings are one level."""

import polars as pl


def level_keys(text: pl.Series) -> pl.Series:
    """Levels that differ only in letter case, outer spaces or Unicode form are one level."""
    keys = pl.first().str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    return text.to_frame().select_seq(keys).to_series()  # one call costs a third of three


def commonest_spellings(text: pl.Series) -> pl.DataFrame:
    """Each `spelling` with its `key`, and the `level` that stands for that key."""
    found = text.drop_nulls().alias("spelling").value_counts()
    found = found.with_columns(key=level_keys(found["spelling"]))
    ranked = found.sort("count", "spelling", descending=[True, False])
    return ranked.with_columns(level=pl.col("spelling").first().over("key"))


def find_levels(values: pl.Series) -> pl.Series:
    """Each level in its commonest spelling, alphabetically, or in the order an Enum declares."""
    text = values.cast(pl.String)
    levels = text.unique().drop_nulls()
    keys = level_keys(levels)
    if keys.n_unique() < len(keys):  # counting spellings is slow to start, and seldom needed
        levels, keys = commonest_spellings(text).unique("key").select("level", "key")
    levels = levels.gather(keys.arg_sort()).slice(int(keys.min() == "")).alias("")  # less a blank
    return levels.cast(values.dtype).sort().cast(pl.String) if values.dtype == pl.Enum else levels


def spelt_like(text: pl.Series, levels: pl.Series) -> pl.Series:
    """Each value that is one of these levels, in that level's own spelling."""
    return level_keys(text).replace_strict(level_keys(levels), levels, default=text)


def merge_spellings(text: pl.Series) -> tuple[pl.Series, dict[str, str]]:
    """The column with each level in its commonest spelling, and the spellings that gave way."""
    rarer = commonest_spellings(text).filter(pl.col("spelling") != pl.col("level"))
    merged = dict(rarer.select("spelling", "level").iter_rows())
    return text.replace(merged), merged
