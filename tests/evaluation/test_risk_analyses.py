"""Each statistic against another implementation or a published example, and against simulations with a known truth."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from fairlearn.metrics import MetricFrame, demographic_parity_difference, equalized_odds_difference
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from scipy.stats import norm
from sklearn import metrics
from statsmodels.stats import diagnostic_gen
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from qhealth.evaluation.decisions import threshold_metrics
from qhealth.evaluation.delong import auroc, delong, delong_matrix, holm
from qhealth.evaluation.goodness_of_fit import calibration_estimates, hosmer_lemeshow
from qhealth.evaluation.means import standard_error
from qhealth.evaluation.net_benefit import decision_curve, net_benefit
from qhealth.evaluation.paired import brier_difference, reclassification
from qhealth.evaluation.ranking import ranking_estimates
from qhealth.evaluation.subgroups import fairness, group_metrics
from qhealth.studies.icu.held_out import HeldOut
from qhealth.studies.icu.verdict import icu_verdict

THRESHOLD = 0.2


def draw(n_patients, rng, repeated=False):
    """Outcomes, their true risks, two equally noisy rivals, and whose the rows are. Repeated rows are copies."""
    logits = rng.normal(-1.6, 1.2, n_patients)
    outcome = (rng.random(n_patients) < expit(logits)).astype(int)
    rows = np.repeat(np.arange(n_patients), rng.integers(1, 5, n_patients) if repeated else 1)
    first, second = expit(logits + rng.normal(0, 0.6, (2, n_patients)))[:, rows]
    return outcome[rows], expit(logits)[rows], first, second, rows if repeated else None


def interval(figures, name):
    return [figures[name + suffix] for suffix in ("", "_low", "_high")]


@pytest.fixture(scope="module")
def sample():
    return draw(3000, np.random.default_rng(0))[:4]


def test_the_standard_error_equals_statsmodels_cluster_robust_one():
    rng = np.random.default_rng(0)
    patients = rng.integers(40, size=200) * 1000
    values = rng.normal(size=200) + np.sin(patients)
    fit = sm.OLS(values, np.ones(200)).fit(cov_type="cluster", cov_kwds={"groups": patients, "use_correction": False})
    assert standard_error(values, patients) == pytest.approx(fit.bse[0] * np.sqrt(200 / 199))


def test_holm_equals_statsmodels(sample):
    p = np.r_[np.random.default_rng(0).random(20) ** 4, 0.01, 0.01, 1]
    assert_allclose(holm(p), multipletests(p, method="holm")[1])
    outcome, *risks = sample
    matrix = delong_matrix(outcome, dict(zip("tab", risks, strict=True)))
    assert matrix["t_vs_b"].items() > delong(outcome, risks[0], risks[2])._asdict().items()
    assert_allclose([pair["p_holm"] for pair in matrix.values()], holm([pair["p"] for pair in matrix.values()]))


def test_hosmer_lemeshow_equals_statsmodels_with_a_degree_of_freedom_for_each_group(sample):
    outcome, _, risk, _ = sample
    theirs = diagnostic_gen.test_chisquare_binning(np.c_[outcome, 1 - outcome], np.c_[risk, 1 - risk], risk, df=10)
    assert_allclose(hosmer_lemeshow(outcome, risk), [theirs.statistic, 10, theirs.pvalue])


@pytest.mark.parametrize("decimals", [0, 1, 12])
def test_hosmer_lemeshow_ignores_row_order_with_ties_and_a_ragged_last_tenth(sample, decimals):
    outcome, risk = sample[0][:1007], sample[1][:1007].round(decimals).clip(0.15, 0.6)
    order = np.random.default_rng(1).permutation(1007)
    assert_allclose(hosmer_lemeshow(outcome[order], risk[order]), hosmer_lemeshow(outcome, risk))


def test_hosmer_lemeshow_rejects_risks_inflated_by_class_weights(sample):
    outcome, risk, *_ = sample
    assert hosmer_lemeshow(outcome, expit(logit(risk) - logit(outcome.mean()))).p < 1e-6
    assert hosmer_lemeshow(outcome[:12], risk[:12]).groups == 1


def test_calibration_intervals_equal_statsmodels_sandwich(sample):
    outcome, _, risk, _ = sample
    ours, binomial = calibration_estimates(outcome, risk), sm.families.Binomial()
    slope = sm.GLM(outcome, sm.add_constant(logit(risk)), binomial).fit(cov_type="HC0")
    intercept = sm.GLM(outcome, np.ones(len(risk)), binomial, offset=logit(risk)).fit(cov_type="HC0")
    assert_allclose(interval(ours, "calibration_slope")[1:], slope.conf_int()[1], atol=1e-4)
    assert_allclose(interval(ours, "calibration_intercept")[1:], intercept.conf_int()[0], atol=1e-4)


def test_a_constant_risk_has_finite_calibration_figures(sample):
    assert np.isfinite(list(calibration_estimates(sample[0], np.full(3000, 0.2)).values())).all()


def test_the_brier_difference_is_a_paired_z_test(sample):
    outcome, first, second, _ = sample
    gains = sm.stats.DescrStatsW((first - outcome) ** 2 - (second - outcome) ** 2)
    difference = metrics.brier_score_loss(outcome, first) - metrics.brier_score_loss(outcome, second)
    expected = [difference, *gains.zconfint_mean(), gains.ztest_mean()[1]]
    assert_allclose(brier_difference(outcome, first, second), expected)


def test_threshold_metrics_equal_scikit_learns_with_wilsons_intervals(sample):
    outcome, risk, *_ = sample
    ours = threshold_metrics(outcome, risk, THRESHOLD)
    precision, recall, f1, support = metrics.precision_recall_fscore_support(outcome, risk >= THRESHOLD)
    assert_allclose([ours[name] for name in ("npv", "ppv", "specificity", "sensitivity")], [*precision, *recall])
    assert ours["f1"] == pytest.approx(f1[1])
    wilson = proportion_confint(round(recall[1] * support[1]), support[1], method="wilson")
    assert_allclose(interval(ours, "sensitivity")[1:], wilson)
    assert np.isnan(threshold_metrics(outcome, risk, 0)["npv"])
    assert np.isnan(threshold_metrics(outcome, risk, np.sort(risk)[-2])["ppv"])


def test_nri_parts_are_the_gains_in_sensitivity_and_specificity(sample):
    outcome, first, second, _ = sample
    flagged = [(risk >= THRESHOLD).astype(float) for risk in (first, second)]
    ours = reclassification(outcome, *flagged)
    gains = np.subtract(*(metrics.recall_score(outcome, flags, average=None) for flags in flagged))
    assert_allclose([ours[name].difference for name in ("nri_non_events", "nri_events", "nri")], [*gains, gains.sum()])
    # With two categories the NRI is also twice the gain in AUROC.
    assert_allclose(ours["nri"], np.array(delong(outcome, *flagged)) * [2, 2, 2, 1])


def test_net_benefit_gives_vickers_and_elkins_example():
    outcome, risk = np.repeat([1, 0, 0], [65, 225, 612]), np.repeat([0.1, 0.5, 0.09], [65, 225, 612])
    assert net_benefit(outcome, risk, 0.1).value == pytest.approx(0.0443, abs=5e-5)


def test_a_decision_curve_skips_thresholds_that_a_handful_reach():
    outcome, risk = np.arange(100) % 2, np.repeat([0.3, 0.8], [97, 3])
    curve = decision_curve(outcome, risk).set_index("threshold")["net_benefit"]
    assert curve.loc[0.305:0.805].empty
    assert_allclose(curve[[0.2, 0.81]], [0.5 - 0.5 / 4, 0])


def test_fairness_equals_fairlearns(sample):
    outcome, risk, *_ = sample
    group = (np.arange(3000) + (risk > 0.3) * (np.arange(3000) % 2)) % 3
    ours = fairness(outcome, risk, THRESHOLD, [group == level for level in range(3)])
    arguments = {"y_true": outcome, "y_pred": (risk >= THRESHOLD).astype(int), "sensitive_features": group}
    assert ours["equalised_odds"] == pytest.approx(equalized_odds_difference(**arguments))
    assert ours["demographic_parity"] == pytest.approx(demographic_parity_difference(**arguments))
    briers = MetricFrame(metrics=metrics.brier_score_loss, **arguments | {"y_pred": risk})
    assert ours["brier_gap"] == pytest.approx(briers.difference())
    assert ours["bias_gap"] == pytest.approx(np.ptp(pd.Series(risk - outcome).groupby(group).mean()))


def test_a_gap_between_two_groups_has_newcombes_interval():
    flagged, first = np.r_[np.arange(70) < 56, np.arange(80) < 48], np.arange(150) < 70
    ours = fairness(np.arange(150) % 2, flagged.astype(float), 0.5, [first, ~first])
    theirs = confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    assert_allclose(interval(ours, "demographic_parity"), [0.2, *theirs])


def test_a_groups_rate_is_blank_if_it_counts_a_handful():
    outcome, risk = np.repeat([1, 1, 0, 0], [20, 2, 30, 30]), np.repeat([0.9, 0.1, 0.8, 0.2], [20, 2, 30, 30])
    ours = group_metrics(outcome, risk, 0.5)
    assert np.isnan(ours["sensitivity"])
    assert_allclose([ours["specificity"], ours["auroc"]], [0.5, metrics.roc_auc_score(outcome, risk)])


def estimates(outcome, risk, first, second, patients):
    figures = threshold_metrics(outcome, risk, THRESHOLD, patients)
    flagged = [(rival >= THRESHOLD).astype(float) for rival in (first, second)]
    tests = reclassification(outcome, *flagged, patients) | {
        "continuous_nri": reclassification(outcome, first, second, patients)["nri"],
        "brier_difference": brier_difference(outcome, first, second, patients),
        "delong": delong(outcome, first, second, patients),
    }
    return (
        {name: interval(figures, name) for name in ("sensitivity", "specificity", "ppv", "npv", "f1")}
        | {"auroc": auroc(outcome, risk, patients), "net_benefit": net_benefit(outcome, risk, THRESHOLD, patients)}
        | {name: test[:3] for name, test in tests.items()}
    )


@pytest.mark.parametrize("repeated", [False, True])
def test_intervals_cover_the_truth_and_tests_reject_one_true_null_in_twenty(repeated):
    rng = np.random.default_rng(0)
    truth = {name: value for name, (value, *_) in estimates(*draw(300_000, rng)).items()}
    misses = []
    for _ in range(600):
        outcome, risk, *_, patients = cohort = draw(500, rng, repeated)
        missed = {name: not low <= truth[name] <= high for name, (_, low, high) in estimates(*cohort).items()}
        misses.append(missed | {"hosmer_lemeshow": hosmer_lemeshow(outcome, risk, patients).p < 0.05})
    rates = pd.DataFrame(misses).mean()
    assert rates.between(0.025, 0.08).all(), rates


def test_calibration_intervals_cover_a_slope_of_one_and_an_intercept_of_zero():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        outcome, risk, *_, patients = draw(400, rng, repeated=True)
        figures = calibration_estimates(outcome, risk, patients)
        slope, intercept = (interval(figures, f"calibration_{name}")[1:] for name in ("slope", "intercept"))
        covered.append([slope[0] < 1 < slope[1], intercept[0] < 0 < intercept[1]])
    assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.04)


def test_the_bootstrap_resamples_whole_patients():
    outcome, risk, *_ = draw(300, np.random.default_rng(0))
    rows = np.tile(np.arange(300), 3)
    once = ranking_estimates(outcome, risk, 50, np.random.default_rng(1))
    thrice = ranking_estimates(outcome[rows], risk[rows], 50, np.random.default_rng(1), patients=rows)
    assert_allclose(list(thrice.values()), list(once.values()))


@pytest.mark.parametrize("n_groups", [2, 3])
def test_groups_that_are_alike_seldom_show_a_gap(n_groups):
    rng, groups = np.random.default_rng(0), [np.arange(900) % n_groups == level for level in range(n_groups)]
    gaps = pd.DataFrame(fairness(*draw(900, rng)[:2], THRESHOLD, groups) for _ in range(400))
    rates = (gaps.filter(like="_low") > 0).mean()
    assert rates.between(0.015, 0.08).all(), rates


def held_out(rng, **skills):
    outcome = (rng.random(600) < 0.25).astype(int)
    return HeldOut(outcome, {name: norm.cdf(rng.normal(skill * outcome)) for name, skill in skills.items()}, None)


def test_the_verdict_seldom_favours_either_side_among_equal_models():
    rng, equal = np.random.default_rng(0), dict.fromkeys(["hqml", "hybrid", "quantum_only", "xgboost"], 1)
    verdicts = [icu_verdict(held_out(rng, **equal), "table")["best"]["verdict"] for _ in range(400)]
    assert verdicts.count("no evidence that it helps") >= 380


def test_the_verdict_names_the_best_of_each_side_and_leaves_the_ensemble_out():
    test = held_out(np.random.default_rng(0), hqml=0.3, hybrid=2.5, xgboost=1, tabm=1.5, ensemble=4)
    verdict = icu_verdict(test, "simulated")
    picked = [[verdict[contest][key] for key in ("quantum", "classical", "verdict")] for contest in ("best", "paper")]
    assert picked == [["hybrid", "tabm", "helps"], ["hqml", "xgboost", "worse"]]
    assert f"{metrics.roc_auc_score(test.outcome, test.risks['tabm']):.3f} for tabm" in verdict["summary"]
    assert "simulated" in verdict["summary"]


def test_a_lead_that_only_the_uncorrected_interval_shows_is_no_verdict_and_says_why():
    rng = np.random.default_rng(0)
    verdicts = (icu_verdict(held_out(rng, hqml=0, quantum_only=0, hybrid=1.3, xgboost=1), "table") for _ in range(50))
    narrow = next(verdict for verdict in verdicts if 0 < verdict["best"]["difference_low"] < 0.005)
    assert narrow["best"]["verdict"] == "no evidence that it helps"
    assert "could still be chance" in narrow["summary"]
