"""`qhealth review`."""

from typing import Annotated

import typer


def review(
    base: Annotated[str, typer.Argument(help="The branch or commit that the work is to be merged into.")] = "main",
) -> None:
    """Check that dvc.lock is up to date, and show how params and metrics differ from the base. Needs no data."""
    from qhealth.studies.review.compare import compare_with
    from qhealth.studies.review.text import as_text

    result = compare_with(base)
    typer.echo(as_text(result))
    raise typer.Exit(1 if result.behind else 0)
