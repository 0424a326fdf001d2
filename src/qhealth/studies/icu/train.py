"""What every training stage does around its model's own fit."""

from collections.abc import Callable

from qhealth.evaluation.performance import risk_performance
from qhealth.features.preprocess import Preprocessor
from qhealth.models.bundle import RiskModel
from qhealth.models.calibration import CALIBRATIONS
from qhealth.models.estimator import Estimator, Rows
from qhealth.models.imbalance import rebalanced
from qhealth.models.manifest import record_performance
from qhealth.models.settings import Calibration, Imbalance
from qhealth.studies.icu.files import COHORT_FACTS, MODELS, OUTCOME, PREPROCESSOR, TEST_RISKS, CohortFacts, read_part
from qhealth.studies.stage import Seed, param


def train_model(name: str, fit: Callable[[Rows, Rows], Estimator], preprocessor: Preprocessor | None = None) -> None:
    """Fit on (training, validation) rows, calibrate and save. The saved folder then scores the test rows."""
    preprocessor = preprocessor or Preprocessor.load(PREPROCESSOR)
    train, validation = read_part("train"), read_part("validation")
    imbalance, seed = param("icu.imbalance", Imbalance), param("seed", Seed)
    estimator = fit(
        rebalanced(preprocessor.transform(train), train[OUTCOME].to_numpy(), imbalance, seed),
        Rows.weighted(preprocessor.transform(validation), validation[OUTCOME].to_numpy()),
    )
    facts = CohortFacts.read(COHORT_FACTS)
    RiskModel.calibrated(
        preprocessor,
        estimator,
        train,
        validation.rename(columns={OUTCOME: facts.outcome}),
        name=name,
        source=facts.source,
        outcome=facts.outcome,
        window_hours=facts.window_hours,
        calibrate=CALIBRATIONS[param("icu.calibration", Calibration)],
    ).save(MODELS / name)

    test = read_part("test")
    TEST_RISKS.mkdir(exist_ok=True)
    risks = test[["stay_id", OUTCOME]].assign(risk=RiskModel.load(MODELS / name).risk(test))
    risks.to_parquet(TEST_RISKS / f"{name}.parquet", index=False)
    record_performance(MODELS / name, risk_performance(risks[OUTCOME].to_numpy(), risks["risk"].to_numpy()))
