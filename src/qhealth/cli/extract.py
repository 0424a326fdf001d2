"""`qhealth extract`."""

from pathlib import Path
from typing import Annotated

import typer

from qhealth.cli.output import Output, check_output, write_table
from qhealth.progress import say
from qhealth.sources.icu_choice import Source


def extract(
    source: Annotated[Source, typer.Argument(help="Who published the data.")],
    path: Annotated[
        Path | None,
        typer.Argument(help="The raw files' folder, which `simulated` fills. Without it, `mimic` asks MIMIC_URL."),
    ] = None,
    output: Output = None,
    window_hours: Annotated[int, typer.Option(min=1, help="Hours from ICU admission to summarise.")] = 24,
    patients: Annotated[int, typer.Option(min=1, help="About how many patients to simulate.")] = 1000,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the simulation.")] = 0,
) -> None:
    """Build the cohort table from raw data: one row a patient, ready for `qhealth score`."""
    from qhealth.sources.icu import icu_cohort

    check_output(output)
    cohort = icu_cohort(source, path, window_hours, patients, seed)
    write_table(cohort.table.assign(source=source), output)
    for step, count in cohort.flow.items():
        say(f"{count:>9,}  {step}")
