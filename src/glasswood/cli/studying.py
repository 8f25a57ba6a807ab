"""The commands that test a forest on a table, and say how it went."""

import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rich.console import RenderableType
from rich.text import Text
from typer import Option

from glasswood.cli.deciding import listed
from glasswood.cli.groups import Group
from glasswood.cli.request import Asking
from glasswood.cli.study_options import TESTING, Align, Seed
from glasswood.cli.voice import Speaking, Voice, plain
from glasswood.files import check_destination
from glasswood.wording import printable

if TYPE_CHECKING:
    from glasswood.report.brief import Contents
    from glasswood.results.result import Result
    from glasswood.study import Study

FINDINGS_SHOWN = 3

Output = Annotated[Path, Option("--output", "-o", help="The HTML file to write.")]
ModelOutput = Annotated[Path, Option("--output", "-o", help="The model file to write.")]
Tests = Callable[["Study"], dict[str, "Result"]]


def further_tests(
    backtest: Annotated[int | None, Option(help="Also test on this many periods.")] = None,
    align: Annotated[Align | None, Option(help="Start those periods like the coming one.")] = None,
    unseal: Annotated[bool, Option("--unseal", help="Also score the sealed test rows.")] = False,
) -> Tests:
    def run(study: "Study") -> dict[str, "Result"]:
        extras = {}
        if backtest is not None or align:
            days: Any = align and align.value.replace("-", " ")
            extras["Does it hold on other rows?"] = study.backtest(
                3 if backtest is None else backtest, align=days
            )
        if unseal:
            extras["The sealed test"] = study.unseal()
        return extras

    return run


FurtherTests = Annotated[Tests, Group(further_tests, TESTING)]


def report(
    request: Asking,
    tests: FurtherTests,
    voice: Speaking,
    output: Output = Path("report.html"),
    lever: Annotated[
        list[str] | None,
        Option(help="A COLUMN that you can change, or COLUMN=A,B,C. Can be repeated."),
    ] = None,
    rows: Annotated[bool, Option(help="Whether the report may show real rows.")] = True,
) -> None:
    """Fit a forest to a table, and write a report as one offline HTML file.

    Examples:
      glasswood report sales.csv --target price --time sold --log-target
      glasswood report sales.csv --target price --lever size --no-rows
    """
    levers: dict[str, list[Any] | None] = {}  # None for values that really occur
    for name, _, values in (text.partition("=") for text in lever or []):
        levers[name] = [*(levers.get(name) or []), *listed(values)] or None
    study = request.study(output)
    write_report(study, output, voice, tests(study), levers=levers, rows=rows)


def demo(voice: Speaking, output: Output = Path("glasswood-demo.html"), seed: Seed = 0) -> None:
    """Write a report on what delays flights from New York, from data that comes with Glasswood.

    Examples:
      glasswood demo
      glasswood demo -o flights.html
    """
    check_destination(output.expanduser(), [])
    from glasswood.demo.flights import LEVERS, demo_study

    write_report(demo_study(seed), output, voice, {}, levers=LEVERS)


def fit(
    request: Asking, tests: FurtherTests, voice: Speaking, output: ModelOutput = Path("model.gw")
) -> None:
    """Test a forest on held-out rows, then fit it to every row and save it.

    Examples:
      glasswood fit sales.csv --target price -o model.gw
      glasswood fit sales.csv --target price --time sold --backtest 2 --json
    """
    study = request.study(output)
    score, extras = study.score(), list(tests(study).values())
    path = study.save(output, refit=True)
    voice.tell(
        {"data_notes": study.notes, "score": score, "tests": extras, "output": path},
        *study.notes,
        *(part for result in (score, *extras) for part in (result, "")),
        f"Fitted again on every row, and wrote {path}",
    )


def findings(request: Asking, voice: Speaking) -> None:
    """Fit a forest to a table, and say what is wrong with the data or the test, worst first.

    Examples:
      glasswood findings sales.csv --target price --time sold
      glasswood findings sales.csv --target price --drop colour --json
    """
    study = request.study()
    voice.answer(study.findings(), data_notes=study.notes)


def write_report(
    study: "Study", output: Path, voice: Voice, extras: dict[str, "Result"], **options: Any
) -> None:
    command = shlex.join(["glasswood", *sys.argv[1:]])
    path, tests = study.report(output, extras, command=command, **options), list(extras.values())
    facts = plain(study.contents) | {"tests": tests, "output": path}
    voice.tell(facts, *summary(study.contents, tests), "", f"Wrote {path}")


def summary(contents: "Contents", tests: list["Result"]) -> Iterator[RenderableType]:
    """About a screenful: the rest is in the report."""
    yield from (line(it, "dim") for it in (contents.summary, *contents.data_notes))
    yield ""
    yield contents.verdict
    yield from (line(it.headline) for it in (*tests, contents.importance))
    entries = contents.findings.entries
    for entry in entries[:FINDINGS_SHOWN]:
        yield ""
        yield line(f"Finding {entry.rank} of {len(entries)}: {entry.finding}")
        yield line(entry.next_step, "cyan")


def line(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
