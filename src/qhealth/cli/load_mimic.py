"""`qhealth load-mimic`."""

from pathlib import Path
from typing import Annotated

import typer

from qhealth.sources.icu_choice import mimic_url


def load_mimic(
    path: Annotated[Path, typer.Argument(help="The folder that holds PhysioNet's hosp/ and icu/.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite tables that already exist.")] = False,
) -> None:
    """Fill the PostgreSQL database at MIMIC_URL from PhysioNet's files."""
    from qhealth.sources.mimic import load

    for table, rows in load.load_mimic(path, mimic_url(), replace).items():
        typer.echo(f"{rows:>13,}  {table}")
