"""External validation of a risk model: how it does on another hospital's patients."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.evaluation.decisions import threshold_metrics
from qhealth.evaluation.drift import drift
from qhealth.evaluation.figures import Figure, as_table, figures_from
from qhealth.evaluation.goodness_of_fit import calibration_estimates
from qhealth.evaluation.means import flattened, mean, proportion
from qhealth.evaluation.net_benefit import net_benefit
from qhealth.evaluation.ranking import Estimate, Floats, Outcomes, Patients, ranking_estimates
from qhealth.models.bundle import RiskModel
from qhealth.models.scoring import WINDOW, score_patients, unseen
from qhealth.sources.column_kinds import read_outcome
from qhealth.sources.patient_ids import id_text
from qhealth.sources.table_file import TableFile, read_table
from qhealth.sources.table_values import number_names, parse_columns

THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5)
# The first of these that a table has says which rows are one patient's.
_PATIENT_COLUMNS = ("subject_id", "patient_id", "patient", "mrn", "id", "stay_id")
_FEWEST_OF_EACH_OUTCOME = 2


def validate_risks(
    model: RiskModel,
    path: Path,
    development: Mapping[str, float],
    *,
    outcome: str | None = None,
    event: str | None = None,
    patient: str | None = None,
    thresholds: Sequence[float] = THRESHOLDS,
    resamples: int = 1000,
    seed: int = 42,
) -> pd.DataFrame:
    """A row for each `Figure`. Drift covers every row of the table, and the rest those that can be scored."""
    described, outcome = model.description, outcome or model.description.outcome
    required = [*(column.name for column in described.inputs), outcome, *([patient] if patient else [])]
    optional = [WINDOW.name, *_PATIENT_COLUMNS]
    numbers = [name for name in number_names(described.inputs) if name not in (outcome, patient, *optional)]
    file = read_table(path, required, optional, numbers)
    if file.cells.empty:
        raise InputError(f"{file.path} has no rows below its header.")
    rows, labels = parse_columns(file, described.inputs), read_outcome(file, outcome, event)
    risks, owners = score_patients(model, file, rows)["risk"].dropna(), _owners(file, patient)
    had = labels[risks.index].to_numpy()
    if np.bincount(had, minlength=2).min() < _FEWEST_OF_EACH_OUTCOME:
        raise InputError(
            f"{file.path}: {len(had):,} rows can be scored, and {had.sum():,} of them have the outcome. Validation "
            f"needs {_FEWEST_OF_EACH_OUTCOME} of each kind at the very least."
        )

    def patients_of(index: pd.Index) -> Patients:
        return owners[index].to_numpy() if repeated else None

    def mean_of(values: pd.Series) -> Estimate:
        if values.dtype == bool:
            return proportion(values.to_numpy(), patients_of(values.index))
        return mean(values.to_numpy(float), patients_of(values.index))

    repeated = not owners.is_unique
    # Equal patients' risks can differ in the last bit, which would rank them.
    risk, patients = risks.to_numpy().round(9), patients_of(risks.index)
    counts = {"rows": len(rows), "scored": len(risk), "patients": owners[risks.index].nunique(), "events": had.sum()}
    ranking = ranking_estimates(had, risk, resamples, np.random.default_rng(seed), patients=patients)
    calibration = calibration_estimates(had, risk, patients) | flattened(
        {"event_rate": proportion(had == 1, patients), "mean_risk": mean(risk, patients)}
    )
    calibration_names = ["event_rate", "mean_risk", "calibration_intercept", "calibration_slope", "brier"]
    if not np.ptp(risk):
        calibration_names.remove("calibration_slope")
    return as_table(
        [
            *figures_from("sample", counts, counts, {}),
            *figures_from("discrimination", ranking, flattened(ranking), development),
            *figures_from("calibration", calibration_names, calibration, development),
            *_decisions(had, risk, patients, described.threshold, thresholds),
            *drift(rows, described.input_summaries or {}, unseen(described, rows), mean_of),
        ]
    )


def _owners(file: TableFile, patient: str | None) -> pd.Series:
    """A number for each row's patient. A row without an id is a patient of its own."""
    owners = np.arange(len(file.cells))
    if patient := patient or next((name for name in _PATIENT_COLUMNS if name in file.cells), None):
        ids = pd.factorize(id_text(file, patient))[0]
        owners = np.where(ids < 0, owners + len(owners), ids)
    return pd.Series(owners, index=file.cells.index)


def _decisions(
    outcome: Outcomes, risk: Floats, patients: Patients, own_threshold: float, thresholds: Sequence[float]
) -> list[Figure]:
    rates = threshold_metrics(outcome, risk, own_threshold, patients)
    figures = figures_from("decisions", ["sensitivity", "specificity", "ppv", "npv"], rates, {}, f"{own_threshold:.4g}")
    for threshold in sorted({own_threshold, *thresholds}):
        for measure, risks in ("model", risk), ("treat_all", np.ones(len(risk))):
            benefit = net_benefit(outcome, risks, threshold, patients)
            figures.append(Figure("net_benefit", measure, f"{threshold:.4g}", *benefit))
    return figures
