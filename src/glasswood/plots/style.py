"""The look that all charts share."""

import io
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from glasswood.wording import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
ACCENT, MUTED, INK, RULE = PALETTE[0], "#a9b4bd", "#22303a", "#e3e8ec"
FAINT, WASH = "#5d6c78", "#f8fafb"

WIDTH, SCREEN_DPI = 6.4, 100
LABEL_WIDTH = 30

STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "text.usetex": False,
    "svg.fonttype": "none",  # text stays text, in the reader's fonts
    "svg.hashsalt": "glasswood",
    "font.size": 9.5,
    "font.family": "DejaVu Sans",
    "axes.titley": 1.0,  # a title that finds its own place measures every tick again
}


class Chart(Axes):
    """Axes that show their figure in a notebook, as those made by pyplot do."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        figure, image = self.get_figure(root=True), io.BytesIO()
        assert figure is not None
        with drawing():
            figure.savefig(image, format="png", dpi=2 * SCREEN_DPI)
        return image.getvalue(), {"width": round(SCREEN_DPI * figure.get_figwidth())}


@contextmanager
def drawing() -> Iterator[None]:
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in a page, the browser has it
        yield


@contextmanager
def canvas(ax: Axes | None, height: float, width: float = WIDTH) -> Iterator[Axes]:
    """The given Axes, or new ones on a figure that pyplot knows nothing of."""
    with mpl.rc_context(STYLE):
        if ax is None:
            figure = Figure(figsize=(width, height), layout="constrained")
            ax = figure.add_subplot(axes_class=Chart)
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(MUTED)
        ax.spines[:].set_in_layout(False)  # measuring one works out all its ticks
        ax.tick_params(colors=INK, length=0, pad=5, bottom=False, left=False)
        ax.set_axisbelow(True)
        yield ax


def label(text: str, width: int = LABEL_WIDTH) -> str:
    """The user's text, wrapped. A long one loses its middle, since ends tell names apart."""
    text = printable(text)
    if len(text) > 2 * width:
        text = f"{text[: width - 1]}… {text[-(width - 8) :]}"
    if len(text) <= width:
        return text
    breakable = text.replace("_", "_\t")  # no tab is left in printable text
    lines = textwrap.wrap(breakable, width, expand_tabs=False, replace_whitespace=False)
    return "\n".join(lines).replace("\t", "")


def tick_format(*, is_share: bool) -> FuncFormatter:
    return FuncFormatter(lambda value, _: f"{100 * value:.6g}%" if is_share else f"{value:,.12g}")
