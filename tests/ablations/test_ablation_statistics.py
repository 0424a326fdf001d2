import numpy as np
import pandas as pd
import pytest
from qiskit.quantum_info import Statevector, entropy, partial_trace, random_statevector
from scipy.special import expit
from scipy.stats import norm, ttest_1samp
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score

from qhealth.evaluation.delong import delong
from qhealth.evaluation.entanglement import entanglement_entropy, random_state_entropy
from qhealth.evaluation.seeds import resampled_scores, seed_mean
from qhealth.models.dense_control import DenseControl
from qhealth.models.encoder import EncoderArchitecture
from qhealth.models.hqml import Hqml, HqmlArchitecture
from qhealth.models.settings import CircuitSettings
from qhealth.studies.icu.experiments.controls import quantum_verdict
from qhealth.studies.icu.experiments.gradients import Probe, measure


def test_one_seed_gives_scikit_learns_scores_and_about_delongs_interval():
    rng = np.random.default_rng(0)
    outcome = (rng.random(1000) < 0.2).astype(int)
    shared = outcome + rng.normal(size=1000)
    first, second = expit(shared), expit(shared + 0.5 * rng.normal(size=1000))
    scores = [resampled_scores(outcome, risk, 1000, seed=1) for risk in (first, second)]
    assert scores[0][0] == pytest.approx(
        [score(outcome, first) for score in (roc_auc_score, average_precision_score, brier_score_loss)]
    )
    assert seed_mean((scores[0] - scores[1])[None, :, 0])[:3] == pytest.approx(
        delong(outcome, first, second)[:3], abs=0.002
    )


def test_without_the_patients_variance_it_is_students_test():
    values = np.array([0.3, -0.1, 0.5, 0.2, 0.4])
    test = ttest_1samp(values, 0)
    assert seed_mean(np.tile(values[:, None], 10))[1:] == pytest.approx((*test.confidence_interval(), test.pvalue))
    assert seed_mean(np.zeros((3, 10))) == (0, 0, 0, 1)


@pytest.mark.parametrize("seed_sd", [0, 0.3])
def test_intervals_cover_the_mean_over_patients_and_seeds(seed_sd):
    rng, outcome = np.random.default_rng(0), np.repeat([0, 1], [150, 50])
    truth, covered = norm.cdf(1 / np.sqrt(2 + seed_sd**2)), []
    for trial in range(150):
        noise = rng.normal(size=200)
        risks = [expit(shift * outcome + noise) for shift in rng.normal(1, seed_sd, 3)]
        _, low, high, _ = seed_mean(np.array([resampled_scores(outcome, risk, 40, trial)[:, 0] for risk in risks]))
        covered.append(low < truth < high)
    assert 0.9 <= np.mean(covered) < 0.99


@pytest.mark.parametrize(
    ("differences", "p", "answer"),
    [
        ([-0.02, -0.01], [0.001, 0.04], "yes"),
        ([-0.02, -0.01], [0.001, 0.06], "no evidence"),
        ([-0.02, 0.01], [0.001, 0.04], "no evidence"),
        ([-0.02, 0.01], [0.001, 0.02], "no, a control"),
    ],
)
def test_the_quantum_part_helps_only_if_it_beats_every_control(differences, p, answer):
    assert quantum_verdict(pd.DataFrame({"auroc_difference": differences, "auroc_difference_p": p})).startswith(answer)


@pytest.mark.parametrize("depth", [1, 3, 5])
def test_the_dense_control_has_a_weight_for_each_angle_and_no_more_in_all(depth):
    hqml = Hqml(
        HqmlArchitecture(encoder=EncoderArchitecture(widths=(9, 16), dropout=0), qubits=4, depth=depth, head=16)
    )
    control = DenseControl(hqml)
    assert control.layers[0].weight.numel() == hqml.sizes()["angles"]
    assert 0 <= hqml.sizes()["trainable_parameters"] - control.sizes()["trainable_parameters"] < depth + 2


@pytest.mark.parametrize("cut", [1, 2, 3])
def test_entropy_is_qiskits_and_random_states_have_pages_mean(cut):
    states = np.array([random_statevector(16, seed).data for seed in range(400)])
    ours = entanglement_entropy(states, cut)
    assert ours[0] == pytest.approx(entropy(partial_trace(Statevector(states[0]), range(cut))))
    assert ours.mean() == pytest.approx(random_state_entropy(cut, 4 - cut), abs=0.02)


def test_gradient_variance_has_its_closed_form_without_entanglement_and_halves_with_each_qubit_when_deep():
    def variance(qubits, depth, **changes):
        circuit = CircuitSettings(qubits=qubits, input_scales=[0.02], **changes)
        return (
            2
            ** measure((qubits, depth), Probe(circuit, latents=qubits * (1 + 2 * (depth > 1)), draws=400, seed=0))[
                "log2_variance"
            ]
        )

    # Z is cos(x + w) on an angle's own qubit, and so the slope's mean square is a half on one qubit of three.
    assert variance(3, 1, feature_map="angle", entangle=False) == pytest.approx(1 / 6, rel=0.08)
    assert variance(6, 8) / variance(5, 8) == pytest.approx(0.5, abs=0.08)
