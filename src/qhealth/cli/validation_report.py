"""An external validation, laid out for reading."""

import pandas as pd

from qhealth.cli.terminal import MEASURES, number, print_line, print_table, provenance, with_interval
from qhealth.models.card import Card

# The usual least for judging a model on new patients, of those with the outcome and of those without.
_ENOUGH_OF_EACH_OUTCOME = 100
_ENOUGH_AREAS = 10
_INPUTS_SHOWN = 10
_HERE = "here (95% interval)"


def print_validation(card: Card, figures: pd.DataFrame) -> None:
    sections = {str(name): rows for name, rows in figures.groupby("section")}
    counts = sections["sample"].set_index("measure")["value"].astype(int)
    patients = f" of {counts['patients']:,} patients" if "patients" in counts else ""
    print_line(f"{card.name} on {counts['scored']:,} rows{patients}, with {counts['events']:,} events", "bold")
    print_line(provenance(card.source))
    if left_out := counts["rows"] - counts["scored"]:
        print_line(f"Left out of all but drift, for want of a score or a count: {left_out:,} more.")
    if patients and min(counts["events"], counts["scored"] - counts["events"]) < _ENOUGH_OF_EACH_OUTCOME:
        print_line(f"With under {_ENOUGH_OF_EACH_OUTCOME} rows of one outcome, figures and intervals are rough.")
    if "areas" in counts and counts["areas"] < _ENOUGH_AREAS:
        print_line(f"With under {_ENOUGH_AREAS} areas, the intervals say little about other areas.")

    for name in "discrimination", "calibration":
        rows = [(MEASURES[row["measure"]], _estimate(row), number(row["development"])) for row in _rows(sections[name])]
        print_table(["measure", _HERE, "on its own test rows"], rows, name.capitalize())
    if "decisions" in sections:
        rates = [(MEASURES[row["measure"]], _estimate(row)) for row in _rows(sections["decisions"])]
        threshold = float(sections["decisions"]["of"].iloc[0])
        print_table(["measure", _HERE], rates, f"Flagging at the model's threshold, {threshold:.1%}")
        benefits = [
            (f"{float(str(of)):.1%}", *map(_estimate, _rows(pair)))
            for of, pair in sections["net_benefit"].groupby("of", sort=False)
        ]
        print_table(["threshold", "the model", "treating all"], benefits, "Net benefit (treating none has 0)")
    _print_drift(sections["drift"])


def _print_drift(drift: pd.DataFrame) -> None:
    shifts, missing, unseen = (
        drift[drift["measure"] == name] for name in ("shift", "missing", "outside_training_range")
    )
    if shifts.empty:
        print_line()
        print_line("The folder records no means of its inputs. Train the model again to see their shifts.")
    for title, rows, form in (
        ("Drift: means furthest from training, in standard deviations", shifts, "+.2f"),
        ("Drift: shares missing", missing, ".1%"),
        ("Drift: largest shares outside the training range", unseen, ".2%"),
    ):
        distance = (rows["value"] - rows["development"].fillna(0)).abs()
        if len(furthest := rows.loc[distance[distance > 0].nlargest(_INPUTS_SHOWN).index]):
            header = ["input", _HERE, *(["in training"] if rows is missing else [])]
            cells = [(row["of"], _estimate(row, form), number(row["development"], form)) for row in _rows(furthest)]
            print_table(header, [row[: len(header)] for row in cells], title)


def _rows(figures: pd.DataFrame) -> list[pd.Series]:
    return [row for _, row in figures.iterrows()]


def _estimate(row: pd.Series, form: str = ".3f") -> str:
    return with_interval(row["value"], row["low"], row["high"], form)
