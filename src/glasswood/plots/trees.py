"""A tree from left to right, which leaves room for long names. Lengths are in inches."""

import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from glasswood.plots.colours import ClassColours
from glasswood.plots.style import INK, MUTED, canvas
from glasswood.wording import printable

BOX, ACROSS, BETWEEN = 1.9, 2.14, 0.09
LINE, PAD, STRIPE = 0.145, 0.06, 0.06
KEY = 1.4
FONT, SMALL = 8.0, 7.0
LETTERS = 27
"""In a line, if they are of the usual width."""

FAINT = "#5d6c78"


class Box(NamedTuple):
    parent: int | None
    depth: int
    rule: str
    figures: Sequence[tuple[str, str]]  # a name and a number on each line
    footing: tuple[str, str]
    stripe: Sequence[tuple[float, Any]]  # shares of the width, and their colours

    @property
    def heading(self) -> list[str]:
        return textwrap.wrap(
            self.rule, letters_that_fit(self.rule, LETTERS), break_on_hyphens=False
        )

    @property
    def height(self) -> float:
        return LINE * (len(self.heading) + len(self.figures) + 1) + 2 * PAD + STRIPE


def draw_tree(ax: Axes | None, boxes: Mapping[int, Box], key: ClassColours | None) -> Axes:
    """`boxes` start with the root, and each comes before its children."""
    middles: dict[int, float] = {}
    children: dict[int | None, list[int]] = {}
    for number, box in boxes.items():
        children.setdefault(box.parent, []).append(number)

    def place(number: int, top: float) -> float:
        """Give the subtree a band of its own from `top`, and return where that ends."""
        half, bottom = (boxes[number].height + BETWEEN) / 2, top
        for child in children.get(number, []):
            bottom = place(child, bottom)
        bottom = max(bottom, top + 2 * half)
        between = np.mean([middles[child] for child in children.get(number, [])] or [top])
        middles[number] = float(np.clip(between, top + half, bottom - half))
        return bottom

    height = max(place(0, 0), 0.5 + 0.18 * len(key.classes) if key else 0)
    width = ACROSS * max(box.depth for box in boxes.values()) + BOX + KEY * bool(key)
    is_own = ax is None
    with canvas(ax, height + 0.1, width + 0.1) as ax:
        ax.set(xlim=(-0.01, width + 0.01), ylim=(height, 0))
        ax.set_axis_off()
        inches = ax.bbox.size / ax.figure.dpi
        zoom = 1 if is_own else min(inches[0] / width, inches[1] / height)
        for number, box in boxes.items():
            left, middle = ACROSS * box.depth, middles[number]
            draw_box(ax, box, left, middle - box.height / 2, zoom)
            if box.parent is not None:
                start, bend, above = (
                    left - ACROSS + BOX,
                    left - (ACROSS - BOX) / 2,
                    middles[box.parent],
                )
                ax.plot(
                    [start, bend, bend, left], [above, above, middle, middle], color=MUTED, lw=1
                )
        if key:
            key.explain(ax, at=1 - KEY / width, size=FONT * zoom)
    return ax


def draw_box(ax: Axes, box: Box, left: float, top: float, zoom: float) -> None:
    ax.add_patch(Rectangle((left, top), BOX, box.height, fc="#f8fafb", ec=MUTED, lw=0.7))
    edge = left
    for share, colour in box.stripe:
        ax.add_patch(Rectangle((edge, top + box.height - STRIPE), share * BOX, STRIPE, fc=colour))
        edge += share * BOX

    def write(line: int, text: str, side: str, **style: Any) -> None:
        x = left + (PAD if side == "left" else BOX - PAD)
        ax.text(x, top + PAD + LINE * (line + 0.75), text, ha=side, in_layout=False, **style)

    heading = box.heading
    for line, text in enumerate(heading):
        write(line, text, "left", color=INK, size=(FONT - 0.4) * zoom, weight="bold")
    for line, (name, number) in enumerate(box.figures, len(heading)):
        name = printable(name)
        room = max(4, letters_that_fit(name, LETTERS + 2 - len(number)))
        name = (
            name if len(name) <= room else f"{name[: room - room // 3 - 1]}…{name[-(room // 3) :]}"
        )
        write(line, name, "left", color=INK, size=FONT * zoom)
        write(line, number, "right", color=INK, size=FONT * zoom)
    size = SMALL * zoom * min(1, 30 / len("".join(box.footing)))
    for text, side in zip(box.footing, ("left", "right"), strict=True):
        write(len(heading) + len(box.figures), text, side, color=FAINT, size=size)


def letters_that_fit(text: str, usual: int) -> int:
    """Fonts differ between readers, so widths can only be reckoned roughly."""
    widths = [
        1.7
        if letter in "MWmw@%" or unicodedata.east_asian_width(letter) in "WF"
        else 1.2
        if letter.isupper() or letter.isdigit()
        else 0.93
        for letter in text
    ]
    return int(usual / max(1, np.mean(widths or [1])))
