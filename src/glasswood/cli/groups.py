"""Options that several commands share, declared once.

A group is a function whose parameters are Typer options and whose result is what they amount to.
A command takes that result as one parameter:

    def inspect(file: Path, reading: Annotated[dict[str, Any], Group(reading_options, "Reading")]):

`with_groups` unfolds them for Typer, and so also lets a group be made of others.
"""

from collections.abc import Callable
from copy import copy
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, NamedTuple, get_args

from typer import Option

from glasswood.errors import InputError


class Group(NamedTuple):
    collect: Callable[..., Any]
    panel: str | None = None  # the heading in --help

    @property
    def parameters(self) -> list[Parameter]:
        parameters = []
        for parameter in signature(self.collect).parameters.values():
            kind, option = get_args(parameter.annotation)
            option = copy(option)
            option.rich_help_panel = self.panel or option.rich_help_panel
            parameters.append(parameter.replace(annotation=Annotated[kind, option]))
        return parameters


def with_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """Show Typer the options of each group in place of the parameter that takes its result."""
    groups: dict[str, Group] = {}
    shown: list[Parameter] = []
    for name, parameter in signature(command).parameters.items():
        marks = [mark for mark in get_args(parameter.annotation) if isinstance(mark, Group)]
        groups.update((name, group) for group in marks)
        shown += marks[0].parameters if marks else [parameter]

    @wraps(command)
    def run(**arguments: Any) -> Any:
        results = {
            name: group.collect(**{own.name: arguments.pop(own.name) for own in group.parameters})
            for name, group in groups.items()
        }
        return command(**arguments, **results)

    parameters = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in shown]
    vars(run)["__signature__"] = Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def given(options: dict[str, Any], **changed: Any) -> dict[str, Any]:
    """Keywords for a call, less those that the user left out."""
    return {name: value for name, value in (options | changed).items() if value is not None}


def pairs(option: str, texts: list[str] | None, example: str) -> dict[str, str]:
    """Repeated COLUMN=VALUE options. The last = counts, since a name may hold one."""
    for pair in texts or []:
        if "=" not in pair:
            raise InputError(f"{option} takes a column and a value, as in {example}, not {pair!r}.")
    return dict(pair.rsplit("=", 1) for pair in texts or [])


def reading_options(
    separator: Annotated[str | None, Option(help="The character between fields, or tab.")] = None,
    encoding: Annotated[str | None, Option(help="Such as cp1251 or shift_jis.")] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark: . or ,")] = None,
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row holds names.")
    ] = None,
    skip_rows: Annotated[int | None, Option(help="Lines above the table.")] = None,
    skip_footer: Annotated[int | None, Option(help="Rows at the end that are not data.")] = None,
    sheet: Annotated[
        str | None, Option(help="A sheet's name or number, or a file in a zip.")
    ] = None,
    missing: Annotated[
        list[str] | None, Option(help="A value that means missing. Can be repeated.")
    ] = None,
    types: Annotated[
        list[str] | None,
        Option(
            "--types",
            "--type",
            help="COLUMN=number, boolean, date, time or text. Can be repeated.",
        ),
    ] = None,
    day_first: Annotated[
        bool | None, Option("--day-first/--month-first", help="How to read 01/02/2024.")
    ] = None,
) -> dict[str, Any]:
    return given(locals(), types=pairs("--type", types, "zip=text") or None)


def scale_options(
    memory: Annotated[
        str | None, Option(help="The most memory to use, such as 8GB.", show_default="4GB")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler, whose workers do the work.")
    ] = None,
) -> dict[str, Any]:
    return given({"memory": memory, "client": scheduler})


Scaling = Annotated[dict[str, Any], Group(scale_options, "Large tables")]
Reading = Annotated[dict[str, Any], Group(reading_options, "Reading, where a guess is wrong")]
