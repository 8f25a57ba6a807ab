"""The usual ways to write "no value", "true" and "false"."""

import polars as pl

GAPS = ["", "?", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"]
"""Missing in any column."""

BLANKS = [*(gap.lower() for gap in GAPS), "na", "n.a.", "none", "-", "--", "\u2013", "—", ".", ".."]
"""Missing among numbers and dates, in any case. Among words some are words: NA is Namibia."""

TRUE_WORDS = ["true", "yes", "t", "y", "1", "1.0"]
FALSE_WORDS = ["false", "no", "f", "n", "0", "0.0"]
TRUTHS = dict.fromkeys(TRUE_WORDS, True) | dict.fromkeys(FALSE_WORDS, False)


def is_filled(text: pl.Series) -> pl.Series:
    return ~text.str.strip_chars().str.to_lowercase().is_in(BLANKS).fill_null(True)


def parse_truths(text: pl.Series) -> pl.Series:
    return text.str.to_lowercase().replace_strict(TRUTHS, default=None, return_dtype=pl.Boolean)


def few_words(spellings: pl.Series) -> dict[str, str]:
    """The spellings that are not blank, by their lower case; none if too many to be truths."""
    if len(spellings) > 2 * len(TRUTHS):
        return {}
    words = {word.strip().lower(): word for word in spellings.to_list() if word}
    return {key: word for key, word in words.items() if key not in BLANKS}


def are_truths(spellings: pl.Series) -> bool:
    """True and false, or a mixture of spellings. Plain Yes and No remain the user's own levels."""
    words = set(few_words(spellings))
    is_mixture = len(words) > 2 and bool(words & {"yes", "no"})
    return words <= set(TRUTHS) and (is_mixture or bool(words & {"true", "false"}))


def truth_pair(levels: pl.Series) -> tuple[str, str] | None:
    """The levels for false and true, if the column is one of No and Yes, N and Y, or the like."""
    words = few_words(levels)
    for false, true in zip(FALSE_WORDS, TRUE_WORDS, strict=True):
        if set(words) == {false, true} and false.isalpha():
            return words[false], words[true]
    return None


def without(values: pl.Series, unwanted: list[str] | pl.Series) -> pl.Series:
    if not len(unwanted):
        return values
    is_unwanted = values.is_in(unwanted if isinstance(unwanted, list) else unwanted.implode())
    return values.set(is_unwanted.fill_null(False), None) if is_unwanted.any() else values
