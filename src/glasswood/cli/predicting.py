"""The command that predicts from a saved model, and so waits for nothing that fits or draws."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from glasswood.cli.groups import Reading, Scaling
from glasswood.cli.tables import TableFile
from glasswood.cli.voice import Speaking
from glasswood.errors import DataWarning, InputError
from glasswood.files import check_destination
from glasswood.tallies import merged
from glasswood.wording import counted

if TYPE_CHECKING:
    import polars as pl


def predict(
    model: Annotated[Path, Argument(help="A file made by glasswood fit, or by save().")],
    file: TableFile,
    reading: Reading,
    scaling: Scaling,
    voice: Speaking,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A .csv or .parquet file. By default, standard output."),
    ] = None,
    ids: Annotated[
        list[str] | None, Option("--id", help="A column to copy to the output. Can be repeated.")
    ] = None,
    interval: Annotated[
        float | None, Option(help="Add bounds that hold the value with this chance, such as 0.9.")
    ] = None,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add the chance of each class.")
    ] = False,
    calibrated: Annotated[
        bool, Option("--calibrated", help="The same, mended to come true as often as they say.")
    ] = False,
    flags: Annotated[
        bool, Option(help="Name each row's values that training never showed, where they matter.")
    ] = True,
    join: Annotated[
        list[str] | None,
        Option(metavar="[NAME=]FILE", help="A side table to use in place of the saved one."),
    ] = None,
) -> None:
    """Write a prediction for each row of a table, in order.

    Examples:
      glasswood predict model.gw sales.csv -o predictions.csv
      glasswood predict model.gw sales.csv --id sold --interval 0.9
    """
    from glasswood.data.reading.folders import paths_of
    from glasswood.data.streaming.scale import ScaleOptions
    from glasswood.data.writing import writer_for
    from glasswood.threads import available_cores

    if interval is not None and not 0 < interval < 1:
        raise InputError(f"--interval must be a chance such as 0.9, not {interval:g}.")
    side_tables = dict(map(named_table, join or []))
    output = None if output in (None, Path("-")) else output.expanduser()
    if output:
        read = [path for it in (model, file, *side_tables.values()) for path in paths_of(it)]
        check_destination(output, read)
    write, scale = writer_for(output), ScaleOptions(**scaling).scale_for(file, available_cores())
    from glasswood.models.model import Wanted
    from glasswood.store.predicting import predict_file
    from glasswood.store.saving import load

    wanted = Wanted(ids or [], interval, probabilities, calibrated, flags)
    pieces = predict_file(load(model), file, wanted, reading | {"side_tables": side_tables}, scale)
    facts: dict[str, Any] = {"rows": 0, "notes": []}

    def frames() -> Iterator["pl.DataFrame"]:
        for frame, notes in pieces:
            facts.update(rows=facts["rows"] + len(frame), notes=merged([*facts["notes"], *notes]))
            yield frame

    if output or not voice.as_json:
        write(frames())
    else:
        import polars as pl

        facts["table"] = pl.concat(frames(), how="vertical_relaxed")
    for note in facts["notes"]:
        warnings.warn(note, DataWarning, stacklevel=1)
    if output:
        wrote = f"Wrote {counted(facts['rows'], 'prediction')} to {output}"
        voice.tell(facts | {"output": output}, wrote)
    else:
        voice.tell(facts)


def named_table(text: str) -> tuple[str, Path]:
    """A file alone stands for the side table that is called as it is."""
    name, _, file = text.partition("=")
    if file and not Path(text).exists():
        return name, Path(file)
    return Path(text).name.partition(".")[0], Path(text)
