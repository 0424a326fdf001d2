"""The model of the severity score alone."""

import numpy as np
import pandas as pd

from qhealth.features.preprocess import Preprocessor
from qhealth.features.settings import PreprocessSettings
from qhealth.models.estimator import Estimator, Rows
from qhealth.models.linear import fit_logistic
from qhealth.models.settings import LogisticSettings
from qhealth.schema import Column

# With no other column to match donors on, a missing score takes the median. No real score is an outlier.
_SCORE_ALONE = PreprocessSettings(max_missing=1, mice_iterations=0, mice_donors=1, winsorize_sd=100)


def score_preprocessor(train: pd.DataFrame, score: Column) -> Preprocessor:
    return Preprocessor.fit(train, [score], _SCORE_ALONE, np.random.default_rng(0))


def fit_score(train: Rows) -> Estimator:
    return fit_logistic(train, LogisticSettings(c=1))
