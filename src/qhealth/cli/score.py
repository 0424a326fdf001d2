"""`qhealth score`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qhealth.cli.arguments import ModelDir
from qhealth.cli.output import Format, Output, check_output, files_read, write_table
from qhealth.errors import InputError
from qhealth.progress import say

if TYPE_CHECKING:
    import pandas as pd

    from qhealth.models.score_rows import Source


def score(
    model_dir: ModelDir,
    rows: Annotated[
        Path | None,
        typer.Argument(metavar="[INPUT]", help="A CSV, TSV, Parquet, JSON or Excel file, or - for standard input."),
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="One input of a single row, in place of INPUT. Repeatable."),
    ] = None,
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="COLUMN", help="Another column to copy. Repeatable.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add the inputs that move each score most.")] = False,
    output: Output = None,
    form: Format = None,
) -> None:
    """Give each row of a table its calibrated risk, or its expected events with a prediction interval."""
    source = _source(rows, values or [])
    check_output(output, *files_read(model_dir, source if isinstance(source, Path) else None), form=form)
    scores = _scores(model_dir, source, ids or [], explain)
    if form == "table" or (not form and not output and sys.stdout.isatty()):
        from qhealth.cli.score_table import print_scores

        print_scores(scores)
        return
    write_table(scores, output, form)
    if unscored := int((scores["problem"] != "").sum()):
        say(f"{unscored:,} of {len(scores):,} rows have no score; their `problem` column says why.")


def _source(rows: Path | None, values: list[str]) -> Source:
    if values and rows:
        raise InputError(f"Give either a table ({rows}) or --set, not both. Each value needs a --set of its own.")
    if malformed := [value for value in values if "=" not in value]:
        raise InputError(f"--set takes NAME=VALUE, such as age=64, and not {malformed[0]!r}.")
    if not values and not rows and sys.stdin.isatty():
        raise InputError("Name a table, pipe one in, or give one row as --set NAME=VALUE.")
    return [value.partition("=")[::2] for value in values] or rows or Path("-")


def _scores(model_dir: Path, source: Source, ids: list[str], explain: bool) -> pd.DataFrame:
    from qhealth.models.folder import is_count_model, load_model

    if explain:
        from qhealth.evaluation.contributions import explain_counts, explain_risks

    model = load_model(model_dir)
    if is_count_model(model):
        from qhealth.models.heat.scoring import score_weeks

        return score_weeks(model, source, ids, partial(explain_counts, model) if explain else None)
    from qhealth.models.scoring import score_file

    return score_file(model, source, ids, partial(explain_risks, model) if explain else None)
