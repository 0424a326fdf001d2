"""The noiseless simulator against Qiskit's Statevector."""

import tracemalloc
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from qiskit import QuantumCircuit
from qiskit.circuit import AnnotatedOperation, ControlModifier, Parameter, ParameterVector, library
from qiskit.quantum_info import Operator, Pauli, SparseObservable, SparsePauliOp, random_clifford, random_unitary
from qiskit_machine_learning.circuit.library import raw_feature_vector
from support.random_circuits import (
    EXPRESSIONS,
    STANDARD_GATES,
    Case,
    assert_matches,
    qiskit_expectations,
    qiskit_states,
    random_case,
    random_line_case,
    random_observable,
)

from qhealth.quantum.engine import cones, planning, program, vector
from qhealth.quantum.engine.simulator import Simulator
from qhealth.quantum.noise import depolarizing_noise_model


def check(case, rng, rows=2):
    simulator = Simulator(*case)
    inputs, weights = case.draw(rng, rows)
    assert_allclose(simulator.states(inputs, weights), qiskit_states(case, inputs, weights), atol=1e-9)
    assert_matches(simulator, partial(qiskit_expectations, case), inputs, weights, rng)

    single = simulator.astype(np.float32)
    values = single.expectations(inputs, weights)
    assert values.dtype == np.float32
    assert_allclose(values, simulator.expectations(inputs, weights), atol=1e-4)
    for ours, exact in zip(single.jacobian(inputs, weights), simulator.jacobian(inputs, weights), strict=True):
        assert_allclose(ours, exact, atol=1e-4 * np.abs(exact).max(initial=1))


def between_generic_gates(operation, rng, inputs=()):
    n = max(2, operation.num_qubits)
    ansatz = library.efficient_su2(n, reps=1)
    circuit = ansatz.copy()
    circuit.append(operation, rng.permutation(n)[: operation.num_qubits].tolist())
    circuit.compose(ansatz, inplace=True)
    return Case(circuit, list(inputs), list(ansatz.parameters), [random_observable(rng, n), SparsePauliOp("Y" * n)])


@pytest.mark.parametrize("seed", range(60))
def test_random_circuits(seed):
    rng = np.random.default_rng(seed)
    check(random_case(rng, n_qubits=1 + seed % 8, n_gates=rng.integers(1, 40)), rng, rows=1)


@pytest.mark.parametrize("seed", range(30))
def test_shallow_circuits_along_a_line(seed, monkeypatch):
    # Passes skip amplitudes that must be zero, so start from memory in which reading one of those gives NaN.
    monkeypatch.setattr(program, "_NO_MEMORY", np.full(1 << 22, 255, np.uint8))
    rng = np.random.default_rng(seed)
    case = random_line_case(rng, 2 + seed % 8)
    assert_matches(Simulator(*case, threads=1), partial(qiskit_expectations, case), *case.draw(rng, 1), rng)
    program._NO_MEMORY[:] = 255
    batch = case.draw(rng, 1)
    assert_allclose(Simulator(*case, threads=1).states(*batch), qiskit_states(case, *batch), atol=1e-9)


@pytest.mark.parametrize("seed", range(16))
def test_local_observables_on_states_of_their_own(seed, monkeypatch):
    partitions = cones.partitions
    monkeypatch.setattr(cones, "partitions", lambda *arguments: partitions(*arguments)[-1:])
    monkeypatch.setattr(cones, "_OVERHEAD", 0)
    rng, n = np.random.default_rng(seed), 6 + seed % 4
    case = random_line_case(rng, n)
    if seed % 4 == 0:
        case.circuit.compose(
            raw_feature_vector(2).assign_parameters(case.input_params[:2]), [3], front=True, inplace=True
        )
    each = [SparsePauliOp.from_sparse_list([(rng.choice(list("XYZZ")), [qubit], 1)], n) for qubit in range(n)]
    case = case._replace(observables=[*each, sum(each)])
    assert_matches(Simulator(*case), partial(qiskit_expectations, case), *case.draw(rng, 1), rng)


def test_a_wide_shallow_circuit_never_holds_its_whole_state():
    circuit = library.efficient_su2(20, entanglement="pairwise", reps=2)
    simulator, angles = Simulator(circuit, circuit.parameters, threads=1), np.zeros((4, circuit.num_parameters))
    Simulator(QuantumCircuit(1)).expectations()  # Loads the kernels.
    tracemalloc.start()
    values = simulator.expectations(angles)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_allclose(values, 1)
    assert peak < 16 * 2**20


@pytest.mark.parametrize("name", STANDARD_GATES)
def test_every_standard_gate(name):
    rng = np.random.default_rng(0)
    angles = ParameterVector("x", len(STANDARD_GATES[name].params))
    check(between_generic_gates(STANDARD_GATES[name].base_class(*angles), rng, angles), rng, rows=1)


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_every_kind_of_expression(expression):
    x, w = Parameter("x"), Parameter("w")
    circuit = QuantumCircuit(1)
    circuit.ry(expression(x, w), 0)
    circuit.rz(expression(w, x), 0)
    check(Case(circuit, [x], [w], [SparsePauliOp("X"), SparsePauliOp("Z")]), np.random.default_rng(1))


ANGLE = Parameter("t")
OTHER_OPERATIONS = {
    "unitary": library.UnitaryGate(random_unitary(8, seed=1)),
    "clifford": random_clifford(3, seed=2),
    "permutation": library.PermutationGate([2, 0, 1]),
    "qft": library.QFTGate(3),
    "diagonal": library.DiagonalGate(np.exp(1j * np.arange(4))),
    "pauli": library.PauliGate("XYZ"),
    "mcx": library.MCXGate(4, ctrl_state=5),
    "open control": library.CRYGate(ANGLE, ctrl_state=0),
    "annotated": AnnotatedOperation(library.SXGate(), ControlModifier(2)),
    "evolution": library.PauliEvolutionGate(SparsePauliOp(["XYZ", "ZZZ"], [0.5, -1]), ANGLE),
    "state preparation": library.StatePreparation([0.6, 0, 0.8j, 0]),
    "named like a standard gate": QuantumCircuit(1, name="h", global_phase=ANGLE).to_gate(),
}


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("name", OTHER_OPERATIONS)
def test_gates_beyond_the_standard_ones(name):
    rng = np.random.default_rng(0)
    check(between_generic_gates(OTHER_OPERATIONS[name], rng, [ANGLE]), rng, rows=1)


@pytest.mark.parametrize(
    ("feature_map", "ansatz"),
    [
        (library.zz_feature_map(4), library.real_amplitudes(4)),
        (library.zz_feature_map(7, reps=1), library.efficient_su2(7, reps=2, entanglement="sca")),
        (library.z_feature_map(3), library.pauli_two_design(3, seed=1)),
        (library.pauli_feature_map(3, paulis=["Y", "XZ", "ZZY"]), library.excitation_preserving(3, "fsim", reps=1)),
        (library.z_feature_map(9), library.n_local(9, ["rx", "rz"], "cz", "circular", reps=2)),
        (library.zz_feature_map(3, insert_barriers=True), library.qaoa_ansatz(SparsePauliOp(["ZZI", "IZZ"]), reps=2)),
    ],
    ids=lambda circuit: circuit.name,
)
def test_library_circuits(feature_map, ansatz):
    rng, n = np.random.default_rng(3), ansatz.num_qubits
    observables = [SparsePauliOp.from_sparse_list([("Z", [qubit], 1)], n) for qubit in range(n)]
    case = Case(feature_map.compose(ansatz), list(feature_map.parameters), list(ansatz.parameters), observables)
    check(case, rng, rows=1)


@pytest.mark.parametrize("n_qubits", [11, 14])
def test_states_beyond_the_cache(n_qubits):
    rng = np.random.default_rng(n_qubits)
    case = random_case(rng, n_qubits, 10)
    ansatz = library.n_local(n_qubits, ["ry", "rx"], "cx", "linear", reps=2)
    circuit = ansatz.compose(case.circuit)
    check(case._replace(circuit=circuit, weight_params=[*case.weight_params, *ansatz.parameters]), rng, rows=1)


@pytest.mark.parametrize("seed", range(20))
def test_random_circuits_compiled_as_large_ones_are(seed, monkeypatch):
    """Splits every complex gate, tiles every layer, and takes phases in rounds."""
    for name, value in {"_SMALL": 1, "_LARGE": 3, "_TILE": 4, "_PAIRS_PER_TILE": 2}.items():
        monkeypatch.setattr(vector, name, value)
    monkeypatch.setattr(planning, "_pays_to_split", lambda *_: True)
    rng = np.random.default_rng(100 + seed)
    case = random_case(rng, 3 + seed % 5, 20)
    layers = library.n_local(case.circuit.num_qubits, ["rx", "ry"], "cx", "linear", reps=1)
    circuit = layers.compose(case.circuit).compose(layers)
    check(case._replace(circuit=circuit, weight_params=[*case.weight_params, *layers.parameters]), rng, rows=1)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_split_gates_keep_their_gradients_where_euler_angles_are_degenerate(dtype, monkeypatch):
    circuit = library.n_local(3, ["rx", "ry", "rz"], "cx", "linear", reps=2)
    rng = np.random.default_rng(0)
    angles = rng.choice([0, 0, 1e-22, 1e-9, np.pi / 2, np.pi, -np.pi, 2 * np.pi], (200, circuit.num_parameters))
    angles[0] = 0

    def results(split):
        monkeypatch.setattr(planning, "_pays_to_split", lambda *_: split)
        simulator = Simulator(circuit, circuit.parameters, observables=["XYZ", "IIX", "ZYI", "ZZZ"], dtype=dtype)
        return np.dstack([simulator.expectations(angles), simulator.jacobian(angles)[0]])

    assert_allclose(results(split=True), results(split=False), atol=100 * np.finfo(dtype).eps)


def test_outputs_follow_qubit_order():
    x = ParameterVector("x", 12)
    circuit = QuantumCircuit(12)
    for qubit in range(12):
        circuit.ry(x[qubit], qubit)
    angles = np.linspace(0.1, 3, 12)[None]
    assert_allclose(Simulator(circuit, x).expectations(angles), np.cos(angles), atol=1e-12)


@pytest.mark.parametrize(("dtype", "largest", "atol"), [(np.float32, 1e4, 1e-6), (np.float64, 1e12, 3e-15)])
def test_large_angles_lose_no_accuracy(dtype, largest, atol):
    circuit = QuantumCircuit(1)
    circuit.ry(ANGLE, 0)
    simulator = Simulator(circuit, [ANGLE], observables=["Z", "X"], dtype=dtype)
    angles = np.concatenate([np.linspace(-13, 13, 999), np.geomspace(1, largest, 999)]).astype(dtype)[:, None]
    exact = np.hstack([np.cos(angles, dtype=float), np.sin(angles, dtype=float)])
    assert_allclose(simulator.expectations(angles), exact, atol=atol, rtol=0)
    # Angles with no digits left after the point are meaningless, but must still give a state.
    assert_allclose(np.linalg.norm(simulator.expectations([[1e20], [-3e33]]), axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"noise": depolarizing_noise_model(0.1)}, {"shots": 10**12, "seed": 0}])
def test_a_circuit_laid_out_on_a_large_device_costs_only_its_own_qubits(options):
    rng, wires = np.random.default_rng(0), [120, 3, 64]
    case = random_case(rng, 3, 15)
    case.circuit.compose(raw_feature_vector(4).assign_parameters(case.input_params), [2, 0], front=True, inplace=True)
    device = QuantumCircuit(127).compose(case.circuit, wires)
    on_an_idle_qubit = SparsePauliOp.from_sparse_list([("Z", [7], 1), ("X", [7], 2)], 127)
    observables = [*(observable.apply_layout(wires, 127) for observable in case.observables), on_an_idle_qubit]
    batch = case.draw(rng, 2)
    values = Simulator(device, case.input_params, case.weight_params, observables, **options).expectations(*batch)
    assert_allclose(values[:, :-1], Simulator(*case, **options).expectations(*batch), atol=1e-4)
    assert_allclose(values[:, -1], 1, atol=1e-4)


def test_observables_in_each_of_qiskits_forms():
    circuit = QuantumCircuit(2)
    circuit.ry(0.4, 0)
    forms = ["IZ", Pauli("-IZ"), SparseObservable("I0"), Operator.from_label("IX"), SparsePauliOp(["II", "IZ", "IZ"])]
    cos = np.cos(0.4)
    expected = [cos, -cos, (1 + cos) / 2, np.sin(0.4), 1 + 2 * cos]
    assert_allclose(Simulator(circuit, observables=forms).expectations(), [expected])
    assert_allclose(Simulator(circuit, observables=SparsePauliOp(["IZ", "ZI"])).expectations(), [[1 + cos]])
    assert_allclose(Simulator(circuit, observables=SparsePauliOp("ZZ", 0)).expectations(), [[0]])


def test_final_measurements_and_first_resets_change_nothing():
    circuit = QuantumCircuit(2)
    circuit.reset(0)
    circuit.initialize([0.6, 0.8], 1)
    circuit.delay(10, 0)
    circuit.measure_all()
    assert_allclose(Simulator(circuit).expectations(), [[1, 0.36 - 0.64]])


@pytest.mark.parametrize("registers", [[(0, 1, 2)], [(2, 0)], [(1,), (2, 0)]])
def test_amplitude_encoding(registers):
    rng = np.random.default_rng(4)
    circuit, inputs = QuantumCircuit(3), []
    for k, qubits in enumerate(registers):
        amplitudes = ParameterVector(f"x{k}", 2 ** len(qubits))
        circuit.compose(raw_feature_vector(len(amplitudes)).assign_parameters(amplitudes), qubits, inplace=True)
        inputs += amplitudes
    rest = random_case(rng, 3, 20)
    case = Case(circuit.compose(rest.circuit), inputs + rest.input_params, rest.weight_params, rest.observables)
    check(case, rng)


def test_amplitudes_that_cannot_be_normalised_are_refused():
    circuit = raw_feature_vector(4)
    simulator = Simulator(circuit, circuit.parameters)
    assert_allclose(simulator.expectations([[0, 0, 5, 0]]), [[1, -1]])
    with pytest.raises(ValueError, match=r"Row 1 .* all zeros"):
        simulator.expectations([[1, 0, 0, 0], [0, 0, 0, 0]])
    with pytest.raises(ValueError, match="overflow"):
        simulator.expectations([[1e200, 0, 0, 0]])
