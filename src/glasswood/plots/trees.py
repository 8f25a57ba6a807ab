"""A tree from left to right, which leaves room for long names. Lengths are in inches."""

import re
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from glasswood.plots.colours import ClassColours
from glasswood.plots.style import ACCENT, FAINT, INK, MUTED, WASH, canvas
from glasswood.wording import printable, shortened

BOX, ACROSS, BETWEEN = 1.9, 2.14, 0.09
LINE, PAD, STRIPE = 0.145, 0.06, 0.06
KEY = 1.4
FONT, BOLD, SMALL = 8.0, 7.6, 7.0
LETTERS = 27
"""In a line, if they are of the usual width."""


Stripe: TypeAlias = list[tuple[float, Any]]
"""Shares of a box's width, and their colours."""


class Box(NamedTuple):
    parent: int | None
    depth: int
    rule: str
    figures: Sequence[tuple[str, str]]  # a name and a number on each line
    footing: tuple[str, str]
    stripe: Stripe

    @property
    def heading(self) -> list[str]:
        rule = re.sub("([≤≥<>]) ", "\\1\N{NO-BREAK SPACE}", self.rule)
        return textwrap.wrap(rule, letters_that_fit(rule, LETTERS), break_on_hyphens=False)

    @property
    def height(self) -> float:
        return LINE * (len(self.heading) + len(self.figures) + 1) + 2 * PAD + STRIPE


def value_stripes(values: NDArray[np.float64]) -> list[Stripe]:
    """Bars from zero, or from the lowest value if that is below it."""
    low = min(0, np.nanmin(values))
    shares = np.nan_to_num((values - low) / (np.nanmax(values) - low or 1))
    return [[(share, ACCENT)] for share in shares]


def class_stripes(shares: NDArray[np.float64], hues: NDArray[np.float64]) -> list[Stripe]:
    return [list(zip(row[row > 0], hues[row > 0], strict=True)) for row in shares]


def lay_out(boxes: Mapping[int, Box]) -> tuple[dict[int, float], float]:
    """How far down the middle of each box is, and the height of them all."""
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

    return middles, place(0, 0)


def draw_tree(ax: Axes | None, boxes: Mapping[int, Box], key: ClassColours | None) -> Axes:
    """`boxes` start with the root, and each comes before its children."""
    middles, height = lay_out(boxes)
    height = max(height, 0.6 + 0.22 * len(key.classes) if key else 0)
    width = ACROSS * max(box.depth for box in boxes.values()) + BOX + KEY * bool(key)
    is_own = ax is None
    with canvas(ax, height + 0.1, width + 0.1) as ax:
        ax.set(xlim=(-0.01, width + 0.01), ylim=(height, 0))
        ax.set_axis_off()
        zoom = 1 if is_own else min(ax.bbox.width / width, ax.bbox.height / height) / ax.figure.dpi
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
    ax.add_patch(Rectangle((left, top), BOX, box.height, fc=WASH, ec=MUTED, lw=0.7))
    edge = left
    for share, colour in box.stripe:
        ax.add_patch(Rectangle((edge, top + box.height - STRIPE), share * BOX, STRIPE, fc=colour))
        edge += share * BOX

    def write(line: int, text: str, side: str, **style: Any) -> None:
        x = left + (PAD if side == "left" else BOX - PAD)
        ax.text(x, top + PAD + LINE * (line + 0.75), text, ha=side, in_layout=False, **style)

    heading = box.heading
    for line, text in enumerate(heading):
        write(
            line,
            text,
            "left",
            color=INK,
            size=BOLD * zoom * min(1, LETTERS / breadth(text)),
            weight="bold",
        )
    for line, (name, number) in enumerate(box.figures, len(heading)):
        room = LETTERS - 3 - breadth(number)
        name = shortened(printable(name), max(6, letters_that_fit(name, int(1.2 * room))))
        size = FONT * zoom * min(1, max(6, room) / breadth(name))
        write(line, name, "left", color=INK, size=size)
        write(line, number, "right", color=INK, size=FONT * zoom)
    size = SMALL * zoom * min(1, 30 / len("".join(box.footing)))
    for text, side in zip(box.footing, ("left", "right"), strict=True):
        write(len(heading) + len(box.figures), text, side, color=FAINT, size=size)


def letters_that_fit(text: str, usual: int) -> int:
    return int(usual / max(1, breadth(text) / max(1, len(text))))


def breadth(text: str) -> float:
    """In letters of the usual width. Fonts differ between readers, so this can only be rough."""

    def of(letter: str) -> float:
        if letter in "MWmw@%…" or unicodedata.east_asian_width(letter) in "WF":
            return 1.7
        return 1.2 if letter.isupper() or letter.isdigit() else 0.6 if letter in " ,.il" else 1

    return max(1, sum(map(of, text)))
