"""The look that all charts share, and their way into a page."""

import io
import re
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

WIDTH = 6.4
LABEL_WIDTH = 30

STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "text.usetex": False,
    "svg.fonttype": "none",  # text stays text, in the reader's fonts
    "svg.hashsalt": "glasswood",
    "font.size": 9.5,
}


@contextmanager
def canvas(ax: Axes | None, height: float, width: float = WIDTH) -> Iterator[Axes]:
    """The given Axes, or new ones on a figure that pyplot knows nothing of."""
    with mpl.rc_context(STYLE):
        if ax is None:
            ax = Figure(figsize=(width, height), layout="constrained").add_subplot()
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(MUTED)
        ax.tick_params(colors=INK, length=0, pad=5)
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


def to_svg(ax: Axes) -> str:
    """The figure as an element for an HTML page, which needs no prologue and no namespaces."""
    figure, text = ax.get_figure(root=True), io.StringIO()
    assert figure is not None
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    opening, _, body = text.getvalue().partition("<svg")[2].partition(">")
    attributes = re.sub(r'\s(xmlns(:xlink)?|width|height)="[^"]*"', "", opening)
    return f"<svg{attributes}>{body}"
