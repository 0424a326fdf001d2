import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from qiskit import QuantumCircuit, generate_preset_pass_manager, qasm3
from qiskit.circuit import ParameterVector
from qiskit.circuit.library import RYGate, XXPlusYYGate, get_standard_gate_name_mapping, real_amplitudes, zz_feature_map
from qiskit.primitives import BackendEstimatorV2, StatevectorEstimator
from qiskit.quantum_info import SparsePauliOp, Statevector
from qiskit.transpiler import CouplingMap
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, amplitude_damping_error, depolarizing_error
from qiskit_aer.primitives import EstimatorV2 as AerEstimator
from qiskit_machine_learning.circuit.library import raw_feature_vector
from torch.testing import assert_close

from qhealth.quantum import EstimatorLayer, QuantumLayer, draw, on_estimator, to_qasm3, trained_circuit

ROWS = torch.tensor(np.random.default_rng(0).uniform(-1, 1, (3, 12)))
OBSERVABLES = [SparsePauliOp("IIZ"), SparsePauliOp(["XYI", "ZII"], [0.5, -1])]
DEVICE = generate_preset_pass_manager(
    1,
    basis_gates=["rz", "sx", "cx"],
    coupling_map=CouplingMap.from_line(5),
    initial_layout=[4, 1, 3],
    seed_transpiler=1,
)


def awkward_layer(**keywords):
    """Nested gates, a gate that Aer lacks, a mixed angle, and lists in an order that is not their names'."""
    x, w = ParameterVector("z", 12), ParameterVector("a", 8)
    circuit = QuantumCircuit(3)
    for k in range(0, 12, 3):
        circuit.append(zz_feature_map(3, reps=1, entanglement="linear").assign_parameters(x[k : k + 3]), range(3))
    circuit.append(real_amplitudes(3, reps=1).assign_parameters(w[:6]).to_gate(), range(3))
    circuit.append(XXPlusYYGate(w[6] * x[0] + w[7], 0.4), [2, 0])
    return QuantumLayer(circuit, x[::-1], w[::-1], OBSERVABLES, dtype=torch.float64, seed=0, **keywords)


def simple_layer(encoding=None, **keywords):
    encoding, ansatz = zz_feature_map(2) if encoding is None else encoding, real_amplitudes(2, reps=1)
    circuit = encoding.compose(ansatz)
    circuit.measure_all()
    return QuantumLayer(circuit, encoding.parameters, ansatz.parameters, dtype=torch.float64, seed=0, **keywords)


def noisy_aer(noise):
    return AerEstimator(options={"backend_options": {"method": "density_matrix", "noise_model": noise}})


@pytest.mark.parametrize("estimator", [StatevectorEstimator(), AerEstimator()])
@pytest.mark.parametrize("pass_manager", [None, DEVICE])
def test_an_exact_estimator_gives_the_layers_values(estimator, pass_manager):
    layer = awkward_layer()
    scorer = EstimatorLayer(layer, estimator, pass_manager)
    for rows in ROWS, ROWS[:1], ROWS[:0]:
        assert_close(scorer(rows), layer(rows))


@pytest.mark.parametrize("method", ["statevector", "density_matrix"])
def test_aer_binds_the_angles_of_every_gate(method):
    gates = [gate for gate in get_standard_gate_name_mapping().values() if gate.params and gate.name != "delay"]
    estimator = AerEstimator(options={"backend_options": {"method": method}})
    for gate in [*gates, RYGate(ParameterVector("t", 1)[0]).control(1, annotated=True)]:
        x, circuit = ParameterVector("x", 3), QuantumCircuit(3)
        circuit.u(*x, range(3))
        circuit.append(gate, range(gate.num_qubits))
        circuit.h(range(3))
        layer = QuantumLayer(circuit, x, gate.params, dtype=torch.float64, seed=0)
        assert_close(EstimatorLayer(layer, estimator)(ROWS[:2, :3]), layer(ROWS[:2, :3]), msg=gate.name)


def test_a_sampling_backend_is_within_its_precision():
    layer, estimator = awkward_layer(), BackendEstimatorV2(backend=AerSimulator(), options={"seed_simulator": 1})
    error = (EstimatorLayer(layer, estimator, DEVICE, precision=0.02)(ROWS) - layer(ROWS)).abs().max()
    assert 1e-4 < error < 0.1


def test_aer_with_the_layers_noise_gives_the_layers_values():
    noise = NoiseModel()
    noise.add_all_qubit_quantum_error(depolarizing_error(0.05, 2), "cx")
    noise.add_all_qubit_quantum_error(amplitude_damping_error(0.1), ["h", "ry"])
    layer = simple_layer(noise=noise)
    assert_close(EstimatorLayer(layer, noisy_aer(noise))(ROWS[:, :2]), layer(ROWS[:, :2]))


def test_aer_noise_that_misses_the_circuit_is_refused():
    noise = NoiseModel()
    noise.add_all_qubit_quantum_error(depolarizing_error(0.05, 1), "sx")
    with pytest.raises(ValueError, match="touches no gate"):
        EstimatorLayer(simple_layer(), noisy_aer(noise))


@pytest.mark.parametrize("estimator", [StatevectorEstimator(), AerEstimator()])
def test_amplitude_encoding_is_scored_row_by_row(estimator):
    layer = simple_layer(raw_feature_vector(4))
    assert_close(EstimatorLayer(layer, estimator)(ROWS[:, :4]), layer(ROWS[:, :4]))


def test_a_circuit_without_inputs_is_scored():
    layer = simple_layer(QuantumCircuit(2))
    assert_close(EstimatorLayer(layer, AerEstimator())(), layer())


def test_further_training_does_not_move_a_scorers_angles():
    layer = simple_layer()
    scorer, expected = EstimatorLayer(layer, StatevectorEstimator()), layer(ROWS[:1, :2])
    layer.weight.data += 1
    assert_close(scorer(ROWS[:1, :2]), expected)


def test_a_whole_model_is_copied_onto_the_estimator():
    shared = simple_layer()
    model = torch.nn.Sequential(
        torch.nn.Linear(12, 2), shared, torch.nn.Sequential(shared), torch.nn.Dropout()
    ).double()
    scorer = on_estimator(model, AerEstimator())
    assert not any(isinstance(module, QuantumLayer) for module in scorer.modules())
    assert model.training
    assert model[1] is shared
    assert_close(scorer(ROWS), model.eval()(ROWS))
    assert isinstance(on_estimator(shared, AerEstimator()), EstimatorLayer)
    with pytest.raises(RuntimeError, match="only scores"):
        scorer(ROWS).sum().backward()


def test_mistakes_are_named():
    scorer = EstimatorLayer(simple_layer(), StatevectorEstimator())
    with pytest.raises(ValueError, match=r"\(rows, 2\)"):
        scorer(ROWS)
    with pytest.raises(ValueError, match="NaN"):
        scorer(ROWS[:, :2] * torch.nan)
    with pytest.raises(TypeError, match="BackendEstimatorV2"):
        EstimatorLayer(simple_layer(), AerSimulator())
    with pytest.raises(ValueError, match="no QuantumLayer"):
        on_estimator(torch.nn.Linear(2, 2), StatevectorEstimator())
    with pytest.raises(ValueError, match="amplitude encoding"):
        to_qasm3(simple_layer(raw_feature_vector(4)))


def test_openqasm_read_back_takes_a_row_in_order_and_gives_the_layers_values():
    layer = awkward_layer()
    circuit = qasm3.loads(to_qasm3(layer))
    states = [Statevector(circuit.assign_parameters(row.numpy())) for row in ROWS]
    values = [[state.expectation_value(observable).real for observable in OBSERVABLES] for state in states]
    assert_allclose(values, layer(ROWS).detach(), atol=1e-9)


def test_openqasm_has_only_its_own_functions():
    def export(angle):
        x, circuit = ParameterVector("z", 1), QuantumCircuit(1)
        circuit.ry(angle(x[0]), 0)
        return to_qasm3(QuantumLayer(circuit, x))

    assert "ry(arcsin(x0))" in export(lambda x: x.arcsin())
    with pytest.raises(ValueError, match="no abs function"):
        export(abs)


def test_the_drawing_has_trained_angles_and_free_inputs():
    layer = simple_layer()
    layer.weight.data.fill_(0.125)
    assert list(trained_circuit(layer).parameters) == layer.input_params
    drawing = str(draw(layer, fold=-1))
    assert drawing.count("Ry(0.125)") == 4
    assert "x[1]" in drawing
