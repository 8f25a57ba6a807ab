"""How far each column gives later rows away, beside how much it matters."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from glasswood.plots.bars import named_rows
from glasswood.plots.style import ACCENT, INK, MUTED, RULE, label
from glasswood.wording import percent

COIN_TOSS = 0.5
REMARKS = {"by construction": "the time", "jointly": "drifts only with others"}


def draw_drift(
    ax: Axes | None,
    names: Sequence[str],
    aucs: Sequence[float],
    verdicts: Sequence[str],
    weights: Sequence[float],
    axis_label: str,
) -> Axes:
    """Columns that drift are in colour."""
    with named_rows(ax, names, extra_height=0.55) as ax:
        for place, (auc, verdict) in enumerate(zip(aucs, verdicts, strict=True)):
            colour = ACCENT if verdict in ("alone", "jointly") else MUTED
            ax.barh(place, max(auc - COIN_TOSS, 0.002), 0.68, left=COIN_TOSS, color=colour)
            text = f"{auc:.2f}" + (f" ({REMARKS[verdict]})" if verdict in REMARKS else "")
            is_long = auc > 0.8
            ax.annotate(
                text,
                (max(auc, COIN_TOSS), place),
                (-4 if is_long else 4, 0),
                textcoords="offset points",
                ha="right" if is_long else "left",
                va="center",
                color="white" if is_long and colour == ACCENT else INK,
                size=8.5,
            )
        for place, text in enumerate(["Importance", *map(percent, weights)], -1):
            where, axes = (1, place), ax.get_yaxis_transform()
            ax.annotate(
                text,
                where,
                (58, 0),
                axes,
                "offset points",
                ha="right",
                va="center",
                color=INK,
                size=8.5,
                annotation_clip=False,
            )
        ax.set_xlim(COIN_TOSS, 1)
        ax.set_xticks(
            [0.5, 0.6, 0.7, 0.8, 0.9, 1],
            ["0.5\ncoin toss", "0.6", "0.7", "0.8", "0.9", "1\nalways"],
        )
        ax.set_xlabel(label(axis_label, 50), color=INK)
        ax.grid(axis="x", color=RULE)
    return ax
