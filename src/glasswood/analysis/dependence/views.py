"""One column's curve, with the extras that are worked out when they are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats
from glasswood.analysis.dependence.dials import Dial
from glasswood.analysis.dependence.observed import BAND, Observed, disagreement, observe
from glasswood.analysis.dependence.shapes import shapes_of
from glasswood.analysis.dependence.sweeping import Swept, without_residue
from glasswood.analysis.dependence.words import Speaker, value_at
from glasswood.data.target import Target
from glasswood.errors import InputError
from glasswood.results.curves import Curves, Shapes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dependence(Curves):
    case: Case = field(repr=False)
    dial: Dial
    swept: Swept | None  # None for local effects
    speaker: Speaker
    method_notes: Sequence[str]
    tells_shapes: bool = True  # in the notes, which takes a clustering

    @cached_property  # type: ignore[misc]
    def notes(self) -> tuple[str, ...]:
        is_varied = self.tells_shapes and self.swept and len(self.shapes.table) > 1
        varied = [self.shapes.headline] if is_varied else []
        placeholders = self.dial.notes_on_placeholders()
        *first, method = self.method_notes
        return (*first, *placeholders, *self._other_story(), *varied, method)

    @cached_property
    def sample(self) -> pl.DataFrame:
        """The rows that have lines, as the model saw them."""
        return self.case.usual.frame[self._swept.rows]

    @cached_property
    def lines(self) -> pl.DataFrame:
        """The `prediction` for each `row` of `sample` at each `value`, and its centred `change`."""
        lines, target = self._swept.lines, self.case.target
        keys = {"row": pl.int_range(len(lines), eager=True), "value": self.ruler.values}
        changes = lines - lines[:, [self.ruler.reference]]
        return tabulate(target, keys, prediction=lines, change=changes)

    @cached_property
    def shapes(self) -> Shapes:
        """The lines, clustered."""
        return shapes_of(self.case, self.dial, self._swept, self.output)

    @cached_property
    def observed(self) -> pl.DataFrame:
        """The target's smoothed raw `mean` at each `value`, from `low` to `high` at 95%."""
        low, mean, high = self.band
        figures = {"value": self.ruler.values, "mean": mean, "low": low, "high": high}
        return pl.DataFrame(figures, nan_to_null=True)

    @property
    def band(self) -> Floats:
        means, errors, _ = self._observed
        band = means + np.outer([-BAND, 0, BAND], errors)
        if self.is_share:
            return band.clip(0, 1)
        return band.clip(0) if self.case.usual.targets.min() >= 0 else band

    @property
    def row_lines(self) -> Floats:
        if self.swept is None:
            return np.empty((0, len(self.dial)))
        return without_residue(self.swept.lines[..., self.output])

    @cached_property
    def _observed(self) -> Observed:
        return observe(self.case, self.dial, self.output, self.curves[:, self.output])

    @property
    def _swept(self) -> Swept:
        if self.swept is None:
            raise InputError("Local effects have no lines for single rows. Leave out method.")
        return self.swept

    def _other_story(self) -> list[str]:
        curve, among = self.curves[:, self.output], np.flatnonzero(self.ruler.on_scale)
        if not (pair := disagreement(self._observed, curve, among, self.speaker.spread)):
            return []
        raw, held = (self.speaker.course(*it[list(pair)]) for it in (self.band[1], curve))
        start, end = (value_at(self.ruler, at) for at in pair)
        return [
            f"The raw average tells another story: from {start} to {end} it {raw}, but "
            f"the model's curve {held}. The model credits the rest to other columns."
        ]


def tabulate(target: Target, keys: dict[str, pl.Series], **figures: Floats) -> pl.DataFrame:
    """A row for each mix of the keys and, if there are over two, the classes.

    A figure has an axis for each key and one for the outputs, of which any may have length 1.
    """
    if has_many := target.n_outputs > 2:
        assert target.classes is not None
        keys = keys | {"class": target.classes}
    shape = [len(key) for key in keys.values()]
    columns = [
        key.alias(name) if len(keys) == 1 else key.alias(name).gather(places.ravel())
        for (name, key), places in zip(keys.items(), np.indices(shape), strict=True)
    ]
    for name, values in figures.items():
        flat = np.broadcast_to(values if has_many else values[..., -1], shape).flatten()
        columns.append(pl.Series(name, flat, nan_to_null=name == "factor"))
    return pl.DataFrame(columns)
