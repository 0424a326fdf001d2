"""What both training stages do on the single split: save each model, and record what it makes of the test rows."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from qhealth.evaluation.perturbation import perturbation_importance
from qhealth.evaluation.summary import risk_performance
from qhealth.features.preprocess import Preprocessor
from qhealth.models.bundle import RiskModel
from qhealth.models.calibration import CALIBRATIONS
from qhealth.models.estimator import Estimator, Floats
from qhealth.models.manifest import record_performance
from qhealth.studies.leak.files import (
    COHORT_FACTS,
    IMPORTANCE,
    MODELS,
    PREPROCESSOR,
    TEST_RISKS,
    CohortFacts,
    read_part,
)
from qhealth.studies.leak.params import DecisionSettings
from qhealth.studies.leak.training import Training, tied
from qhealth.studies.stage import Seed, param
from qhealth.writing import write_whole


def read_training() -> Training:
    decision = param("leak.decision", DecisionSettings)
    return Training(CohortFacts.read(COHORT_FACTS), read_part("train"), Preprocessor.load(PREPROCESSOR), decision)


def risk_rows(model: RiskModel, variant: str, test: pd.DataFrame, risk: Floats, run: int = 0) -> pd.DataFrame:
    described = model.description
    risks = pd.DataFrame({"outcome": test[described.outcome].to_numpy(), "risk": tied(risk)})
    return risks.assign(model=described.name, variant=variant, run=run, threshold=described.threshold)


def save_family(
    family: str, training: Training, estimators: Mapping[str, Estimator], runs: Iterable[pd.DataFrame] = ()
) -> None:
    """The saved folders score the test rows, and so does each model under each calibration."""
    test, seed = read_part("test"), param("seed", Seed)
    columns = [column.name for column in training.preprocessor.inputs]
    risks, importance = [], []
    for name, estimator in estimators.items():
        training.model(name, estimator).save(MODELS / name)
        saved = RiskModel.load(MODELS / name)
        outcome = test[training.facts.outcome].to_numpy()
        record_performance(MODELS / name, risk_performance(outcome, tied(saved.risk(test)), stratified=True))
        variants = {"saved": saved} | {method: training.model(name, estimator, method) for method in CALIBRATIONS}
        risks += [risk_rows(model, variant, test, model.risk(test)) for variant, model in variants.items()]
        changes = perturbation_importance(saved.risk, training.table[columns], columns, np.random.default_rng(seed))
        importance.append(pd.DataFrame({"model": name, "factor": columns, "risk_change": list(changes.values())}))
    for folder, tables in (TEST_RISKS, [*risks, *runs]), (IMPORTANCE, importance):
        write_whole(folder / f"{family}.parquet", pd.concat(tables).to_parquet(index=False))
