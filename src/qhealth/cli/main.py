"""The `qhealth` command. Each command imports its libraries when it runs, so that start-up stays quick."""

import sys

import typer

from qhealth.cli.extract import extract
from qhealth.cli.fetch import fetch
from qhealth.cli.init import init
from qhealth.cli.load_mimic import load_mimic
from qhealth.cli.review import review
from qhealth.cli.score import score
from qhealth.errors import InputError

app = typer.Typer(
    help="Does a quantum model help on this health data? Research software, not a medical device.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback with local variables would print patients' values.
    pretty_exceptions_enable=False,
)
for command in (init, score, extract, fetch, load_mimic, review):
    app.command()(command)


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
