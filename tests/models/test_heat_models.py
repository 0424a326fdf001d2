import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import nbinom
from support.heat_world import SUMMER, dataset_of, made_up_tables

from qhealth.errors import InputError
from qhealth.evaluation.heat.errors import count_metrics
from qhealth.models.folder import load_model
from qhealth.models.heat.baselines import fit_poisson_regression, fit_seasonal_mean
from qhealth.models.heat.boosting import fit_lightgbm
from qhealth.models.heat.bundle import CountModel
from qhealth.models.heat.description import Preparation
from qhealth.models.heat.estimator import Counts
from qhealth.models.heat.extraction import extract_weeks
from qhealth.models.heat.interval import fit_dispersion, prediction_interval
from qhealth.models.heat.qsm import fit_qsm
from qhealth.models.heat.scoring import score_weeks
from qhealth.models.heat.settings import QsmSettings
from qhealth.models.heat.tree_sums import sum_trees
from qhealth.models.settings import LightGbmSettings

US = made_up_tables()
SAVED = Path(__file__).parent / "saved_heat_models"
TREES = LightGbmSettings(trees=60, learning_rate=0.15, leaves=6, min_leaf=10, column_subsample=0.8, l2=1)
CIRCUIT = QsmSettings(epochs=15, learning_rate=0.04, batches=8, input_scale=0.15, head=8, weight_decay=0)
FITS = {
    "lightgbm": partial(fit_lightgbm, loss="squared", settings=TREES, seed=0),
    "lightgbm_poisson": partial(fit_lightgbm, loss="poisson", settings=TREES, seed=0),
    "lightgbm_no_pca": partial(fit_lightgbm, loss="poisson", settings=TREES, seed=0, reduced=False),
    "qsm": partial(fit_qsm, loss="squared", settings=CIRCUIT, max_qubits=4, depth=2, seed=0),
    "qsm_poisson": partial(fit_qsm, loss="poisson", settings=CIRCUIT, max_qubits=4, depth=2, seed=0),
    "no_circuit": partial(fit_qsm, loss="poisson", settings=CIRCUIT, max_qubits=4, depth=2, seed=0, quantum=False),
    "poisson_regression": lambda train, _: fit_poisson_regression(train),
    "seasonal_mean": lambda train, _: fit_seasonal_mean(train),
}


@pytest.fixture(scope="module")
def dataset():
    return dataset_of(US, made_up_tables("catalonia"))


@pytest.fixture(scope="module")
def parts(dataset):
    return dict(list(dataset.rows.groupby("part")))


@pytest.fixture(scope="module")
def counts(dataset, parts):
    return [Counts.of(parts[part], dataset.reduction) for part in ("train", "validation")]


@pytest.fixture(scope="module")
def fitted(dataset, parts, counts):
    preparation = Preparation(
        source="simulated", target="synthesised", weather=SUMMER, first_weekday=0, reduction=dataset.reduction
    )
    return {
        name: CountModel.assemble(name, preparation, dataset.areas, fit(*counts), parts["train"], parts["validation"])
        for name, fit in FITS.items()
    }


@pytest.fixture
def folder(fitted, tmp_path):
    fitted["lightgbm_poisson"].save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("name", FITS)
def test_a_model_learns_survives_saving_and_ignores_batch_mates(name, fitted, parts, tmp_path):
    test = parts["test"]
    predicted = fitted[name].predict(test)
    assert count_metrics(test["events"].to_numpy(), predicted, 1)["r2"] > (0.1 if name == "seasonal_mean" else 0.3)
    fitted[name].save(tmp_path / name)
    assert_allclose(CountModel.load(tmp_path / name).predict(test[5:6]), predicted[5:6], rtol=1e-9)


@pytest.mark.parametrize("name", sorted(set(FITS) - {"lightgbm", "qsm"}))
def test_an_offset_model_is_never_negative_and_proportional_to_people_and_days(name, fitted, parts):
    # Both populations lie beyond the training range, so only the offset tells them apart.
    small, large = (fitted[name].predict(parts["test"].assign(pop_total=n, days=d)) for n, d in [(1e7, 2), (3e7, 4)])
    assert small.min() >= 0
    assert small.max() > 0
    assert_allclose(large, 6 * small)


@pytest.mark.parametrize("name", ["lightgbm", "qsm"])
def test_a_squared_error_model_is_proportional_to_days_and_never_forecasts_below_zero(name, fitted, parts):
    model, rows = fitted[name], parts["test"]
    assert_allclose(model.predict(rows.assign(days=6)), 3 * model.predict(rows.assign(days=2)))
    negated = SimpleNamespace(predict=lambda design: -model.estimator.predict(design))
    forecast = replace(model, estimator=negated).forecast(rows)
    assert forecast["predicted"].min() < forecast["expected_events"].min() == 0


@pytest.mark.parametrize("name", ["qsm_poisson", "lightgbm_poisson"])
def test_training_repeats_exactly(name, fitted, counts):
    design = counts[1].design
    assert_array_equal(FITS[name](*counts).predict(design), fitted[name].estimator.predict(design))


@pytest.mark.parametrize("change", [{}, {"leaves": 16}, {"leaves": 200, "min_leaf": 1}, {"l2": 1e30}], ids=str)
def test_the_sum_of_trees_over_many_rows_is_lightgbms_to_the_last_bit(change, counts):
    trees = fit_lightgbm(*counts, "squared", TREES.model_copy(update={"trees": 8} | change), seed=0).trees
    features = np.random.default_rng(0).normal(size=(20_000, counts[0].design.components.shape[1]))
    root = trees.booster.dump_model()["tree_info"][0]["tree_structure"]
    if "threshold" in root:
        features[::7, root["split_feature"]] = root["threshold"]
    assert_array_equal(sum_trees(trees, features), trees.booster.predict(features, raw_score=True))


def test_poisson_regression_is_statsmodels_with_an_offset(counts):
    design, events = counts[0]
    glm = sm.GLM(events, sm.add_constant(design.components), sm.families.Poisson(), exposure=design.person_weeks).fit()
    assert_allclose(fit_poisson_regression(counts[0]).predict(design), glm.mu, rtol=0.01)


def test_the_seasonal_mean_learns_the_step_between_eras(counts):
    design = counts[0].design
    events = design.person_weeks * 1e-5 * (1 + design.components[:, -1])
    assert_allclose(fit_seasonal_mean(Counts(design, events)).predict(design), events)


@pytest.mark.parametrize("size", [0.1, 2, 500])
def test_the_interval_is_scipys_negative_binomial(size):
    mean = np.geomspace(0.002, 5000, 300)
    assert_array_equal(prediction_interval(mean, size), nbinom.interval(0.9, size, size / (size + mean)))


def test_the_dispersion_is_recovered_and_errs_wide_on_few_rows():
    rng = np.random.default_rng(0)
    mean = rng.gamma(2, 5, 5000)
    events = rng.negative_binomial(3, 3 / (3 + mean)).astype(float)
    assert fit_dispersion(events, mean) == pytest.approx(3, rel=0.2)
    sizes = [fit_dispersion(events[start::250], mean[start::250]) for start in range(40)]
    assert np.mean(np.array(sizes) <= 3) >= 0.85


def test_one_lucky_validation_year_does_not_narrow_the_interval(fitted, parts):
    model, rng = fitted["poisson_regression"], np.random.default_rng(0)

    def drawn(rows, size):
        rows = rows.assign(pop_total=1e7)
        return rows.assign(events=rng.negative_binomial(size, size / (size + model.predict(rows))))

    for train_size, validation_size in (2, 500), (500, 2):
        rows = drawn(parts["train"], train_size), drawn(parts["validation"], validation_size)
        joined = CountModel.assemble("", model.description.preparation, model.areas, model.estimator, *rows)
        assert 1 < joined.description.dispersion < 2.5


def written(table, path):
    table.to_csv(path, index=False)
    return path


def test_new_weather_is_extracted_and_scored_as_the_test_rows_were(folder, fitted, parts, tmp_path):
    summer = US.climate[US.climate["date"] >= "2020-01-01"].dropna(axis=1)
    rows, _ = extract_weeks([written(summer, tmp_path / "weather.csv")], folder)
    scores = score_weeks(CountModel.load(folder), written(rows, tmp_path / "rows.csv"))
    test = parts["test"].query("year == 2020")
    assert scores["area"].tolist() == test["area"].tolist()
    assert_allclose(scores["expected_events"], fitted["lightgbm_poisson"].predict(test), rtol=1e-6)
    assert test["events"].between(*scores[["events_low", "events_high"]].to_numpy(float).T).mean() > 0.85


def test_a_new_area_needs_its_people_and_two_summers(folder, tmp_path):
    new = made_up_tables(areas={"35001": "35"}, years=range(2021, 2024))
    weather = written(new.climate.dropna(axis=1), tmp_path / "weather.csv")
    people = [written(new.population, tmp_path / "population.csv"), written(new.employment, tmp_path / "jobs.csv")]
    rows, _ = extract_weeks([weather, *people], folder)
    assert set(rows["pop_total"]) == set(new.population["pop_total"])
    assert rows.notna().all(axis=None)
    with pytest.raises(InputError, match=r"35001.*no population"):
        extract_weeks([weather], folder)
    with pytest.raises(InputError, match=r"35001.*under 280 days"):
        extract_weeks([written(new.climate[:365].dropna(axis=1), weather), *people], folder)


def test_given_employment_replaces_the_models_own(folder, tmp_path):
    weather = written(US.climate[US.climate["date"] >= "2020-06-01"].dropna(axis=1), tmp_path / "weather.csv")
    jobs = US.employment[:1].assign(**dict.fromkeys(US.employment.filter(like="sector"), 10))
    (more := tmp_path / "more").mkdir()
    written(jobs, more / "jobs.csv")
    (more / "empty.csv").touch()
    rows, notes = extract_weeks([weather, more], folder)
    assert notes[0] == "Set aside: empty.csv is empty."
    assert set(rows["area"][rows["share_agriculture"] == 0.25]) == {"06001"}


def test_rows_that_cannot_be_scored_keep_their_place_and_say_why(fitted, parts, tmp_path):
    rows = parts["test"][:4].reset_index(drop=True)
    rows.loc[0, "rh"], rows.loc[1, "week"], rows.loc[2, "t_max"] = np.nan, 2, 59
    scores = score_weeks(fitted["qsm"], written(rows, tmp_path / "rows.csv"))
    assert scores["problem"].tolist() == ["lacks rh", "outside the model's weeks, 17 to 40", "", ""]
    assert (scores["expected_events"] >= 0).tolist() == [False, False, True, True]
    assert "t_max" in scores["outside_training_range"].iloc[2].split()
    assert score_weeks(fitted["qsm"], written(rows[:0], tmp_path / "none.csv")).empty
    with pytest.raises(InputError, match="row 2, column t_max"):
        score_weeks(fitted["qsm"], written(rows.assign(t_max=95), tmp_path / "fahrenheit.csv"))


def test_an_era_that_training_never_saw_changes_nothing_and_is_flagged(fitted, parts):
    model = fitted["qsm_poisson"]
    model = replace(model, description=model.description.model_copy(update={"coding_eras": [0]}))
    assert_array_equal(model.predict(parts["test"]), model.predict(parts["test"].assign(new_coding=0)))
    assert model.outside_training_range(parts["test"]).str.contains("new_coding").all()


@pytest.mark.parametrize("name", ["qsm_poisson", "lightgbm_poisson", "poisson_regression", "seasonal_mean"])
def test_folders_of_the_first_release_still_give_their_scores(name, tmp_path):
    rows, _ = extract_weeks([SAVED / "weather.csv"], SAVED / name)
    scores = score_weeks(CountModel.load(SAVED / name), written(rows, tmp_path / "rows.csv"))
    assert_allclose(scores["expected_events"], pd.read_csv(SAVED / "expected_events.csv")[name], rtol=1e-6)


def edit_manifest(change):
    def edit(folder):
        manifest = json.loads((folder / "manifest.json").read_text())
        (folder / "manifest.json").write_text(json.dumps(manifest | change(manifest)))

    return edit


@pytest.mark.parametrize("use", [load_model, partial(extract_weeks, [SAVED / "weather.csv"])], ids=["load", "extract"])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: os.truncate(folder / "areas.parquet", 100), "areas.parquet is missing or damaged"),
        (lambda folder: (folder / "booster.txt").unlink(), "booster.txt is missing or damaged"),
        (lambda folder: os.truncate(folder / "manifest.json", 100), "manifest.json is damaged"),
        (edit_manifest(lambda _: {"format_version": 2}), "format version 2.*Upgrade"),
        (edit_manifest(lambda old: {"model": old["model"] | {"new": 1}, "model_sha256": None}), "a newer release"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused(use, damage, message, tmp_path):
    damage(folder := shutil.copytree(SAVED / "lightgbm_poisson", tmp_path / "model"))
    with pytest.raises(InputError, match=message):
        use(folder)


def test_lightgbm_stays_clear_of_torch():
    code = "import sys, qhealth.studies.heat.train_classical; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2] / "src").returncode == 0
