"""How every figure looks, and its SVG."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from qhealth.report.content import Chart
from qhealth.report.folder import SIGNATURE
from qhealth.report.source import Source
from qhealth.report.words import CLASSICAL, MIXED, QUANTUM, family

# In inches: one column of the page, which a phone shows whole.
WIDTH = 4.7
INK, GREY = "#1b1f24", "#5c6570"

_STYLE = {
    # Users' names may hold dollar signs.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "qhealth",
    # Matplotlib ships the first, so the layout is the same everywhere. The others are narrower.
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e4e7eb",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "legend.handlelength": 2.8,
    "legend.columnspacing": 1.2,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.07,
}
# Okabe and Ito's palette, less its yellow. Dashes and markers say the same as the colours.
_WARM = ("#D55E00", "#E69F00", "#CC79A7")
_COOL = ("#0072B2", "#009E73", "#56B4E9", "#000000", "#8a8a8a")
_ALL = (_COOL[0], _WARM[0], _COOL[1], _WARM[2], _WARM[1], *_COOL[2:])
_DASHES = (
    "-",
    (0, (4, 1.5)),
    (0, (1, 1.2)),
    (0, (5, 1.2, 1, 1.2)),
    (0, (2.2, 2.2)),
    (0, (8, 2)),
    (0, (3, 1, 1, 1, 1, 1)),
)
_MARKERS = "Dos^vPX*h"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


class Look(NamedTuple):
    color: str
    linestyle: Any
    marker: str


_FAMILIES = {
    QUANTUM: Look(_WARM[0], "-", "D"),
    CLASSICAL: Look(_COOL[0], _DASHES[1], "o"),
    MIXED: Look(_COOL[3], _DASHES[2], "s"),
}
_YARDSTICKS = {"treat_all": Look("#b3b8be", "-", ""), "treat_none": Look("#b3b8be", _DASHES[2], "")}


def looks(series: Sequence[str]) -> dict[str, Look]:
    """A look of its own for each series. Quantum models take the warm colours."""
    if set(series) <= set(_FAMILIES):
        return {name: _FAMILIES[name] for name in series}
    others = _COOL if any(family(name) == QUANTUM for name in series) else _ALL
    taken = {_WARM: count(), others: count()}
    chosen = {}
    for place, name in enumerate(series):
        colours = _WARM if family(name) == QUANTUM else others
        colour = colours[next(taken[colours]) % len(colours)]
        chosen[name] = Look(colour, _DASHES[place % len(_DASHES)], _MARKERS[place % len(_MARKERS)])
    return chosen | {name: look for name, look in _YARDSTICKS.items() if name in chosen}


@contextmanager
def house_style() -> Iterator[None]:
    """Figures are made and saved inside this. The user's own matplotlibrc has no say."""
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # The text stays text, so the viewer's fonts draw the scripts that matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from font|Matplotlib currently does not support")
        yield


def new_axes(height: float, width: float = WIDTH) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.add_subplot()


def as_svg(chart: Chart) -> bytes:
    """The source is drawn into the figure, so that it goes wherever the figure is pasted."""
    figure, source = chart.figure, chart.source
    if source:
        _stamp(figure, source)
    metadata = {"Title": chart.title, "Creator": SIGNATURE, "Description": f"Data: {source.name}" if source else None}
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=metadata | dict.fromkeys(["Date", "Type", "Format"]))
    return _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", text.getvalue()).encode()


def _stamp(figure: Figure, source: Source) -> None:
    plain = f"Data: {source.name}"
    if source.marks:
        words = [mark.label for mark in source.marks]
        box = {"facecolor": "#ffe066", "edgecolor": INK, "linewidth": 0.7, "boxstyle": "square,pad=0.3"}
        lines = [" · ".join(words)] if source.made_up else [" · ".join(words), plain]
        figure.suptitle("\n".join(lines), fontsize=8.5, fontweight="bold", bbox=box)
    else:
        figure.suptitle(plain, x=0.985, ha="right", fontsize=8, color=GREY)
    # Inside the axes too, where cropping cannot remove it.
    for mark in source.made_up:
        axes = figure.axes[0]
        watermark = Text(0.5, 0.5, mark.word.upper(), ha="center", va="center", transform=axes.transAxes)
        watermark.set(fontsize=19, fontweight="bold", rotation=20, alpha=0.1, in_layout=False)
        axes.add_artist(watermark)
