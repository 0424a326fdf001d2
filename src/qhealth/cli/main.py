"""The `qhealth` command. Each command imports its libraries when it runs, so that start-up stays quick."""

import atexit
import gc
import sys

import typer

from qhealth.cli.describe import describe
from qhealth.cli.extract import extract
from qhealth.cli.fetch import fetch
from qhealth.cli.init import init
from qhealth.cli.load_mimic import load_mimic
from qhealth.cli.report import report
from qhealth.cli.review import review
from qhealth.cli.score import score
from qhealth.cli.terminal import printable
from qhealth.cli.validate import validate
from qhealth.errors import OUT_OF_MEMORY, InputError

app = typer.Typer(
    help="Does a quantum model help on this health data? Research software, not a medical device.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback with local variables would print patients' values.
    pretty_exceptions_enable=False,
)
for command in (init, score, describe, validate, report, review, extract, fetch, load_mimic):
    app.command()(command)


def main() -> None:
    # Importing torch and Qiskit makes a million objects that live to the end. Searching them for garbage, while they
    # load and again at exit, would take a quarter of the time to score a patient.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit("\n".join(map(printable, f"Error: {error}".split("\n"))))
    except MemoryError:
        sys.exit(f"Error: {OUT_OF_MEMORY}")
