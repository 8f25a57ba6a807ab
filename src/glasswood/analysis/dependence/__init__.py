"""How does the prediction move with one column or two, all else held as it is?"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias, get_args

import numpy as np
import polars as pl

from glasswood.analysis.altering import on_followers
from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers, outcomes_of, spread_of
from glasswood.analysis.dependence.asking import dials_for
from glasswood.analysis.dependence.dials import Dial, joint_shares
from glasswood.analysis.dependence.local import accumulated, on_scale_only
from glasswood.analysis.dependence.sweeping import Average, Swept, sweep, without_residue
from glasswood.analysis.dependence.views import Dependence, tabulate
from glasswood.analysis.dependence.words import Speaker, capital, usual_rows
from glasswood.errors import InputError, check_count
from glasswood.estimators.parameters import check_choice
from glasswood.results.curves import MOST_CURVES
from glasswood.results.surfaces import Surface
from glasswood.wording import counted

__all__ = ["Average", "Method", "Options", "dependence", "two_way_dependence"]

Method: TypeAlias = Literal["partial", "local"]

CAVEAT = "This is the model's view, not an experiment."


class Options(NamedTuple):
    """As `Study.dependence` describes them."""

    rows: int = 500
    points: int = 20
    values: Any = None
    average: Average = "mean"
    method: Method = "partial"

    def checked(self, n_columns: int) -> Self:
        check_count("rows", self.rows)
        check_choice("average", self.average, get_args(Average))
        is_local = check_choice("method", self.method, get_args(Method)) == "local"
        if is_local and (n_columns > 1 or self.average != "mean"):
            raise InputError(
                "method='local' takes means along one column. Leave out other and average."
            )
        return self


def dependence(case: Case, column: Any, options: Options) -> Dependence:
    """Give sampled rows each value in turn, and average their predictions."""
    rows, points, values, average, method = options.checked(n_columns=1)
    (dial,), surveyed = dials_for(case, [column], points, values)
    if method == "local":
        dial, swept = on_scale_only(dial), None
        averages = {"mean": accumulated(case, dial, surveyed, rows)}
        notes = [local_note(case, rows)]
    else:
        swept, averages, notes = averaged(case, [dial], rows, average)
    curves, target = averages[average], case.target
    speaker = speaker_for(case, curves, surveyed, average)
    if target.n_outputs > MOST_CURVES:
        notes.insert(0, f"The chart shows the {MOST_CURVES} classes that move most.")
    return Dependence(
        table=table_of(case, [dial], averages, average, dial.ruler.shares),
        headline=speaker.of_curve(dial.ruler, curves[:, speaker.output]),
        method_notes=(*notes_on(case, [dial]), *notes),
        ruler=dial.ruler,
        curves=curves,
        output=speaker.output,
        classes=target.classes,
        is_log=target.is_log,
        quantity=target.name if target.n_outputs > 2 else speaker.quantity,
        curve_label="local effects" if swept is None else speaker.average,
        case=case,
        dial=dial,
        swept=swept,
        speaker=speaker,
    )


def two_way_dependence(case: Case, column: Any, other: Any, options: Options) -> Surface:
    rows, points, values, average, _ = options.checked(n_columns=2)
    dials, surveyed = dials_for(case, [column, other], points, values)
    _, averages, notes = averaged(case, dials, rows, average)
    speaker, shares = speaker_for(case, averages[average], surveyed, average), joint_shares(*dials)
    heights, (across, up) = averages[average][..., speaker.output], (it.ruler for it in dials)
    apart = [note for dial in dials for note in dial.notes_on_placeholders()]
    support = (
        f"share is of {counted(len(surveyed), 'row')}. Where none are near, the chart is hatched: "
        "the model guesses there, and the headline passes over it."
    )
    return Surface(
        table=table_of(case, dials, averages, average, shares),
        headline=speaker.of_surface(across, up, heights, shares),
        notes=(*notes_on(case, dials), *apart, support, *notes),
        across=across,
        up=up,
        heights=heights,
        shares=shares,
        axis_label=capital(speaker.subject),
        is_share=case.target.classes is not None,
    )


def averaged(
    case: Case, dials: Sequence[Dial], most: int, average: Average
) -> tuple[Swept, dict[str, Floats], list[str]]:
    rows = case.pick(case.usual, most)
    swept = sweep(case, dials, rows)
    averages, notes = {"mean": without_residue(swept.means)}, []
    if average == "median":
        averages["median"] = without_residue(np.median(swept.lines, axis=0))
    if len(swept.rows) < len(rows) and (average == "median" or len(dials) == 1):
        notes.append(f"Lines and medians are those of {len(swept.rows):,} of the rows.")
    notes.append(
        f"{usual_rows(case, len(rows))} took each value in turn, with the "
        f"other columns left as they are. {CAVEAT}"
    )
    return swept, averages, notes


def local_note(case: Case, rows: int) -> str:
    return (
        f"These are accumulated local effects: each step is the mean change for up to "
        f"{usual_rows(case, rows)} that lie within it. {CAVEAT}"
    )


def notes_on(case: Case, dials: Sequence[Dial]) -> list[str]:
    names = [name for dial in dials for name in dial.settings]
    notes = [note for dial in dials for note in dial.notes]
    return notes + on_followers(case, names)


def speaker_for(case: Case, heights: Floats, surveyed: Numbers, average: Average) -> Speaker:
    """It speaks of the second of two classes. Of more, the one whose chance moves most."""
    output = case.target.n_outputs - 1
    if output > 1:
        output = int(np.ptp(heights.reshape(-1, output + 1), axis=0).argmax())
    spread = spread_of(case.target.in_own_units(outcomes_of(case, surveyed, output)))
    return Speaker(case.target, output, "average" if average == "mean" else average, spread)


def table_of(
    case: Case, dials: Sequence[Dial], averages: dict[str, Floats], shown: Average, shares: Floats
) -> pl.DataFrame:
    keys = dict(zip(("value", "other"), (dial.values for dial in dials), strict=False))
    figures = dict(averages)
    if case.target.is_log:
        base = averages[shown][tuple(dial.ruler.reference for dial in dials)].item()
        figures["factor"] = averages[shown] / (base if base > 0 else np.nan)
    return tabulate(case.target, keys, **figures, share=shares[..., None])
