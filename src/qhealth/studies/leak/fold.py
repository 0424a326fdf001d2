"""One fold of cross-validation: the whole procedure, from selection to thresholds, on its training rows alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qhealth.evaluation.decisions import table_metrics
from qhealth.evaluation.ranking import Ranking
from qhealth.features.stepwise import factor_names, select_factors
from qhealth.models.classical import fit_classical
from qhealth.models.leak_settings import CLASSICAL, PAPER_QNNS, QUANTUM_SVM, QnnSettings, SelectionSettings
from qhealth.models.qnn_training import fit_qnn
from qhealth.models.quantum_svm import tuned_quantum_svm
from qhealth.studies.leak.files import CohortFacts
from qhealth.studies.leak.params import DecisionSettings
from qhealth.studies.leak.training import Training, tied


@dataclass(frozen=True)
class Procedure:
    facts: CohortFacts
    selection: SelectionSettings
    depth: int
    qnn: QnnSettings
    tuning_folds: int
    decision: DecisionSettings
    specificity: float

    def scores(self, train: pd.DataFrame, test: pd.DataFrame, seed: int) -> pd.DataFrame:
        """A row for each model. Each circuit is trained once."""
        facts, limits = self.facts, self.selection
        preprocessor = select_factors(train, facts.factors, facts.outcome, limits.min_factors, limits.max_factors)
        training = Training(facts, train, preprocessor, self.decision)
        estimators = {name: fit_classical(name, training.rows, self.tuning_folds, seed) for name in CLASSICAL}
        for name, design in PAPER_QNNS.items():
            estimators[name] = fit_qnn(training.rows, design, self.depth, self.qnn, [seed]).model
        estimators[QUANTUM_SVM] = tuned_quantum_svm(training.rows, self.qnn.number_span, self.tuning_folds, seed)

        outcome, rows = test[facts.outcome].to_numpy(), []
        for name, estimator in estimators.items():
            model = training.model(name, estimator)
            risk = tied(model.risk(test))
            matched = Ranking(outcome, risk).sensitivity_at(np.array([round(1 - self.specificity, 9)])).item()
            rows.append(
                {"model": name, "factors": factor_names(preprocessor), "matched_sensitivity": matched}
                | table_metrics(outcome, risk, model.description.threshold)
            )
        return pd.DataFrame(rows)
