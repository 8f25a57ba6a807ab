"""Finding, in a condition's text, each clause that compares one column with plain values.

SQL would refuse a date in quotes, take one without quotes for a subtraction, and find 1 < x < 3
true of every row. So such clauses are cut out and judged apart, and SQL joins their verdicts.
"""

import operator
import re
from collections.abc import Callable, Collection
from functools import reduce
from typing import Any

import polars as pl

from glasswood.data.comparing import ORDERINGS, Comparer
from glasswood.errors import InputError

TEXT, QUOTED_NAME = r"'(?:[^']|'')*'", r'"(?:[^"]|"")*"'
NUMBER = r"[-+]?(?:\d+(?:_\d+)*(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
WORDS = {"true": True, "false": False, "null": None, "none": None, "nan": None}
VALUE = rf"""(?: (?:(?:date|time|timestamp)\s*)? {TEXT} | \d{{4}}-\d\d?-\d\d?
    | \d\d?/\d\d?/\d{{4}} | {NUMBER} | (?:{"|".join(WORDS)})\b )"""
CLAUSE = re.compile(
    rf"""(?ix) (?P<opening> (?: ^ | \( | \b(?:and|or|not)\b ) \s* )
    (?: (?P<before>{VALUE}) \s* (?P<mirrored>[<>]=?|==?) \s* )?
    (?P<name> {QUOTED_NAME} | (?!not\b) [^\W\d]\w*\b ) \s*
    (?: (?P<sign> <> | != | ==? | [<>]=? | is(?:\s+not)?\b ) \s* (?P<value>{VALUE})
      | (?P<negated>not\s+)?
        (?: in \s* \( \s* (?P<listed> (?:{VALUE} \s* (?:,\s*|(?=\))))+ ) \)
          | between \s* (?P<low>{VALUE}) \s* and \s* (?P<high>{VALUE}) )
      | (?(before)|(?!)) )
    (?= \s* (?: $ | \) | \b(?:and|or)\b ) )
    | {TEXT} | {QUOTED_NAME}  # in which nothing is a clause"""
)
CHAIN = re.compile(r"(?i)[<>]=?(?:(?!\b(?:and|or|when|then|else)\b)[^<>=,])+[<>]")
DIALECTS = {"&": " AND ", "&&": " AND ", "|": " OR ", "~": " NOT ", "[": "(", "]": ")"}
DIALECTS |= {"||": "||", "≤": "<=", "≥": ">=", "≠": "!="}
MIRROR = str.maketrans("<>", "><")


def as_sql(text: str, columns: Collection[str]) -> str:
    """With pandas' operators and backticks translated, and names such as sale price quoted."""
    awkward = [it for it in columns if it in text and re.search(r"\W", it)]
    awkward = [it for it in awkward if re.search(r"[^\W\d]", it) and it[0] not in "'\""]
    names = (rf"(?<!\w){re.escape(it)}(?!\w)" for it in sorted(awkward, key=len, reverse=True))
    signs = map(re.escape, sorted(DIALECTS, key=len, reverse=True))

    def translated(found: re.Match[str]) -> str:
        if found[0][0] in "'\"" or found[0] in DIALECTS:
            return DIALECTS.get(found[0], found[0])
        return '"' + found[0].strip("`").replace('"', '""') + '"'

    return re.sub("|".join([TEXT, QUOTED_NAME, "`[^`]*`", *names, *signs]), translated, text)


def lift(sql: str, comparer: Callable[[str], Comparer]) -> tuple[str, list[pl.Series]]:
    """The text with a name in place of each clause, and the flags that bear those names."""
    verdicts: list[pl.Series] = []

    def replaced(clause: re.Match[str]) -> str:
        if not clause["name"]:
            return clause[0]
        flags = verdict(clause, comparer(unquoted(clause["name"], '"')))
        verdicts.append(flags.alias(f"(clause {len(verdicts) + 1})"))
        return f'{clause["opening"]} "{verdicts[-1].name}" '

    rest = CLAUSE.sub(replaced, sql.strip())
    if CHAIN.search(re.sub(f"{TEXT}|{QUOTED_NAME}", "x", rest)):
        raise InputError("write a < b < c as a < b AND b < c.")
    return rest, verdicts


def verdict(clause: re.Match[str], column: Comparer) -> pl.Series:
    if clause["listed"]:
        flags = column.is_among([*map(literal, re.findall(f"(?ix){VALUE}", clause["listed"]))])
    else:
        signs = (clause["mirrored"] or "").translate(MIRROR), clause["sign"], ">=", "<="
        sides = zip(signs, clause.group("before", "value", "low", "high"), strict=True)
        flags = reduce(operator.and_, (meets(column, *side) for side in sides if side[1]))
    return ~flags if clause["negated"] else flags


def meets(column: Comparer, sign: str, written: str) -> pl.Series:
    value, sign = literal(written), sign.lower()
    if sign in ORDERINGS:
        return column.is_ordered(sign, value)
    flags = column.is_among([value])
    flags = flags.fill_null(False) if sign.startswith("is") else flags
    return flags if sign in ("=", "==", "is") else ~flags


def literal(written: str) -> Any:
    if written.endswith("'"):
        return unquoted(written[written.index("'") :], "'")
    if re.fullmatch(NUMBER, written := written.lower()):
        return float(written) if "." in written or "e" in written else int(written)
    return WORDS.get(written, written)


def unquoted(text: str, mark: str) -> str:
    return text[1:-1].replace(2 * mark, mark) if text[0] == mark else text
