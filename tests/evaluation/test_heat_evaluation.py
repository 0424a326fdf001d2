import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import d2_tweedie_score, mean_absolute_error, r2_score

from qhealth.evaluation.heat.curves import predicted_against_observed, residual_distribution
from qhealth.evaluation.heat.errors import count_metrics
from qhealth.evaluation.heat.paired import compare
from qhealth.evaluation.heat.performance import count_performance
from qhealth.evaluation.heat.resampling import Resamples, with_intervals
from qhealth.evaluation.heat.totals import yearly_totals

AREAS, WEEKS = 30, 80


def panel(rng):
    weeks = pd.date_range("2020-01-06", periods=WEEKS, freq="7D")
    rows = pd.MultiIndex.from_product([range(AREAS), weeks], names=["area", "week_start"]).to_frame(index=False)
    mean = rng.gamma(2, 3, len(rows)) + 0.1
    return rows.assign(events=rng.poisson(mean).astype(float)), mean


def test_metrics_and_paired_estimates_equal_scikit_learns():
    rng = np.random.default_rng(0)
    rows, first = panel(rng)
    events, second = rows["events"].to_numpy(), first * rng.lognormal(0, 0.2, len(rows))
    d2 = [d2_tweedie_score(events, mean, power=1) for mean in (first, second)]
    mae = [mean_absolute_error(events, mean) for mean in (first, second)]
    metrics = count_metrics(events, first, 1)
    assert (metrics["mae"], metrics["r2"], metrics["d2"]) == pytest.approx((mae[0], r2_score(events, first), d2[0]))
    paired = compare(rows["events"].to_numpy(), first, second, Resamples(rows, 200, rng))
    assert (paired["d2_ratio"], paired["mae_ratio"]) == pytest.approx((d2[0] / d2[1], mae[0] / mae[1]))
    assert (metrics["bias"], paired["mae_difference"]) == pytest.approx((np.mean(first - events), mae[0] - mae[1]))
    assert 0 < paired["d2_difference_low"] < d2[0] - d2[1] < paired["d2_difference_high"]


@pytest.mark.parametrize("shared_by", ["area", "month"])
def test_the_interval_keeps_its_level_when_errors_are_shared(shared_by):
    rng, covered = np.random.default_rng(1), []
    for _ in range(60):
        rows, mean = panel(rng)
        group = rows["area"] if shared_by == "area" else np.arange(len(rows)) % WEEKS // 4
        first, second = (mean * rng.lognormal(0, 0.4, AREAS)[group] for _ in range(2))
        paired = compare(rows["events"].to_numpy(), first, second, Resamples(rows, 200, rng))
        covered.append(paired["mae_difference_low"] <= 0 <= paired["mae_difference_high"])
    assert np.mean(covered) >= 0.85


def test_an_interval_holds_95_percent_of_the_resamples():
    assert with_intervals({"x": np.r_[7, np.arange(1001.0)]}) == pytest.approx({"x": 7, "x_low": 25, "x_high": 975})


def test_a_forecast_of_half_the_counts_has_twice_as_many_observed():
    rows, _ = panel(np.random.default_rng(3))
    forecast = pd.DataFrame({"expected_events": rows["events"] / 2, "events_low": 1, "events_high": 4})
    figures = count_performance(rows, forecast, 20).figures
    assert figures["observed_to_expected"] == pytest.approx(2)
    assert figures["interval_coverage"] == pytest.approx(rows["events"].isin([1, 2, 3, 4]).mean())


def test_figures_that_are_undefined_are_absent():
    rows, mean = panel(np.random.default_rng(2))
    drawn = Resamples(rows, 50, np.random.default_rng(0))
    assert "d2_ratio" not in compare(rows["events"].to_numpy(), mean, -mean, drawn)
    assert "d2_difference" not in compare(np.full(len(rows), 3.0), mean, 2 * mean, drawn)
    assert "r2" not in count_metrics(np.zeros(5), np.ones(5), 1)
    assert count_metrics(np.array([0.0, 3]), np.array([-0.5, 1]), 1)["within_tolerance"] == 0.5


def test_plot_data_shows_no_single_row():
    events, predicted = np.r_[np.ones(20), 57], np.r_[np.full(20, 1.5), 50]
    assert predicted_against_observed(events, predicted).values.tolist() == [[1.5, 1, 20]]
    shares = residual_distribution(events, predicted).set_index("residual")["share_at_most"]
    assert shares[[-8, -4, 0.25, 0.5]].tolist() == [0, 1 / 21, 1 / 21, 1]


def test_a_total_is_compared_only_where_the_rows_stand_for_it():
    rows = pd.DataFrame({"region": ["a", "a", "b", "c"], "year": 2020, "events": [40, 60, 98, 50]})
    published = pd.DataFrame({"region": ["a", "b", "c"], "year": 2020, "events": 100})
    sums = yearly_totals(rows, pd.DataFrame({"model": [30, 50, 49, 50]}), published)
    assert sums.values.tolist() == [[80, 100], [50, 100]]
