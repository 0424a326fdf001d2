"""`qhealth describe`."""

import math
from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

from qhealth.cli.arguments import ModelDir
from qhealth.cli.output import Format, Output, check_output, files_read, write_table
from qhealth.cli.terminal import MEASURES, print_line, print_table, provenance, with_interval
from qhealth.errors import InputError

if TYPE_CHECKING:
    from qhealth.models.card import Card


def describe(
    model_dir: ModelDir,
    template: Annotated[bool, typer.Option("--template", help="Write an empty table to fill in and score.")] = False,
    output: Output = None,
    form: Format = None,
) -> None:
    """Show what a model predicts, how well, and its inputs with their units and ranges."""
    import pandas as pd

    from qhealth.models.card import read_card

    check_output(output, *files_read(model_dir), form=form)
    card = read_card(model_dir)
    if template:
        if output and output.exists():
            raise InputError(f"{output} exists, and may have been filled in. Remove it, or choose another name.")
        # JSON has no header, so its names need a row to stand in.
        rows = [0] if form == "json" or (output and output.suffix.lower() == ".json") else []
        write_table(pd.DataFrame(index=rows, columns=card.template, dtype="str"), output, form)
    elif output or form not in (None, "table"):
        write_table(card.inputs, output, form)
    else:
        _print_card(card)


def _print_card(card: Card) -> None:
    sizes = "".join(f", {count:,} {name.replace('_', ' ')}" for name, count in card.manifest.sizes.items())
    print_line(f"{card.name} ({card.manifest.estimator}{sizes})", "bold")
    for line in (*card.use, provenance(card.source)):
        print_line(line)

    if measured := card.manifest.performance:
        figures = defaultdict(lambda: math.nan, measured.figures)
        rows = [
            (label, with_interval(figures[name], figures[f"{name}_low"], figures[f"{name}_high"]))
            for name, label in MEASURES.items()
            if name in measured.figures
        ]
        title = f"Performance on {measured.rows:,} test rows with {measured.events:,} events"
        print_table(["measure", "value (95% interval)"], rows, title)
    else:
        print_line("The folder records no test of this model. `qhealth validate` measures it on a table.")

    inputs = [
        (
            row["name"],
            row["unit"],
            {"flag": "yes, no", "category": row["levels"]}.get(row["kind"]) or _range(row["low"], row["high"]) or "any",
            _range(row["training_low"], row["training_high"]),
        )
        for row in card.inputs.to_dict("records")
    ]
    print_table(["input", "unit", "possible", "in training"], inputs, "Inputs")


def _range(low: float, high: float) -> str:
    if math.isnan(high):
        return "" if math.isnan(low) else f"from {_short(low)}"
    return f"up to {_short(high)}" if math.isnan(low) else f"{_short(low)} to {_short(high)}"


def _short(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
