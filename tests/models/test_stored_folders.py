"""Folders that a release wrote must give the same scores in every later one. Never regenerate them."""

from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from qhealth.models.bundle import RiskModel
from qhealth.models.scoring import score_file

FOLDERS = [
    risks.with_name(name)
    for risks in sorted(Path(__file__).parents[1].glob("*/format_1/risks.csv"))
    for name in pd.read_csv(risks).columns
]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_folder_of_format_1_gives_its_scores(folder):
    scores = score_file(RiskModel.load(folder), folder.with_name("rows.csv"))
    assert_allclose(scores["risk"], pd.read_csv(folder.with_name("risks.csv"))[folder.name], atol=1e-6)
