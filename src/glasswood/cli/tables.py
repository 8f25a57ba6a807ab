"""The commands that only read a table, and so wait for neither Numba nor scikit-learn."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from glasswood.cli.groups import Reading
from glasswood.cli.voice import Speaking
from glasswood.errors import InputError
from glasswood.wording import counted

TableFile = Annotated[
    Path,
    Argument(
        help="A CSV, Parquet or Feather file, or a workbook; a folder of parts, or a pattern in "
        "quotes. Use - for standard input."
    ),
]


def inspect(file: TableFile, reading: Reading, voice: Speaking) -> None:
    """Show what each column of a table holds, and how the file was read.

    Examples:
      glasswood inspect sales.csv
      glasswood inspect sales.csv --type size=text --missing 0 --json
    """
    from glasswood.analysis import inspection

    voice.answer(inspection.inspect(file, **reading))


def convert(
    file: TableFile,
    reading: Reading,
    voice: Speaking,
    destination: Annotated[
        Path | None,
        Argument(help="A .parquet or .feather file. By default, the input's name with .parquet."),
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="The same, as an option.")] = None,
) -> None:
    """Write a table, typed and in its smallest safe types, as a file that loads at once.

    Examples:
      glasswood convert sales.csv
      glasswood convert sales.csv --type size=text -o sales.feather
    """
    from glasswood.data.reading import conversion
    from glasswood.data.reading.options import ReadOptions

    if destination and output:
        raise InputError(f"There are two outputs, {destination} and {output}. Give one.")
    path = (destination or output or conversion.default_output(file)).expanduser()
    frame = conversion.convert(file, path, ReadOptions(**reading))
    size = f"{counted(frame.height, 'row')} and {counted(frame.width, 'column')}"
    facts = {"rows": frame.height, "columns": frame.width, "output": path}
    voice.tell(facts, f"Wrote {size} to {path}")
