"""`qhealth report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for index.html and figures/.")] = Path(
        "report"
    ),
) -> None:
    """Write the report of whatever studies and experiments have been run in this project."""
    from qhealth.studies.report import write_report

    typer.echo(write_report(output))
