"""`qhealth score`."""

from pathlib import Path
from typing import Annotated

import typer

from qhealth.cli.output import Output, check_output, write_table
from qhealth.progress import say


def score(
    model_dir: Annotated[Path, typer.Argument(help="A model folder, such as models/icu/hqml.")],
    rows: Annotated[Path, typer.Argument(metavar="INPUT", help="A CSV, TSV or Parquet file of the model's inputs.")],
    output: Output = None,
) -> None:
    """Give each row of a table its calibrated risk, or its expected events with a prediction interval."""
    from qhealth.models.manifest import read_manifest

    check_output(output, rows)
    if read_manifest(model_dir).predicts == "expected_events":
        from qhealth.models.heat.bundle import CountModel
        from qhealth.models.heat.scoring import score_weeks

        scores = score_weeks(CountModel.load(model_dir), rows)
    else:
        from qhealth.models.bundle import RiskModel
        from qhealth.models.scoring import score_file

        scores = score_file(RiskModel.load(model_dir), rows)
    write_table(scores, output)
    if unscored := int((scores["problem"] != "").sum()):
        say(f"{unscored:,} of {len(scores):,} rows have no score; their `problem` column says why.")
