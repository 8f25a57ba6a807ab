"""SQL expressions that are safe to take from a stranger's model file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from glasswood.errors import InputError
from glasswood.spelling import Speller

LONGEST, MOST_OPERATORS = 4_000, 200
"""Polars' time to parse a chain of operators grows with the cube of its length."""

OPERATOR = re.compile(r"(?i)[-+*/%<>=!|&^~:]+|\b(?:and|or|is|not|in|like)\b")
# Only plain quoting is taken, so that this and Polars cannot disagree on where a quote ends.
QUOTED = re.compile(r"""(?<![\w&])(?:'[^']*(?<!\\)')+|(?<![\w&])(?:"[^"]*(?<!\\)")+""")
WORD = re.compile(rf"{QUOTED.pattern}|\w+\b(?!\s*\()")  # a function's name is none
FOREIGN = re.compile(r"--|/\*|[^\w\s.,()+\-*/%<>=!|&^~:]")
# Only a query can name a file, and in an expression a query stands right after a bracket.
QUERY = re.compile(r"(?i)\(\s*(select|with|from|values|table|insert|update|delete|merge)\b")
# Polars turns these into constants as it parses, so the parsed expression does not show them.
CLOCK = re.compile(r"(?i)\b(now(?=\s*\()|(current_|local)(date|time|timestamp)\b)")


def cannot_derive(name: str) -> str:
    """A `failure`, which opens the message of any error."""
    return f"Cannot derive column {name!r}"


def parse(failure: str, sql: str) -> pl.Expr:
    """The text is vetted first, because merely parsing a subquery can open the file it names."""
    if not isinstance(sql, str):
        raise refusal(failure, f"its expression must be SQL text, not {type(sql).__name__}.")
    code = QUOTED.sub(" ", sql[:LONGEST])
    if len(sql) > LONGEST or len(OPERATOR.findall(code)) > MOST_OPERATORS:
        limits = f"{LONGEST:,} characters or {MOST_OPERATORS} operators"
        raise refusal(failure, f"its expression has over {limits}. Derive columns for its parts.")
    if found := FOREIGN.search(code):
        raise refusal(
            failure,
            f"{found[0]!r} is out of place. Put text in 'single quotes' and a column's name in "
            '"double quotes", with no prefix, and write no comments.',
        )
    if found := QUERY.search(code):
        raise refusal(
            failure, f'a subquery is not allowed. If {found[1]} is a column, write "{found[1]}".'
        )
    if found := CLOCK.search(code):
        raise refusal(
            failure, f"{found[0]} changes from day to day. Write DATE '2024-01-31' instead."
        )
    with explained(failure):
        return pl.sql_expr(sql)


def respelt(failure: str, sql: str, spelt: Speller) -> str:
    """With the columns that it reads named as the table names them."""
    names = {it: spelt(it) for it in parse(failure, sql).meta.root_names()}

    def mended(word: re.Match[str]) -> str:
        typed = word[0][1:-1].replace('""', '"') if word[0].startswith('"') else word[0]
        name = names.get(typed, typed)
        return word[0] if name == typed else '"' + name.replace('"', '""') + '"'

    return WORD.sub(mended, sql)


def check_row_by_row(failure: str, expression: pl.Expr, inputs: pl.Schema) -> None:
    """Polars' query planner knows which expressions could be run on each row apart."""
    meta = expression.meta
    with explained(failure):
        is_local = meta.is_row_separable(schema=inputs) and meta.is_length_preserving(schema=inputs)
    if not is_local:
        raise refusal(
            failure,
            "a row's value must depend on that row alone. That rules out aggregates, windows, "
            "random numbers and dates read without a format.",
        )


@contextmanager
def explained(failure: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise refusal(failure, f"{reason}. Correct its expression.") from None


def refusal(failure: str, cause: str) -> InputError:
    return InputError(f"{failure}: {cause}")
