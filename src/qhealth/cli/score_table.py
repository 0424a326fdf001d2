"""Scores, laid out for reading."""

from collections.abc import Hashable, Iterator
from typing import Any

import pandas as pd

from qhealth.cli.terminal import print_line, print_table, provenance

_ROWS_SHOWN = 200
Row = dict[Hashable, Any]


def print_scores(scores: pd.DataFrame) -> None:
    if scores.empty:
        print_line("The table has no rows.")
        return
    is_risk = "events_high" not in scores
    shown = scores.head(_ROWS_SHOWN)
    ids = shown.iloc[:, : list(shown.columns).index("risk" if is_risk else "expected_events")]
    ids = (ids if len(ids.columns) else shown.index.to_frame(name="row")).astype(object).map(_label)
    rows, labels = shown.to_dict("records"), ids.to_numpy().tolist()
    measures = ["risk", "imputed"] if is_risk else ["expected events", "90% interval"]
    cells = [[*label, *_score(row, is_risk), _notes(row)] for label, row in zip(labels, rows, strict=True)]
    print_table([*ids.columns, *measures, "notes"], cells)

    if "baseline" in shown and shown["baseline"].notna().any():
        # One id tells patients apart, but a week needs its area too.
        keys = 1 if is_risk else min(2, len(ids.columns))
        lines = [
            [*(label[:keys] if number == 0 else [""] * keys), *line]
            for label, row in zip(labels, rows, strict=True)
            for number, line in enumerate(_contributions(row, is_risk))
        ]
        print_table([*ids.columns[:keys], "contribution", "input", "value"], lines, "Main contributions")
    print_line()
    if len(scores) > _ROWS_SHOWN:
        print_line(f"These are the first {_ROWS_SHOWN} of {len(scores):,} rows. Write them all with -o FILE.", "bold")
    print_line(provenance(scores["trained_on"].iloc[0]))


def _score(row: Row, is_risk: bool) -> list[str]:
    if is_risk:
        return ["-" if row["problem"] else _risk(row["risk"]), str(row["imputed"])]
    if row["problem"]:
        return ["-", "-"]
    return [f"{row['expected_events']:,.2f}", f"{row['events_low']:,} to {row['events_high']:,}"]


def _notes(row: Row) -> list[str]:
    outside = row["outside_training_range"] and f"outside training range: {row['outside_training_range']}"
    return [note for note in (row["problem"], outside) if note]


def _contributions(row: Row, is_risk: bool) -> Iterator[list[str]]:
    if row["problem"]:
        return
    yield (
        [_risk(row["baseline"]), "baseline: a typical patient", ""]
        if is_risk
        else [f"{row['baseline']:,.2f}", "baseline: average weather and people", ""]
    )
    rank = 1
    while pd.notna(row.get(f"contribution_{rank}")):
        size = row[f"contribution_{rank}"]
        yield [f"{100 * size:+.1f} points" if is_risk else f"{size:+,.2f}", row[f"input_{rank}"], row[f"value_{rank}"]]
        rank += 1


def _risk(risk: float) -> str:
    """Rounding never makes an outcome impossible or certain."""
    return "<0.1%" if risk < 0.0005 else ">99.9%" if risk >= 0.9995 else f"{risk:.1%}"


def _label(cell: Any) -> str:
    return "" if pd.isna(cell) else str(cell).removesuffix(" 00:00:00")
