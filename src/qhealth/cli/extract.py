"""`qhealth extract`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from qhealth.cli.output import Output, check_output, write_table
from qhealth.errors import InputError
from qhealth.progress import say
from qhealth.sources.icu_choice import Source


def extract(
    source: Annotated[
        Literal[Source, "weather"], typer.Argument(help="Who published the ICU data, or `weather` for area-weeks.")
    ],
    path: Annotated[
        Path | None,
        typer.Argument(
            help="The raw files' folder, which `simulated` fills. Without it, `mimic` asks MIMIC_URL. "
            "For `weather`, a file or folder of daily weather."
        ),
    ] = None,
    output: Output = None,
    window_hours: Annotated[int, typer.Option(min=1, help="Hours from ICU admission to summarise.")] = 24,
    patients: Annotated[int, typer.Option(min=1, help="About how many patients to simulate.")] = 1000,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the simulation.")] = 0,
    model: Annotated[Path | None, typer.Option(help="For `weather`: the heat model to build rows for.")] = None,
    people: Annotated[
        list[Path] | None,
        typer.Option(help="For `weather`: population or employment to use in place of the model's. Repeatable."),
    ] = None,
) -> None:
    """Build rows for `qhealth score` from raw data: one a patient, or one an area and week."""
    if source == "weather":
        if path is None or model is None:
            raise InputError("Name the daily weather and a model: qhealth extract weather PATH --model MODEL_DIR.")
        _extract_weeks([path, *(people or [])], model, output)
        return
    if model or people:
        raise InputError(f"--model and --people are for `weather`, not for `{source}`.")

    from qhealth.sources.icu import icu_cohort, label_of

    check_output(output)
    cohort = icu_cohort(source, path, window_hours, patients, seed)
    write_table(cohort.table.assign(source=label_of(source, path)), output)
    for step, count in cohort.flow.items():
        say(f"{count:>9,}  {step}")


def _extract_weeks(paths: list[Path], model: Path, output: Path | None) -> None:
    from qhealth.models.heat.extraction import extract_weeks

    check_output(output, *paths)
    rows, notes = extract_weeks(paths, model)
    write_table(rows, output)
    for note in notes:
        say(note)
