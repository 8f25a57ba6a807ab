"""A chart as an element of an HTML page: quickly drawn, small, and in the page's own colours."""

import io
import re
import zlib
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox, BboxTransform

from glasswood.plots.style import ACCENT, FAINT, INK, MUTED, RULE, WASH, drawing

POINTS, IMAGE_DPI, PAD = 72, 100, 3
FITS_A_PHONE = 7.5 * POINTS
"""A wider chart scrolls rather than shrink until it cannot be read."""

THEMED = {"#000000": "currentColor", INK: "currentColor"} | {
    colour: f"var(--{name},{colour})"  # which a page's style may set
    for name, colour in {
        "blue": ACCENT,
        "faint": FAINT,
        "muted": MUTED,
        "rule": RULE,
        "wash": WASH,
        "paper": "#ffffff",
    }.items()
}
SHARED = 'font-family="DejaVu Sans,Verdana,sans-serif" fill="currentColor" stroke-linejoin="round"'
"""Labels are measured in the first font, and the second is as wide."""

SHORTER = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"(\d\d\.\d|\.\d\d)\d+": r"\1",
        r'font-family: [^;"]*;? ?| transform="rotate\(-?0 [^"]*"|xlink:': "",
        r"\s*\n|(?<=[:;]) |(?<=[MLC]) ": "",
    }.items()
]


class Pen(RendererSVG):
    """Writes no groups, measures each text once, and notes how far the texts reach."""

    def __init__(self, width: float, height: float) -> None:
        self.markup, self.reach = io.StringIO(), [(PAD, PAD), (width - PAD, height - PAD)]
        blank = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        super().__init__(width, height, self.markup, image_dpi=IMAGE_DPI, metadata=blank)

    def open_group(self, s: str, gid: Any = None) -> None:
        pass

    def close_group(self, s: str) -> None:
        pass

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        return measure(s, prop.copy(), ismath)

    def draw_text(
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float, *rest: Any, **more: Any
    ) -> None:
        length, height, _ = measure(s, prop.copy(), False)
        corners = np.array([0, length, 0.7j * height]) * np.exp(1j * np.radians(angle))
        self.reach += zip(x + corners.real, y - corners.imag, strict=True)
        super().draw_text(gc, x, y, s, prop, angle, *rest, **more)


measure = lru_cache(4096)(text_to_path.get_text_width_height_descent)


def to_svg(ax: Axes) -> str:
    """The figure is rearranged, so it should have been made for this alone."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    figure.set(dpi=POINTS, layout_engine="none", frameon=False)
    ax.patch.set_visible(False)
    inches = figure.get_size_inches()
    with drawing():
        pen = Pen(*POINTS * inches)
        renderer: Any = MixedModeRenderer(figure, inches[0], inches[1], IMAGE_DPI, pen)
        lay_out(figure, renderer)
        figure.draw(renderer)
        pen.finalize()
    corner, size = np.min(pen.reach, axis=0) - PAD, np.ptp(pen.reach, axis=0) + 2 * PAD
    box = " ".join(f"{number:z.0f}" for number in (*corner, *size))
    kind = "chart wide" if size[0] > FITS_A_PHONE else "chart"
    body = tidy(pen.markup.getvalue().partition("</defs>")[2])  # past a style for the whole page
    return f'<svg class="{kind}" viewBox="{box}" style="--width:{size[0]:.0f}px" {SHARED}>{body}'


def lay_out(figure: Figure, renderer: Any) -> None:
    """Make room for the labels by measuring once, where constrained layout does so thrice."""
    inner = stretch(figure, Bbox.from_extents(0.1, 0.1, 1, 1).transformed(figure.transFigure))
    boxes = [ax.get_tightbbox(renderer, for_layout_only=True) for ax in figure.axes]
    outer = Bbox.union([inner, *filter(None, boxes)])
    low, high = inner.p0 - outer.p0 + PAD, figure.bbox.p1 - (outer.p1 - inner.p1) - PAD
    stretch(figure, Bbox([low, np.maximum(high, low + np.divide(figure.bbox.size, 4))]))


def stretch(figure: Figure, room: Bbox) -> Bbox:
    """Move the Axes as one, until they fill the room."""
    places = [ax.get_position(original=True) for ax in figure.axes]
    move = BboxTransform(Bbox.union(places), room) + figure.transFigure.inverted()
    for ax, place in zip(figure.axes, places, strict=True):
        ax.set_position(place.transformed(move))
    return room


def tidy(markup: str) -> str:
    """Only tags are rewritten. Users' text lies between them, with its < and > escaped."""
    own = f"{zlib.crc32(markup.encode()):x}"  # keeps ids apart from other charts'

    def rewrite(found: re.Match[str]) -> str:
        tag = found[1]
        for pattern, replacement in SHORTER:
            tag = pattern.sub(replacement, tag)
        if not (tag.startswith("<text") and "#ffffff" in tag):  # on a colour, in any theme
            tag = re.sub(r"#\w{6}\b", lambda colour: THEMED.get(colour[0], colour[0]), tag)
        return re.sub(r'( id="|href="#|url\(#)(\w+)\w{6}', rf"\g<1>\g<2>{own}", tag)

    markup = re.sub(r"(?:\n\s*)?(<[^>]*>)", rewrite, markup)
    dots = r"(<g clip-path[^>]*>)<use[^>]*></g>(?:\1<use[^>]*></g>)+"  # each in a group of its own
    return re.sub(dots, lambda run: run[0].replace(f"</g>{run[1]}", ""), markup)
