"""From a fitted estimator to a calibrated model, its folder, and the risks that it gives the test rows."""

import pandas as pd

from qhealth.evaluation.ranking import if_repeated
from qhealth.evaluation.summary import risk_performance
from qhealth.features.normal_scores import NormalScores
from qhealth.features.preprocess import Preprocessor
from qhealth.models.bundle import RiskModel
from qhealth.models.calibration import CALIBRATIONS
from qhealth.models.estimator import Estimator, Floats
from qhealth.models.manifest import record_performance
from qhealth.models.settings import Calibration
from qhealth.studies.icu.files import COHORT_FACTS, MODELS, OUTCOME, TEST_RISKS, CohortFacts, read_part
from qhealth.studies.stage import param
from qhealth.writing import write_whole


def calibrated_model(
    name: str,
    preprocessor: Preprocessor | NormalScores,
    estimator: Estimator,
    train: pd.DataFrame,
    validation: pd.DataFrame,
    cross_fitted: Floats | None = None,
) -> RiskModel:
    facts = CohortFacts.read(COHORT_FACTS)
    return RiskModel.calibrated(
        preprocessor,
        estimator,
        train,
        validation.rename(columns={OUTCOME: facts.outcome}),
        name=name,
        source=facts.source,
        outcome=facts.outcome,
        window_hours=facts.window_hours,
        calibrate=CALIBRATIONS[param("icu.calibration", Calibration)],
        cross_fitted=cross_fitted,
    )


def save_and_test(
    name: str,
    preprocessor: Preprocessor | NormalScores,
    estimator: Estimator,
    train: pd.DataFrame,
    validation: pd.DataFrame,
) -> None:
    """It is the saved folder that scores the test rows."""
    calibrated_model(name, preprocessor, estimator, train, validation).save(MODELS / name)
    test = read_part("test", preprocessor.inputs)
    risks = test[["stay_id", OUTCOME]].assign(risk=RiskModel.load(MODELS / name).risk(test))
    write_whole(TEST_RISKS / f"{name}.parquet", risks.to_parquet(index=False))
    patients = if_repeated(test["subject_id"])
    performance = risk_performance(risks[OUTCOME].to_numpy(), risks["risk"].to_numpy(), patients=patients)
    record_performance(MODELS / name, performance)
