"""`qhealth init`."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Create a DVC project that runs the three studies, in a git repository of its own."""
    from qhealth.studies.project import create_project

    committed = create_project(folder)
    typer.echo(f"Created {folder}. To run the studies:\n\n    cd {shlex.quote(str(folder))}")
    if not committed:
        typer.echo("    git commit -m 'Start a qhealth project'  # git declined; it may need your name and email")
    # An environment that is not active, such as pipx's, keeps its dvc off the PATH.
    dvc = "dvc" if shutil.which("dvc") else shlex.quote(str(Path(sys.executable).with_name("dvc")))
    typer.echo(f"    {dvc} repro")
