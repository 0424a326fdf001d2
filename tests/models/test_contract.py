"""What every model promises."""

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from support.fitted import FITS, fitted, prepared

from qhealth.models import bundle
from qhealth.models.bundle import RiskModel
from qhealth.models.calibration import youden_threshold

every_model = pytest.mark.parametrize("name", FITS)


@every_model
def test_it_learns_but_does_not_beat_the_true_risk(name, made_up_cohort):
    died = made_up_cohort["died"]
    assert (
        0.72 < roc_auc_score(died, fitted(name).risk(made_up_cohort)) < roc_auc_score(died, made_up_cohort["true_risk"])
    )


@every_model
def test_calibration_undoes_the_class_weights(name, made_up_cohort):
    model, rate = fitted(name), made_up_cohort["true_risk"].mean()
    assert expit(model.estimator.logits(model.preprocessor.transform(made_up_cohort))).mean() > 1.8 * rate
    assert model.risk(made_up_cohort).mean() == pytest.approx(rate, abs=0.02)


@every_model
def test_score_ignores_batch_mates(name, made_up_cohort):
    model = fitted(name)
    alone = [model.risk(made_up_cohort.iloc[[row]]).item() for row in range(10)]
    assert_allclose(alone, model.risk(made_up_cohort)[:10], atol=1e-12)


@every_model
def test_a_saved_folder_gives_the_same_scores_and_holds_no_pickle(name, made_up_cohort, tmp_path):
    fitted(name).save(tmp_path / name)
    suffixes = {path.suffix for path in (tmp_path / name).rglob("*") if path.is_file()}
    assert suffixes <= {".json", ".safetensors", ".txt", ".ubj"}
    assert_array_equal(RiskModel.load(tmp_path / name).risk(made_up_cohort), fitted(name).risk(made_up_cohort))


def test_a_long_table_is_scored_in_parts_that_keep_their_order(made_up_cohort, monkeypatch):
    whole = fitted("logistic").risk(made_up_cohort)
    monkeypatch.setattr(bundle, "_ROWS_AT_ONCE", 700)
    assert_allclose(fitted("logistic").risk(made_up_cohort), whole, atol=1e-12)


def test_the_threshold_is_on_the_scale_of_the_calibrated_validation_risks():
    model, validation = fitted("logistic"), prepared()[1][1]
    assert model.description.threshold == youden_threshold(model.risk(validation), validation["died"].to_numpy())
