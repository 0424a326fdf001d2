"""`qhealth validate`."""

from pathlib import Path
from typing import Annotated

import typer

from qhealth.cli.arguments import ModelDir
from qhealth.cli.output import Format, Output, check_output, files_read, write_table
from qhealth.errors import InputError


def validate(
    model_dir: ModelDir,
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="As for `score`, with a column for the outcome.")],
    outcome: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The outcome, if not under the model's name for it.")
    ] = None,
    event: Annotated[
        str | None, typer.Option(metavar="VALUE", help="The outcome's value for those who had it, if not yes or 1.")
    ] = None,
    patient: Annotated[str | None, typer.Option(metavar="COLUMN", help="The id that one patient's rows share.")] = None,
    thresholds: Annotated[
        list[float] | None,
        typer.Option("--threshold", metavar="RISK", help="A risk such as 0.1 to give net benefit at. Repeatable."),
    ] = None,
    resamples: Annotated[int, typer.Option(min=100, max=100_000, help="Of the bootstrap.")] = 1000,
    seed: Annotated[int, typer.Option(min=0, help="Of the bootstrap.")] = 42,
    output: Output = None,
    form: Format = None,
) -> None:
    """Measure a model on other data: discrimination, calibration, net benefit and drift, with 95% intervals."""
    from qhealth.cli.validation_report import print_validation
    from qhealth.models.card import read_card
    from qhealth.models.folder import is_count_model, load_model

    check_output(output, *files_read(model_dir, table), form=form)
    if wrong := [threshold for threshold in thresholds or [] if not 0 < threshold < 1]:
        raise InputError(f"--threshold takes a risk between 0 and 1, such as 0.1 for 10%, and not {wrong[0]:g}.")
    card, model = read_card(model_dir), load_model(model_dir)
    development = card.manifest.performance.figures if card.manifest.performance else {}
    if is_count_model(model):
        from qhealth.evaluation.heat.external import validate_counts

        if event or patient or thresholds:
            raise InputError(f"--event, --patient and --threshold are for risks, and {model_dir} predicts counts.")
        figures = validate_counts(model, table, development, outcome=outcome, resamples=resamples, seed=seed)
    else:
        from qhealth.evaluation.external import THRESHOLDS, validate_risks

        figures = validate_risks(
            model,
            table,
            development,
            outcome=outcome,
            event=event,
            patient=patient,
            thresholds=thresholds or THRESHOLDS,
            resamples=resamples,
            seed=seed,
        )
    if output or form not in (None, "table"):
        write_table(figures.assign(trained_on=card.source), output, form)
    else:
        print_validation(card, figures)
