"""The four kinds of chart that the report draws."""

import textwrap
from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from qhealth.report.canvas import GREY, INK, WIDTH, looks, new_axes
from qhealth.report.words import QUANTUM, family, model_name

_ROW = 0.215
_LEGEND_ROW = 0.19
_LABEL_LETTERS = 27


def model_intervals(records: pd.DataFrame, key: str, label: str, reference: float | None = None) -> Figure:
    """The models of `records`, ranked by `key`."""
    ranked = records.sort_values(key, ascending=False, kind="stable")
    points = as_points(ranked, key).assign(label=ranked.index.map(model_name), series=ranked.index.map(family))
    return intervals(points, label, reference)


def as_points(records: pd.DataFrame, key: str) -> pd.DataFrame:
    return records.reindex(columns=[key, f"{key}_low", f"{key}_high"]).set_axis(["value", "low", "high"], axis=1)


def intervals(points: pd.DataFrame, label: str, reference: float | None = None, *, log: bool = False) -> Figure:
    """A row for each `label`, with a dot at `value` and a line from `low` to `high`, for each `series`."""
    row, labels = pd.factorize(points["label"])
    sharing = points.groupby("label", sort=False)
    slots = sharing["value"].transform("size")
    points = points.assign(place=row + (sharing.cumcount() - (slots - 1) / 2) * 0.7 / slots)
    names = [_wrapped(name, _LABEL_LETTERS) for name in labels]
    lines = max(0.5 + 0.5 * slots.max(), *(1 + 0.45 * name.count("\n") for name in names))
    figure, axes = new_axes(1.15 + _ROW * lines * max(len(labels), 3))

    handles: dict[str, Artist] = {}
    for series, look in looks(list(points["series"].unique())).items():
        own = points[points["series"] == series]
        axes.hlines(own["place"], own["low"], own["high"], color=look.color, linewidth=1.3)
        (handles[series],) = axes.plot(own["value"], own["place"], linestyle="", color=look.color, marker=look.marker)
    if slots.max() > 1:
        for band in range(0, len(labels), 2):
            axes.axhspan(band - 0.5, band + 0.5, color="#f4f6f8", linewidth=0, zorder=0)
    if reference is not None:
        axes.axvline(reference, color=GREY, linewidth=0.8, linestyle=":")
    axes.set_yticks(range(len(labels)), names)
    axes.set(ylim=(len(labels) - 0.4, -0.6), xlabel=_wrapped(label, 36))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    if log:
        log_scale(axes, "x")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    _legend(figure, handles)
    return figure


def curves(
    points: pd.DataFrame,
    x: str,
    y: str,
    labels: tuple[str, str],
    *,
    series: str = "model",
    markers: bool = False,
    diagonal: bool = False,
) -> Figure:
    """A line for each series, in a band if there are columns `low` and `high`."""
    figure, axes = new_axes(3.6)
    handles: dict[str, Artist] = {}
    for name, look in looks(list(points[series].unique())).items():
        own = points[points[series] == name]
        marker = look.marker if markers else ""
        (handles[name],) = axes.plot(own[x], own[y], color=look.color, linestyle=look.linestyle, marker=marker)
        if "low" in own and "high" in own:
            if own[x].nunique() > 1:
                axes.fill_between(own[x], own["low"], own["high"], color=look.color, alpha=0.12, linewidth=0)
            else:
                axes.vlines(own[x], own["low"], own["high"], color=look.color)
    if diagonal:
        ends = [points[[x, y]].min().min(), points[[x, y]].max().max()]
        axes.plot(ends, ends, color=GREY, linewidth=0.7, zorder=1)
    axes.set(xlabel=_wrapped(labels[0], 52), ylabel=_wrapped(labels[1], 38))
    axes.grid()
    _legend(figure, handles)
    return figure


def bars(values: pd.DataFrame, label: str) -> Figure:
    """A group of bars for each row, with a bar for each column."""
    names = [_wrapped(name, _LABEL_LETTERS) for name in values.index]
    lines = max(0.6 + 0.35 * values.shape[1], *(1 + 0.6 * name.count("\n") for name in names))
    figure, axes = new_axes(1.15 + _ROW * lines * max(len(values), 3))
    thickness = 0.78 / values.shape[1]
    handles: dict[str, Artist] = {}
    for slot, (series, look) in enumerate(looks(list(values.columns)).items()):
        places = np.arange(len(values)) + (slot - (values.shape[1] - 1) / 2) * thickness
        # Every other series is hollow, so that they differ in grey too.
        fill = (look.color, 0.3 if slot % 2 else 1)
        drawn = axes.barh(places, values[series], 0.85 * thickness, color=fill, edgecolor=look.color, linewidth=0.7)
        handles[series] = drawn[0]
    axes.set_yticks(range(len(values)), names)
    axes.set(ylim=(len(values) - 0.4, -0.6), xlabel=_wrapped(label, 36))
    axes.tick_params(axis="y", length=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    _legend(figure, handles)
    return figure


def matrix(
    values: pd.DataFrame,
    label: str,
    colours: str,
    norm: Normalize,
    cells: pd.DataFrame | None = None,
    cell: tuple[float, float] = (0.19, 0.17),
) -> Figure:
    """A coloured cell for each value, with the text in `cells` on it. `cell` is its size in inches."""
    rows, columns = ([_wrapped(name, _LABEL_LETTERS, 1) for name in names] for names in values.axes)
    left, below = (0.066 * max(map(len, names)) for names in (rows, columns))
    width = max(WIDTH, 1.25 + left + cell[0] * len(columns))
    figure, axes = new_axes(max(2.4, 0.75 + 0.75 * below + cell[1] * len(rows)), width)
    mesh = axes.pcolormesh(values.to_numpy(float), cmap=colours, norm=norm, edgecolors="white", linewidth=0.4)
    if cells is not None:
        for (row, column), text in np.ndenumerate(cells.to_numpy()):
            if text:
                red, green, blue, _ = mesh.cmap(norm(values.to_numpy(float)[row, column]))
                ink = INK if 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else "white"
                axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=7, color=ink, in_layout=False)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.invert_yaxis()
    axes.tick_params(length=0, labelsize=8)
    axes.spines[:].set_visible(False)
    scale = figure.colorbar(mesh, label=_wrapped(label, 34), aspect=28, pad=0.02)
    scale.outline.set_visible(False)
    scale.ax.tick_params(labelsize=8)
    if scale.solids:
        scale.solids.set(rasterized=False, edgecolor="face")
    return figure


def lower_triangle(square: pd.DataFrame) -> pd.DataFrame:
    """Each pair once."""
    return square.where(np.tri(len(square), k=-1, dtype=bool)).iloc[1:, :-1]


def log_scale(axes: Axes, which: Literal["x", "y"]) -> None:
    """With plain numbers as ticks, since matplotlib's own are written in mathtext."""
    axes.set(**{f"{which}scale": "log"})
    axis: Axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = sorted(axis.get_view_interval())
    axis.set_major_locator(LogLocator(subs=(1,) if high > 200 * low else (1, 2, 5)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter("{x:g}")


def _legend(figure: Figure, handles: Mapping[str, Artist]) -> None:
    if list(handles) in ([""], [QUANTUM]):
        return
    names = [_wrapped(model_name(name), 52, 1) for name in handles]
    across = min(len(names), max(1, 62 // (max(map(len, names)) + 6)))
    figure.legend(list(handles.values()), names, loc="outside lower center", ncols=across)
    figure.set_figheight(figure.get_figheight() + _LEGEND_ROW * -(-len(names) // across))


def _wrapped(text: str, letters: int, lines: int = 2) -> str:
    """A name that is too long loses its middle, since the end is what tells `site=north` from `site=south`."""
    if len(wrapped := textwrap.wrap(text, letters)) <= lines:
        return "\n".join(wrapped)
    half = (letters * lines - 1) // 2
    short = f"{text[:half]}…{text[-half:]}"
    return "\n".join(short[start : start + letters] for start in range(0, len(short), letters))
