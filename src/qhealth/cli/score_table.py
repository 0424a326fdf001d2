"""Scores, laid out for reading."""

import math
from collections.abc import Hashable
from typing import Any

import pandas as pd

from qhealth.cli.terminal import print_line, print_table, provenance

_ROWS_SHOWN = 200


def print_scores(scores: pd.DataFrame) -> None:
    if scores.empty:
        print_line("The table has no rows.")
        return
    predicts = "expected_events" if "events_high" in scores else "risk"
    ids = list(scores.columns[: list(scores.columns).index(predicts)])
    records = scores.head(_ROWS_SHOWN).to_dict("records")
    cells = [_cells(row, predicts) for row in records]
    labels = [[_label(row[name]) for name in ids] or [str(at)] for at, row in zip(scores.index, records, strict=False)]
    rows = [[*label, *row.values()] for label, row in zip(labels, cells, strict=True)]
    print_table([*(ids or ["row"]), *cells[0]], rows)
    print_line()
    if len(scores) > _ROWS_SHOWN:
        print_line(f"These are the first {_ROWS_SHOWN} of {len(scores):,} rows. Write them all with -o FILE.", "bold")
    if "baseline" in scores and predicts == "risk" and scores["baseline"].notna().any():
        print_line(f"Contributions are percentage points, from a typical patient's {_risk(scores['baseline'].max())}.")
    elif "baseline" in scores:
        print_line("Contributions are events, from the baseline of as many people in average weather.")
    print_line(provenance(scores["trained_on"].iloc[0]))


def _cells(row: dict[Hashable, Any], predicts: str) -> dict[str, str | list[str]]:
    cells: dict[str, str | list[str]]
    scored = not row["problem"]
    if predicts == "risk":
        cells = {"risk": _risk(row["risk"]) if scored else "-", "imputed": str(row["imputed"])}
    else:
        cells = {
            "expected events": f"{row[predicts]:,.2f}" if scored else "-",
            "90% interval": f"{row['events_low']:,} to {row['events_high']:,}" if scored else "",
            "baseline": f"{row['baseline']:,.2f}" if scored and "baseline" in row else "",
        }
    contributions: list[str] = []
    while pd.notna(size := row.get(f"contribution_{(rank := len(contributions) + 1)}", math.nan)):
        amount = f"{100 * size:+5.1f}" if predicts == "risk" else f"{size:+,.2f}"
        contributions.append(f"{amount} {row[f'input_{rank}']} = {row[f'value_{rank}']}")
    return cells | {
        "main contributions": contributions,
        "outside training range": row["outside_training_range"],
        "problem": row["problem"],
    }


def _risk(risk: float) -> str:
    """Rounding never makes an outcome impossible or certain."""
    return "<0.1%" if risk < 0.0005 else ">99.9%" if risk >= 0.9995 else f"{risk:.1%}"


def _label(cell: Any) -> str:
    return "" if pd.isna(cell) else str(cell).removesuffix(" 00:00:00")
