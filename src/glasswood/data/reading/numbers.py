"""Numbers as people write them: 1,234.5 and 1.234,5, $5, (12), 7%, 10,000+ and 3 kg."""

import re

import polars as pl

from glasswood.data.reading.spellings import is_filled

CODE = r"^0[0-9]+$|^[0-9]{19,}$"
BARE_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")
CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR)"
NUMBER_START = rf"^[-+(]? ?{CURRENCY}?[^A-Za-z]*\d"
UNIT = r"[0-9](?: ([\p{L}°][\p{L}/²³]{0,7})|([a-z°µ][a-zCF/²³]{1,4}))$"
TYPOGRAPHY = {chr(0xFEE0 + ord(mark)): mark for mark in "0123456789.,+-%"} | {
    "\u2212": "-",
    "\u2019": "'",
    "\u00a0": " ",
    "\u2009": " ",
    "\u202f": " ",
}
DRESS = {
    rf"^([-+(]?) ?{CURRENCY} ?| ?{CURRENCY}(\)?)$": "${1}${2}",
    r"^\((.+)\)$|^(.*[0-9])-$": "-${1}${2}",
    r"([0-9])\+$": "${1}",
    r" ?%$": "e-2",
}
OTHER_MARK = {".": ",", ",": "."}


def shape(decimal: str) -> str:
    group = OTHER_MARK[decimal]
    return rf"""(?x)^ [-+]? (?:
        (?: [1-9][0-9]{{0,2}} (?:[{group}'\ ][0-9]{{3}})+
          | [1-9][0-9]? (?:[{group}][0-9]{{2}})+ [{group}][0-9]{{3}}  # lakhs
          | [0-9]+ ) (?:[{decimal}][0-9]+)?
        | [0-9]+\. | [{decimal}][0-9]+ ) (?:[eE][-+]?[0-9]+)? $ | ^[-+]?(?i:inf|infinity)$"""


def undress(text: pl.Series) -> pl.Series:
    """Only a sign, digits and their marks, where the text is a number."""
    text = text.str.replace_many(TYPOGRAPHY)
    for pattern, replacement in DRESS.items():
        text = text.str.replace(pattern, replacement)
    return text


def are_numbers(text: pl.Series) -> pl.Series:
    bare = undress(text)
    return bare.str.contains(shape(".")) | bare.str.contains(shape(","))


def parse_numbers(text: pl.Series, decimal: str = ".", *, is_strict: bool = False) -> pl.Series:
    """Null for other text. Unless strict, a value that can only have the other mark is read so."""
    bare = undress(text)
    plain = as_plain(bare, decimal)
    return cast_numbers(
        plain if is_strict else plain.fill_null(as_plain(bare, OTHER_MARK[decimal]))
    )


def as_plain(bare: pl.Series, decimal: str) -> pl.Series:
    """Undressed text as Polars parses it; null where it is no number with this decimal mark."""
    plain = bare.str.replace_many([OTHER_MARK[decimal], "'", " ", decimal], ["", "", "", "."])
    return plain.set(~bare.str.contains(shape(decimal)).fill_null(False), None)


def cast_numbers(plain: pl.Series) -> pl.Series:
    integers, floats = plain.cast(pl.Int64, strict=False), plain.cast(pl.Float64, strict=False)
    return integers if integers.null_count() == floats.null_count() else floats


def weigh_marks(text: pl.Series) -> tuple[set[str], pl.Series]:
    """The decimal marks that some value proves, and the values like 1.234 that fit either."""
    text = text.filter(text.str.contains("[.,\uff0e\uff0c]"))
    if text.is_empty():
        return set(), text
    bare = undress(text)
    point, comma = bare.str.contains(shape(".")), bare.str.contains(shape(","))
    proofs = {".": point & ~comma, ",": comma & ~point}
    return {mark for mark, proof in proofs.items() if proof.any()}, text.filter(point & comma)


def common_unit(text: pl.Series) -> str | None:
    """The unit after the numbers, if all that have one have the same."""
    units = text.str.extract(UNIT, 1).fill_null(text.str.extract(UNIT, 2)).drop_nulls().unique()
    return units[0] if len(units) == 1 else None


def without_unit(text: pl.Series, unit: str | None) -> pl.Series:
    return text.str.strip_suffix(unit).str.strip_chars_end() if unit and unit != "%" else text


def are_codes(numbers: pl.Series) -> bool:
    """Whole numbers, of which some would lose a leading zero or a last digit."""
    marked = numbers.filter(numbers.str.contains(CODE))
    is_spoilt = marked.str.starts_with("0").any() or marked.cast(pl.Int64, strict=False).has_nulls()
    return is_spoilt and numbers.str.contains(r"^[-+]?[0-9]+$").all()


def plain_numbers(text: pl.Series, chosen: str | None) -> tuple[pl.Series, str | None] | None:
    """The quick way, with the decimal mark, for a column of bare numbers and blanks. Else None."""
    head = text.drop_nulls().head(100)
    if not any(map(BARE_NUMBER.fullmatch, head.to_list())):
        return None
    marks, _ = weigh_marks(head)
    decimal = marks.pop() if len(marks) == 1 else None
    numbers = cast_numbers(
        text.str.replace_many([",", "."], [".", "?"]) if decimal == "," else text
    )
    if numbers.dtype.is_float():
        if decimal is None or chosen not in (None, decimal):
            return None
        numbers = numbers.fill_nan(None)
    elif text.str.contains(CODE).any():
        return None
    return None if is_filled(text.filter(numbers.is_null())).any() else (numbers, decimal)
