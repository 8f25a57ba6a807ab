"""The commands that only read a table, and so wait for neither Numba nor scikit-learn."""

from pathlib import Path
from typing import Annotated

from rich.console import Console
from typer import Argument, Option

from glasswood.cli.groups import Reading, with_groups
from glasswood.errors import InputError
from glasswood.wording import counted, printable

TableFile = Annotated[
    Path,
    Argument(help="A CSV, Parquet or Feather file, or a workbook. Use - for standard input."),
]


@with_groups
def inspect(
    file: TableFile,
    reading: Reading,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every column.")] = False,
) -> None:
    """Show what each column of a table holds, and how the file was read."""
    from glasswood.analysis import inspection

    overview = inspection.inspect(file, **reading)
    if as_json:
        print(overview.to_json())
    else:
        Console().print(overview)


@with_groups
def convert(
    file: TableFile,
    reading: Reading,
    destination: Annotated[
        Path | None,
        Argument(help="A .parquet or .feather file. By default, the input's name with .parquet."),
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="The same, as an option.")] = None,
) -> None:
    """Write a table, typed and in its smallest safe types, as a file that loads at once."""
    from glasswood.data.reading import conversion
    from glasswood.data.reading.options import ReadOptions

    if destination and output:
        raise InputError(f"There are two outputs, {destination} and {output}. Give one.")
    path = (destination or output or conversion.default_output(file)).expanduser()
    frame = conversion.convert(file, path, ReadOptions(**reading))
    size = f"{counted(frame.height, 'row')} and {counted(frame.width, 'column')}"
    print(printable(f"Wrote {size} to {path}"))
