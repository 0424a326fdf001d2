"""What is done with any model after its fit, on the single split and in every fold alike."""

from dataclasses import dataclass
from functools import cached_property, partial

import pandas as pd

from qhealth.features.preprocess import Preprocessor
from qhealth.models.bundle import RiskModel
from qhealth.models.calibration import CALIBRATIONS, f_beta_threshold
from qhealth.models.estimator import Estimator, Floats, Rows
from qhealth.studies.leak.files import CohortFacts
from qhealth.studies.leak.params import DecisionSettings


@dataclass(frozen=True)
class Training:
    """The training rows, and the factors selected on them."""

    facts: CohortFacts
    table: pd.DataFrame
    preprocessor: Preprocessor
    decision: DecisionSettings

    @cached_property
    def rows(self) -> Rows:
        return Rows.weighted(self.preprocessor.transform(self.table), self.table[self.facts.outcome].to_numpy())

    def model(self, name: str, estimator: Estimator, calibration: str | None = None) -> RiskModel:
        """The training rows also set the calibration and threshold: with so few events, none can be spared."""
        return RiskModel.calibrated(
            self.preprocessor,
            estimator,
            self.table,
            self.table,
            name=name,
            source=self.facts.source,
            outcome=self.facts.outcome,
            calibrate=CALIBRATIONS[calibration or self.decision.calibration],
            threshold_rule=partial(f_beta_threshold, beta=self.decision.beta),
            # Each of so few factors moves the risk a long way, and a median would always assume the usual answer.
            max_missing_share=0,
        )


def tied(risk: Floats) -> Floats:
    """Equal patients' risks can differ in the last bit, which would rank them."""
    return risk.round(9)
