"""Folders that a release wrote must give the same scores in every later one. Never regenerate them."""

from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from qhealth.models.bundle import RiskModel
from qhealth.models.scoring import score_file

STORED = Path(__file__).with_name("format_1")


@pytest.mark.parametrize("name", ["adaboost", "naive_bayes", "mlp", "qnn_su2_cma", "quantum_svm"])
def test_a_leak_folder_of_format_1_gives_its_scores(name):
    scores = score_file(RiskModel.load(STORED / name), STORED / "rows.csv")
    assert_allclose(scores["risk"], pd.read_csv(STORED / "risks.csv")[name], atol=1e-6)
