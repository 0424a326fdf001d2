"""Text for people to read. Whatever came from a file stays text: it is no markup, and no command to the terminal."""

import math
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

MEASURES = {
    "auroc": "AUROC",
    "auprc": "Average precision",
    "brier": "Brier score",
    "calibration_intercept": "Calibration intercept (ideal 0)",
    "calibration_slope": "Calibration slope (ideal 1)",
    "event_rate": "Event rate",
    "mean_risk": "Mean risk",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "d2": "Deviance explained",
    "mae": "Mean absolute error",
    "observed_to_expected": "Observed / expected (ideal 1)",
    "interval_coverage": "Inside the 90% interval",
}
_MADE_UP = ("simulated", "reconstruct")
_WIDTH_OF_A_FILE = 120


def printable(text: str) -> str:
    """Control characters, and those that reverse the direction of text, are spelt out."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def provenance(source: str) -> str:
    made_up = any(word in source.lower() for word in _MADE_UP)
    return f"Trained on: {source}." + (" These data are made up: the scores say nothing of real people." * made_up)


def number(value: float, form: str = ".3f") -> str:
    return "" if math.isnan(value) else format(value, form)


def with_interval(value: float, low: float, high: float, form: str = ".3f") -> str:
    if math.isnan(value):
        return "undefined"
    return f"{value:{form}}" + ("" if math.isnan(low) else f" ({low:{form}} to {high:{form}})")


def print_line(text: str = "", style: str = "") -> None:
    _console().print(printable(text), style=style)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str | list[str]]], title: str = "") -> None:
    """A cell that is a list takes a line for each item. Long cells wrap, and empty columns are left out."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    filled = [position for position in range(len(header)) if any(row[position] for row in rows)]
    for position in filled:
        table.add_column(printable(header[position]), overflow="fold")
    for row in rows:
        cells = (row[position] for position in filled)
        table.add_row(*("\n".join(map(printable, [cell] if isinstance(cell, str) else cell)) for cell in cells))
    if title:
        print_line()
        print_line(title, "bold")
    _console().print(table)


def _console() -> Console:
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else _WIDTH_OF_A_FILE)
