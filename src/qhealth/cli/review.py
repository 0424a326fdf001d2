"""`qhealth review`."""

from typing import Annotated

import typer

from qhealth.cli.terminal import printable


def review(
    base: Annotated[str, typer.Argument(help="The branch or commit that the work is to be merged into.")] = "main",
) -> None:
    """Check that dvc.lock is up to date, and show how params and metrics differ from the base. Needs no data."""
    from qhealth.studies.review.compare import compare_with
    from qhealth.studies.review.text import as_lines

    result = compare_with(base)
    # A line break in a param or metric could forge a line of the review.
    typer.echo("\n".join(map(printable, as_lines(result))))
    raise typer.Exit(1 if result.behind else 0)
