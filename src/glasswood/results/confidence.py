"""How far a model can be trusted, group by group."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from glasswood.data.target import Target
from glasswood.errors import InputError, listing
from glasswood.results.result import Result
from glasswood.wording import counted, percent, rounded, with_error

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_DRAWN = 30


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Confidence(Result):
    """For each group, its `rows` and figures such as `error`, with `error_se` for its doubt."""

    overall: dict[str, Any]  # the same figures, for all the rows together
    label_names: tuple[str, ...]
    names: list[str]
    stand_out: list[bool]
    target: Target
    coverage: float | None
    least_certain_of: Callable[[int], pl.DataFrame]

    @property
    def label_columns(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.label_names

    def least_certain(self, count: int = 10) -> pl.DataFrame:
        """The rows that the model is least sure of, with their predictions and their values."""
        return self.least_certain_of(count)

    @property
    def shown(self) -> pl.DataFrame:
        columns = self.table.to_dict()
        shown = {name: columns.pop(name) for name in (*self.label_names, "rows")}
        for name in "share", "prediction", "confidence", "error", "bias", "spread", "covered":
            if (source := self._source(name)) in columns:
                errors = columns.get(f"{source}_se", [None] * len(self.table))
                is_share = self._is_share(source)
                pairs = zip(columns[source], errors, strict=True)
                shown[name] = pl.Series([in_words(*pair, is_share=is_share) for pair in pairs])
        return pl.DataFrame(shown)

    def plot(self, ax: "Axes | None" = None, *, show: str = "error") -> "Axes":
        """`show` may also be "bias", "spread" or "covered"."""
        from glasswood.plots.confidence import draw_groups

        labels = self._axis_labels
        if show not in labels:
            raise InputError(f"show must be {listing(labels, 'or')}, not {show!r}.")
        source, sizes = self._source(show), self.table["rows"].to_numpy()
        drawn = sorted((-sizes).argsort(kind="stable")[:MOST_DRAWN].tolist())
        table = self.table[drawn]
        errors = table.get_column(f"{source}_se", default=None)
        by = " and ".join(it for it in self.label_names if it != "segment")
        by += f" (the {MOST_DRAWN} largest groups)" * (len(drawn) < len(sizes))
        has_stress = show == "error" and any(self.stand_out)
        usual = "all rows", self.overall[source]
        return draw_groups(
            ax,
            [self.names[it] for it in drawn],
            [counted(int(sizes[it]), "row") for it in drawn],
            table[source].fill_null(0).to_list(),
            None if errors is None else errors.fill_null(0).to_list(),
            stressed=[self.stand_out[it] or not has_stress for it in drawn],
            mark=("promised", self.coverage) if show == "covered" else usual,
            labels=(labels[show], by),
            is_share=self._is_share(source),
        )

    @property
    def _axis_labels(self) -> dict[str, str]:
        name = self.target.name
        labels = {
            "error": f"Mean error in {name}",
            "bias": f"Predicted less real {name}",
            "spread": "Standard deviation between trees",
            "covered": "Real values inside their intervals",
        }
        if self.target.classes is not None:
            labels["error"] = f"Wrong predictions of {name}"
            labels["bias"] = "Chance given, less how often it came true"
        return {show: text for show, text in labels.items() if show in self.overall}

    def _source(self, figure: str) -> str:
        relative = f"relative_{figure}"
        return relative if self.target.is_log and relative in self.overall else figure

    def _is_share(self, source: str) -> bool:
        in_own_units = "prediction", "error", "bias", "spread"
        return self.target.classes is not None or source not in in_own_units


def in_words(value: float | None, error: float | None, *, is_share: bool) -> str | None:
    if value is None:
        return None
    if not error:
        return percent(value) if is_share else rounded(value)
    if not is_share:
        return with_error(value, error)
    digits = 1 if error >= 0.001 else 2
    return f"{100 * value:z,.{digits}f} ±\N{NO-BREAK SPACE}{error:,.{digits}%}"
