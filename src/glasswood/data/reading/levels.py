"""When two spellings are one level."""

from collections.abc import Sequence

import numpy as np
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
    (levels,) = levels_of_each([values.cast(pl.String)])
    return levels.cast(values.dtype).sort().cast(pl.String) if values.dtype == pl.Enum else levels


def levels_of_each(texts: Sequence[pl.Series]) -> list[pl.Series]:
    """Of several columns at once, since a call costs more than a few levels do."""
    if not texts:
        return []
    distinct = [text.unique() for text in texts]
    owners = np.repeat(np.arange(len(texts)), [len(it) for it in distinct])
    spellings = pl.concat(distinct, rechunk=True)
    found = pl.DataFrame({"owner": owners, "level": spellings, "key": level_keys(spellings)})
    found = found.filter(pl.col("key") != "").sort("owner", "key")
    owners, keys = found["owner"].to_numpy(), found["key"]
    sizes, is_twin = np.bincount(owners, minlength=len(texts)), (keys[1:] == keys[:-1]).to_numpy()
    levels = list(
        map(found["level"].alias("").slice, (sizes.cumsum() - sizes).tolist(), sizes.tolist())
    )
    for at in set(owners[1:][is_twin & (owners[1:] == owners[:-1])].tolist()):
        commonest = commonest_spellings(texts[at]).filter(pl.col("key") != "").unique("key")
        levels[at] = commonest.sort("key")["level"].alias("")
    return levels


def merge_spellings(text: pl.Series) -> tuple[pl.Series, dict[str, str]]:
    """The column with each level in its commonest spelling, and the spellings that gave way."""
    rarer = commonest_spellings(text).filter(pl.col("spelling") != pl.col("level"))
    merged = dict(rarer.select("spelling", "level").iter_rows())
    return text.replace(merged), merged


def spelt_like(text: pl.Series, levels: pl.Series) -> pl.Series:
    """Each value that is one of these levels, in that level's own spelling."""
    return level_keys(text).replace_strict(level_keys(levels), levels, default=text)
