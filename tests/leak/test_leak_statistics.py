import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import bootstrap, ttest_1samp
from sklearn import metrics
from statsmodels.stats import contingency_tables
from statsmodels.stats.power import TTestPower
from statsmodels.stats.proportion import proportion_confint

from qhealth.evaluation.association import association, two_by_two
from qhealth.evaluation.decisions import decision_intervals, table_metrics
from qhealth.evaluation.folds import fold_mean, verdict
from qhealth.evaluation.mcnemar import best_case_power, detectable_gain, events_needed, mcnemar
from qhealth.evaluation.perturbation import perturbation_importance
from qhealth.evaluation.ranking import Ranking, ranking_estimates
from qhealth.evaluation.verdict import verdict_from
from qhealth.models.calibration import Isotonic, f_beta_threshold
from qhealth.sources.leak_published import reconstruct
from qhealth.studies.leak.verdict import paper_claim


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def scored(rng):
    """Outcomes, and risks with many ties."""
    risk = rng.choice(rng.uniform(0.02, 0.6, 12), 120)
    return (rng.random(120) < risk).astype(np.int64), risk


@pytest.mark.parametrize(
    ("factor", "counts", "fold_change", "test", "p"),
    [
        ("dm", (9, 36), 2.16, "p", 0.036),
        ("smoking", (9, 34), 2.31, "p_yates", 0.042),
        ("smoking", (9, 34), 2.31, "p", 0.021),
        ("nocoil", (3, 55), 3.16, "p", 0.032),
        ("icg", (9, 100), 2.11, "p", 0.042),
        ("acsp", (5, 65), 2.21, "p", 0.074),
    ],
)
def test_every_reconstruction_gives_the_papers_figures(factor, counts, fold_change, test, p, rng):
    for overlap in (-1, 0, 0.5, 1):
        cohort = reconstruct(overlap, rng)
        table = two_by_two(cohort[factor].to_numpy() == 1, cohort["leak"].to_numpy())
        assert (table[0, 0], table[0].sum(), table[:, 0].sum(), table.sum()) == (*counts, 28, 200)
    figures = association(table)
    ratio = figures["relative_risk"]
    assert round(ratio if factor in ("dm", "smoking") else 1 / ratio, 2) == fold_change
    assert round(figures[test], 3) == p


def test_reconstructions_differ_and_follow_the_overlap(rng):
    assert not reconstruct(0.5, rng).equals(reconstruct(0.5, rng))
    both = [reconstruct(overlap, rng).eval("nocoil * icg").sum() for overlap in (-0.9, 0, 0.9)]
    assert both == sorted(set(both))


@pytest.mark.parametrize("counts", [[[9, 27], [19, 145]], [[0, 12], [20, 80]], [[7, 0], [3, 50]]])
def test_relative_risk_equals_statsmodels(counts):
    counts = np.array(counts)
    ours, theirs = association(counts), contingency_tables.Table2x2(counts + 0.5 * (counts == 0).any())
    assert_allclose(
        [ours[f"relative_risk{end}"] for end in ("", "_low", "_high")], [theirs.riskratio, *theirs.riskratio_confint()]
    )
    pearson = contingency_tables.Table(counts, shift_zeros=False).test_nominal_association()
    assert_allclose(ours["p"], pearson.pvalue, rtol=1e-5)


def test_a_factor_known_only_without_the_outcome_gives_finite_figures():
    figures = association(np.array([[0, 5], [0, 9]]))
    assert np.isfinite(list(figures.values())).all()
    assert figures["p"] == 1


def test_table_metrics_equal_scikit_learn(scored):
    outcome, risk = scored
    flagged = risk >= 0.3
    assert table_metrics(outcome, risk, 0.3) == pytest.approx(
        {
            "threshold": 0.3,
            "auroc": metrics.roc_auc_score(outcome, risk),
            "auprc": metrics.average_precision_score(outcome, risk),
            "accuracy": metrics.accuracy_score(outcome, flagged),
            "sensitivity": metrics.recall_score(outcome, flagged),
            "specificity": metrics.recall_score(outcome, flagged, pos_label=0),
            "npv": metrics.precision_score(outcome, flagged, pos_label=0),
            "f1": metrics.f1_score(outcome, flagged),
            "brier": metrics.brier_score_loss(outcome, risk),
            "log_loss": metrics.log_loss(outcome, risk),
            "efron_r2": metrics.r2_score(outcome, risk),
        }
    )
    assert "npv" not in table_metrics(outcome, risk, 0)
    intervals = decision_intervals(outcome, flagged)
    expected = proportion_confint(flagged[outcome == 1].sum(), outcome.sum(), method="beta")
    assert_allclose([intervals["sensitivity_low"], intervals["sensitivity_high"]], expected)


@pytest.mark.parametrize("beta", [0.5, 1, 2, 100])
def test_threshold_maximises_f_beta_and_lies_on_no_patient(scored, beta):
    outcome, risk = scored
    threshold = f_beta_threshold(risk, outcome, beta)
    best = max(metrics.fbeta_score(outcome, risk >= cut, beta=beta) for cut in np.unique(risk))
    assert_allclose(metrics.fbeta_score(outcome, risk >= threshold, beta=beta), best)
    assert np.abs(risk - threshold).min() > 1e-6


def test_isotonic_calibration_never_falls_and_is_never_certain(scored):
    outcome, risk = scored
    calibrated = Isotonic.fit(risk, outcome)
    assert (np.diff(calibrated.risk(np.linspace(-5, 5, 500))) >= 0).all()
    assert_allclose(calibrated.risk(risk).mean(), outcome.mean(), atol=0.01)
    separated = Isotonic.fit(np.arange(10.0), np.arange(10) // 5)
    assert_allclose(separated.risk(np.array([-99.0, 99])), [1 / 7, 6 / 7])


def test_sensitivity_at_a_specificity_lies_on_the_roc_curve(scored):
    false_alarms, found, _ = metrics.roc_curve(*scored)
    rates = np.array([0.1, 0.2, 0.55])
    assert_allclose(Ranking(*scored).sensitivity_at(rates), np.interp(rates, false_alarms, found))


def test_stratified_bootstrap_agrees_with_scipy(scored, rng):
    outcome, risk = scored
    _, *ours = ranking_estimates(outcome, risk, 2000, rng, stratified=True)["auroc"]
    theirs = bootstrap(
        (risk[outcome == 1], risk[outcome == 0]),
        lambda events, others: np.sign(events[:, None] - others).mean() / 2 + 0.5,
        n_resamples=2000,
        method="percentile",
        rng=rng,
    )
    assert_allclose(ours, theirs.confidence_interval, atol=0.012)


def test_every_stratified_resample_keeps_a_lone_event(rng):
    outcome = np.r_[1, np.zeros(30, np.int64)]
    assert all(ranking_estimates(outcome, outcome / 2, 1, rng, stratified=True)["auroc"].low == 1 for _ in range(20))


def test_mcnemar_equals_statsmodels(rng):
    for size in (3, 10, 40, 200):
        first, second = rng.random(size) < 0.8, rng.random(size) < 0.6
        table = two_by_two(first, second.astype(np.int64))
        assert_allclose(mcnemar(first, second), contingency_tables.mcnemar(table, exact=True).pvalue)
    assert mcnemar(first, first) == 1


def test_the_papers_gain_is_one_patient():
    assert paper_claim()["p"] == contingency_tables.mcnemar([[4, 1], [0, 1]], exact=True).pvalue == 1


def test_power_equals_that_of_simulated_tests(rng):
    gain = detectable_gain(28)
    rejected = [mcnemar(rng.random(28) < gain, np.zeros(28, bool)) < 0.05 for _ in range(1500)]
    assert_allclose(np.mean(rejected), 0.8, atol=0.03)
    assert best_case_power(events_needed(0.2) - 1, 0.2) < 0.8 <= best_case_power(events_needed(0.2), 0.2)
    assert detectable_gain(5) is None


def test_without_overlap_the_corrected_test_is_students(rng):
    scores = rng.normal(0.3, 1, 20)
    ours, theirs = fold_mean(scores, folds=10**12), ttest_1samp(scores, 0)
    assert_allclose([ours.low, ours.high, ours.p], [*theirs.confidence_interval(), theirs.pvalue])


def test_repeats_on_one_cohort_fool_students_test_and_not_the_corrected_one(rng):
    cohorts = rng.standard_normal((300, 50))
    scores = np.hstack([rng.permuted(cohorts, axis=1).reshape(300, 5, 10).mean(axis=2) for _ in range(10)])
    assert (ttest_1samp(scores, 0, axis=1).pvalue < 0.05).mean() > 0.3
    assert 0.02 < np.mean([fold_mean(row, 5).p < 0.05 for row in scores]) < 0.1


def test_a_verdict_can_go_either_way(rng):
    low, high = (level + rng.normal(0, 0.02, 40) for level in (0.6, 0.8))
    assert verdict(high, [low, low], 5, 11) == "helps"
    assert verdict(low, [low, high], 5, 11) == "worse"
    assert verdict(high, [low, high], 5, 11) == "no evidence that it helps"


def test_importance_is_the_mean_change_in_risk(rng):
    table = pd.DataFrame({"used": np.arange(200) % 2, "unused": rng.random(200)})
    changes = perturbation_importance(lambda rows: 0.4 * rows["used"].to_numpy(), table, list(table), rng)
    assert changes == {"used": pytest.approx(0.2, abs=0.01), "unused": 0}


def test_each_claim_is_corrected_for_the_chances_that_it_had():
    assert verdict_from([(1, 0.016), (1, 0.016)], contenders=3) == "helps"
    assert verdict_from([(-1, 0.008), (1, 0.5)], contenders=3) == "worse"
    for leads in [(1, 0.016), (1, 0.017)], [(-1, 0.009), (1, 0.5)]:
        assert verdict_from(leads, contenders=3) == "no evidence that it helps"


def test_a_detectable_mean_has_statsmodels_power_of_four_in_five(rng):
    scores = rng.normal(0, 1, 40)
    effect = fold_mean(scores, folds=10**12).detectable / scores.std(ddof=1)
    assert TTestPower().power(effect, 40, 0.05) == pytest.approx(0.8, abs=0.005)
