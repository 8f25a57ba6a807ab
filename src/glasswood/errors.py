"""The error that bad input raises, and the warning that doubtful input does."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """Something is wrong with the data or an argument. The message says where, and what to do."""


class LineError(InputError):
    """A fault in a line of a file. Its arguments are the file, the line's number and the fault."""

    def __str__(self) -> str:
        return "{}: line {:,} {}".format(*self.args)

    def below(self, n_lines: int) -> "LineError":
        """The same, had these lines come first."""
        name, line, fault = self.args
        return LineError(name, line + n_lines, fault)


class DataWarning(UserWarning):
    """Some values were not taken as they stand. The message says which, and how many."""


def nearest(name: object, names: Iterable[str]) -> list[str]:
    by_folded = {it.casefold().strip(): it for it in names}
    return [by_folded[match] for match in get_close_matches(str(name).casefold(), by_folded)]


def unknown_column(name: object, columns: Iterable[str]) -> InputError:
    columns = list(columns)
    if near := nearest(name, columns):
        return InputError(f"There is no column {name!r}. Did you mean {listing(near, 'or')}?")
    return InputError(f"There is no column {name!r}. The columns are {listing(columns)}.")


def check_keywords(function: str, given: Iterable[str], names: list[str]) -> None:
    for name in given:
        if name not in names:
            near = get_close_matches(name, names)
            advice = f"Did you mean {listing(near, 'or')}?" if near else f"See help({function})."
            raise InputError(f"{function} has no option {name!r}. {advice}")


def listing(names: Iterable[object], joiner: str = "and", most: int = 12) -> str:
    """'a', 'b' and 'c'."""
    quoted = [repr(name) for name in names]
    if len(quoted) > most:
        quoted[most - 1 :] = [f"{len(quoted) - most + 1:,} more"]
    return f"{', '.join(quoted[:-1])} {joiner} {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)


def check_count(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)
