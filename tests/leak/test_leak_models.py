from functools import partial
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from qiskit.circuit.library import efficient_su2, real_amplitudes, zz_feature_map
from qiskit.quantum_info import Pauli, Statevector
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, depolarizing_error
from safetensors.numpy import save_file
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from qhealth.models import classical
from qhealth.models.estimator import Rows
from qhealth.models.leak_settings import QNNS, QnnSettings
from qhealth.models.linear import Linear, fit_logistic
from qhealth.models.optimizers import optimise
from qhealth.models.phases import phase_range, to_phases
from qhealth.models.qnn import NoisyCircuit, Qnn, sampled, simulator_of
from qhealth.models.qnn_loss import calibration_error
from qhealth.models.qnn_rows import expectations_of
from qhealth.models.qnn_training import fit_qnn, qnn_loss
from qhealth.models.quantum_svm import fit_quantum_svm
from qhealth.models.settings import LogisticSettings
from qhealth.models.tuning import tuned
from qhealth.quantum.engine.simulator import Simulator
from qhealth.quantum.leak_circuits import leak_ansatz

SETTINGS = QnnSettings(gate_error=0.05, shots=1024, number_span=0.25, evaluations=500, calibration_weight=1)
OPTIMIZERS = ["bfgs", "slsqp", "cma", "cobyla", "spsa"]


@pytest.fixture(scope="module")
def train():
    rng = np.random.default_rng(0)
    features = (rng.random((150, 2)) < 0.5).astype(np.float32)
    return Rows.weighted(features, (rng.random(150) < expit(features @ [3, -1] - 2.5)).astype(np.int64))


@pytest.fixture(scope="module")
def mixed(train):
    """Two flags and a number."""
    number = np.random.default_rng(1).normal(train.outcome).round(1)
    return Rows.weighted(np.c_[train.features, number].astype(np.float32), train.outcome)


def loss_of(name, train, **changes):
    design, settings = QNNS[name], SETTINGS.model_copy(update=changes)
    circuit = NoisyCircuit(ansatz=design.ansatz, qubits=2, depth=1, gate_error=0.05)
    return qnn_loss(circuit, design, train.features, train.outcome.astype(float), settings, [0])


@pytest.mark.parametrize(("name", "depth", "angles"), [("real_amplitudes", 11, 16), ("efficient_su2", 15, 32)])
def test_ansatzes_have_the_papers_depths(name, depth, angles):
    ansatz = leak_ansatz(name, 4, 3)
    assert (ansatz.depth(), ansatz.num_parameters) == (depth, angles)


@pytest.mark.parametrize("ansatz", [real_amplitudes, efficient_su2])
def test_a_folder_of_the_first_format_scores_as_aer_does(ansatz, tmp_path):
    angles = np.random.default_rng(0).uniform(-3, 3, ansatz(4).num_parameters)
    (tmp_path / "qnn.json").write_text(
        f'{{"ansatz": "{ansatz.__name__}", "qubits": 4, "depth": 3, "gate_error": 0.05}}'
    )
    phases = np.repeat([[0.0], [1], [1]], 4, axis=1)
    save_file({"phases": phases, "angles": angles, "link": np.array([2.0, -1])}, tmp_path / "qnn.safetensors")

    rows, noise = np.array(list(product([0, 1], repeat=4)), np.float32), NoiseModel()
    noise.add_all_qubit_quantum_error(depolarizing_error(0.05 * 4 / 3, 1), ["h", "p", "ry", "rz"])
    trained = ansatz(4).assign_parameters(angles)
    circuits = [zz_feature_map(4, reps=1).assign_parameters(row.tolist()).compose(trained) for row in rows]
    for circuit in circuits:
        circuit.save_expectation_value(Pauli("Z"), [0])
    result = AerSimulator(method="density_matrix", noise_model=noise, max_parallel_threads=1).run(circuits).result()
    z = np.array([result.data(row)["expectation_value"] for row in range(16)])
    assert np.ptp(z) > 0.01
    assert_allclose(Qnn.load(tmp_path).logits(rows), 2 * z - 1, atol=1e-10)


@pytest.mark.parametrize(("gate_error", "dtype", "tolerance"), [(0.05, np.float32, 1e-5), (0, np.float64, 1e-8)])
def test_many_rows_follow_from_a_few_simulated_ones(gate_error, dtype, tolerance, monkeypatch):
    rng, circuit = (
        np.random.default_rng(0),
        NoisyCircuit(ansatz="efficient_su2", qubits=3, depth=2, gate_error=gate_error),
    )
    rows, angles = np.c_[rng.uniform(0, 3, (600, 2)), rng.integers(2, size=600)], rng.normal(size=18)
    expected, ours = (
        simulator_of(circuit).expectations(rows, angles)[:, 0],
        expectations_of(circuit, rows.astype(dtype)),
    )
    simulated, simulate = [], Simulator.expectations
    monkeypatch.setattr(Simulator, "expectations", lambda *given: simulated.append(len(given[1])) or simulate(*given))
    assert_allclose(ours(angles), expected, atol=tolerance)
    assert 0 < sum(simulated) <= 4**3


def test_each_patient_gets_shots_of_their_own():
    z = sampled(np.full(20_000, 0.3), 1024, np.random.default_rng(0))
    assert_allclose([z.mean(), z.var()], [0.3, (1 - 0.3**2) / 1024], rtol=0.03)


@pytest.mark.parametrize("name", ["qnn_ra_bfgs", "qnn_su2_bfgs", "qnn_literal_link", "qnn_calibration_aware"])
def test_parameter_shift_equals_finite_differences_and_is_paid_for(name, train):
    loss = loss_of(name, train, shots=None)
    point = loss.start()
    assert_allclose(loss.gradient(point), approx_fprime(point, loss.exact, 1e-7), atol=1e-5)
    assert loss.spent == 2 * loss.n_angles + 1


def test_calibration_error_sees_inflated_risks():
    rng = np.random.default_rng(0)
    risk = rng.uniform(0, 0.4, 5000)
    outcome = (rng.random(5000) < risk).astype(float)
    assert calibration_error(2 * risk, outcome)[0] > 10 * calibration_error(risk, outcome)[0]


@pytest.mark.parametrize("budget", [1, 7, 203])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimiser_runs_the_circuit_exactly_its_budget(optimizer, budget, train):
    loss, calls = loss_of("qnn_su2_bfgs", train, evaluations=budget), []
    simulate = loss.expectations
    loss.expectations = lambda angles: calls.append(angles) or simulate(angles)
    optimise(optimizer, loss, loss.start())
    assert len(calls) == budget


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimiser_learns_and_follows_its_seed(optimizer, train):
    first, again, other = (fit_qnn(train, QNNS[f"qnn_ra_{optimizer}"], 2, SETTINGS, [seed]) for seed in (0, 0, 1))
    assert_array_equal(first.model.angles, again.model.angles)
    assert not np.array_equal(first.model.angles, other.model.angles)
    logits, rate = first.model.logits(train.features), train.outcome.mean()
    assert_allclose(first.losses[-1], np.mean(np.logaddexp(0, logits) - train.outcome * logits), atol=1e-4)
    assert first.losses[-1] < -rate * np.log(rate) - (1 - rate) * np.log(1 - rate) - 0.05


def test_the_literal_link_cannot_leave_the_middle(train):
    model = fit_qnn(train, QNNS["qnn_literal_link"], 1, SETTINGS, [0]).model
    assert_allclose(model.logits(train.features), model.expectations(train.features))


def test_flags_enter_whole_and_numbers_narrowed(mixed):
    phases = phase_range(mixed.features, 0.25)
    assert_allclose(to_phases(np.array([[0, 1, -99], [1, 0, 99]], np.float32), phases), [[0, 1, 0], [1, 0, 0.25]])


def test_arrays_score_as_scikit_learn_does(mixed):
    rows = mixed.features.astype(float)
    for ours, theirs in [
        (classical.fit_lda(mixed, 0.1), LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1)),
        (classical.fit_naive_bayes(mixed, 0.1), GaussianNB(var_smoothing=0.1)),
        (classical.fit_mlp(mixed, 3, 2, 0), MLPClassifier((3,), "tanh", solver="lbfgs", alpha=2, random_state=0)),
    ]:
        expected = theirs.fit(rows, mixed.outcome).predict_proba(rows)[:, 1]
        assert_allclose(expit(ours.logits(mixed.features)), expected, atol=1e-9)


def test_margins_are_scikit_learns_up_to_a_line(mixed):
    features, outcome = mixed.features, mixed.outcome
    weight = Rows.weighted(features, outcome, "class_weights").weight
    boosted = AdaBoostClassifier(n_estimators=20, learning_rate=0.5, random_state=0).fit(features, outcome, weight)
    inputs = to_phases(features, phase_range(features, 0.25))
    feature_map = zz_feature_map(3, reps=1)
    states = np.array([Statevector(feature_map.assign_parameters(row)).data for row in inputs])
    gram = np.abs(states.conj() @ states.T) ** 2
    svm = SVC(kernel="precomputed", class_weight="balanced").fit(gram, outcome)
    for ours, margins in [
        (classical.fit_adaboost(mixed, 20, 0.5, 0), boosted.decision_function(features)),
        (fit_quantum_svm(mixed, 1, 0.25), svm.decision_function(gram)),
    ]:
        assert np.corrcoef(ours.logits(features), margins)[0, 1] > 0.99999
        assert_allclose(expit(ours.logits(features)).mean(), outcome.mean(), atol=0.01)


@pytest.mark.filterwarnings("ignore:invalid value")
def test_tuning_picks_the_least_held_out_loss_and_never_one_that_is_no_number(train):
    grid = [lambda _, slope=slope: Linear(np.array([slope, -1.0]), np.array([-2.5])) for slope in (-3, np.nan, 3, 30)]
    assert tuned(grid, train, 3, 0).slopes[0] == 3


def test_tuning_is_not_fooled_by_a_fit_that_memorises_its_rows():
    rng = np.random.default_rng(0)
    noise = Rows.weighted(rng.normal(size=(60, 40)).astype(np.float32), rng.integers(2, size=60))
    grid = [partial(fit_logistic, settings=LogisticSettings(c=c)) for c in (100, 0.001)]
    assert_array_equal(tuned(grid, noise, 3, 0).slopes, grid[1](noise).slopes)
