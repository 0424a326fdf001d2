import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from scipy.stats import norm
from sklearn import metrics

from qhealth.evaluation.calibration import calibration_metrics
from qhealth.evaluation.curves import calibration_curve, precision_recall_curve, roc_curve
from qhealth.evaluation.delong import delong
from qhealth.evaluation.ranking import Ranking, ranking_estimates


def binormal(n_rows, rng, decimals=12):
    """Outcomes, and risks whose true AUROC is norm.cdf(1 / sqrt(2))."""
    outcome = (rng.random(n_rows) < 0.25).astype(int)
    return outcome, expit(outcome + rng.normal(size=n_rows) - 1.5).round(decimals)


@pytest.mark.parametrize("decimals", [0, 1, 2, 12])
def test_areas_of_a_resample_equal_scikit_learns(decimals):
    rng = np.random.default_rng(decimals)
    outcome, risk = binormal(300, rng, decimals)
    rows = rng.integers(300, size=300)
    expected = [score(outcome[rows], risk[rows]) for score in (metrics.roc_auc_score, metrics.average_precision_score)]
    assert_allclose(Ranking(outcome, risk).areas(rows), expected)


def test_bootstrap_intervals_cover_the_true_auroc():
    rng = np.random.default_rng(0)
    estimates = [ranking_estimates(*binormal(300, rng), 200, rng)["auroc"] for _ in range(300)]
    assert 0.91 < np.mean([estimate.low < norm.cdf(2**-0.5) < estimate.high for estimate in estimates]) < 0.98


def test_delong_equals_brute_force_with_ties():
    rng = np.random.default_rng(0)
    outcome, first = binormal(200, rng, decimals=1)
    second = (first + rng.normal(0, 0.3, 200)).round(1)
    wins = [(np.sign(risk[outcome == 1, None] - risk[outcome == 0]) + 1) / 2 for risk in (first, second)]
    covariance = sum(np.cov([win.mean(axis=axis) for win in wins]) / wins[0].shape[1 - axis] for axis in (0, 1))
    difference, error = wins[0].mean() - wins[1].mean(), np.sqrt([1, -1] @ covariance @ [1, -1])
    low, high = norm.interval(0.95, difference, error)
    p = 2 * norm.sf(abs(difference) / error)
    assert_allclose(delong(outcome, first, second), [difference, low, high, p])
    assert_allclose(delong(outcome, second, first), [-difference, -high, -low, p])
    assert delong(outcome, first, first) == (0, 0, 0, 1)


def test_delong_rejects_one_equal_pair_in_twenty_and_takes_large_samples():
    rng = np.random.default_rng(0)

    def equal_pair(n_rows):
        outcome, shared = binormal(n_rows, rng)
        return delong(outcome, *(shared + rng.normal(0, 0.1, (2, n_rows))))

    assert 0.035 < np.mean([equal_pair(300).p < 0.05 for _ in range(2000)]) < 0.065
    large = equal_pair(200_000)
    assert 0.001 < large.difference_high - large.difference_low < 0.01


def test_calibration_equals_statsmodels():
    outcome, risk = binormal(2000, np.random.default_rng(0))
    ours, binomial = calibration_metrics(outcome, risk), sm.families.Binomial()
    slope = sm.GLM(outcome, sm.add_constant(logit(risk)), binomial).fit().params[1]
    intercept = sm.GLM(outcome, np.ones(2000), binomial, offset=logit(risk)).fit().params[0]
    assert_allclose([ours["calibration_slope"], ours["calibration_intercept"]], [slope, intercept], atol=1e-6)
    assert ours["brier"] == pytest.approx(metrics.brier_score_loss(outcome, risk))


def test_curves_enclose_the_reported_areas_on_fixed_grids():
    outcome, risk = binormal(20_000, np.random.default_rng(0))
    auroc, auprc = Ranking(outcome, risk).areas()
    roc, precision = roc_curve(outcome, risk), precision_recall_curve(outcome, risk)
    assert (len(roc), len(precision)) == (51, 50)
    assert np.trapezoid(roc["sensitivity"], roc["false_positive_rate"]) == pytest.approx(auroc, abs=0.002)
    assert precision["precision"].mean() == pytest.approx(auprc, abs=0.01)


def test_the_calibration_curve_merges_small_groups_and_ignores_row_order():
    risk = np.repeat([0.01, 0.1, 0.5, 0.9], 50)
    outcome = np.concatenate([np.arange(50) < events for events in (1, 5, 25, 48)]).astype(int)
    order = np.random.default_rng(0).permutation(200)
    assert_allclose(calibration_curve(outcome[order], risk[order]), [[0.055, 0.06], [0.7, 0.73]])


def test_no_point_of_the_precision_curve_rests_on_a_handful_of_events():
    outcome, risk = np.arange(100) % 2, np.linspace(0.1, 0.9, 100)
    assert precision_recall_curve(outcome, risk)["recall"].min() == 5 / 50
