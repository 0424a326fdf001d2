import copy
import pickle

import numpy as np
import pytest
import torch
from qiskit.circuit.library import real_amplitudes, zz_feature_map
from support.random_circuits import qiskit_expectations, random_case
from torch.testing import assert_close

from qhealth.quantum.layer import QuantumLayer
from qhealth.quantum.noise import pauli_noise, pauli_noise_model

FEATURES, ANSATZ = zz_feature_map(3, reps=1), real_amplitudes(3, reps=2)
OPTIONS = {
    "pure": {},
    "noisy": {"noise": pauli_noise(0.05)},
    "extrapolated": {"noise": pauli_noise(0.05), "noise_scales": (1, 3)},
    "shifted": {"parameter_shift": True},
}


def build(**options):
    return QuantumLayer(FEATURES.compose(ANSATZ), FEATURES.parameters, ANSATZ.parameters, **options)


def draw(rows, **options):
    return torch.rand(rows, 3, generator=torch.Generator().manual_seed(0), **options)


def test_values_match_qiskit_with_weights_in_the_order_given():
    rng = np.random.default_rng(0)
    case = random_case(rng, 3, 30)
    layer, (inputs, _) = QuantumLayer(*case, seed=0), case.draw(rng, 5)
    expected = qiskit_expectations(case, inputs, layer.weight.detach().double().numpy())
    assert_close(layer(torch.tensor(inputs)), torch.tensor(expected, dtype=torch.float32), atol=1e-4, rtol=0)
    assert_close(layer.double()(torch.tensor(inputs)), torch.tensor(expected), atol=1e-9, rtol=0)


@pytest.mark.parametrize("rows", [1, 3, 19])
@pytest.mark.parametrize("name", OPTIONS)
def test_gradients_match_finite_differences(name, rows):
    layer = build(dtype=torch.float64, seed=0, **OPTIONS[name])

    def call(inputs, weight):
        return torch.func.functional_call(layer, {"weight": weight}, inputs)

    arguments = draw(rows, dtype=torch.float64, requires_grad=True), layer.weight
    assert torch.autograd.gradcheck(call, arguments, atol=1e-7, rtol=0)


@pytest.mark.parametrize("frozen", ["encoder", "circuit"])
def test_gradients_reach_exactly_what_is_not_frozen(frozen):
    torch.manual_seed(0)
    model = torch.nn.ModuleDict({"encoder": torch.nn.Linear(3, 3), "circuit": build()})
    model["circuit"](model["encoder"](draw(8))).sum().backward()
    expected = {name: part.weight.grad for name, part in model.items()}
    assert all(gradient.abs().sum() > 0 for gradient in expected.values())

    model.zero_grad()
    model[frozen].requires_grad_(False)
    model["circuit"](model["encoder"](draw(8))).sum().backward()
    for name, part in model.items():
        assert_close(part.weight.grad, None if name == frozen else expected[name])


def test_it_learns_another_layers_outputs():
    teacher, student, inputs = build(seed=1), build(seed=1), draw(64)
    with torch.no_grad():
        targets = teacher(inputs)
        student.weight += 0.3
    optimiser = torch.optim.LBFGS(student.parameters(), max_iter=60, line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        error = (student(inputs) - targets).square().mean()
        error.backward()
        return error.detach()

    assert optimiser.step(loss) > 1000 * loss()


def test_calls_in_one_graph_keep_their_own_states():
    layer, inputs = build(seed=0), draw(40)
    (together,) = torch.autograd.grad(layer(inputs).sum(), layer.weight)
    total = layer(inputs[:20]).sum() + layer(inputs[20:]).sum()
    for _ in range(2):
        assert_close(torch.autograd.grad(total, layer.weight, retain_graph=True)[0], together)


def test_torchs_threads_change_no_bit():
    layer, inputs = build(seed=0), draw(20_000, requires_grad=True)
    cotangent, before = inputs.detach() - 0.5, torch.get_num_threads()

    def results(threads):
        torch.set_num_threads(threads)
        values = layer(inputs)
        return [values, *torch.autograd.grad(values, (inputs, layer.weight), cotangent)]

    try:
        for threads in 2, 3:
            assert_close(results(threads), results(1), atol=0, rtol=0)
    finally:
        torch.set_num_threads(before)


def test_a_circuit_without_inputs_needs_none():
    layer = QuantumLayer(ANSATZ, weight_params=ANSATZ.parameters, seed=0)
    assert_close(layer().expand(4, 3), layer(torch.empty(4, 0)))
    assert torch.autograd.grad(layer().sum(), layer.weight)[0].abs().sum() > 0


@pytest.mark.parametrize("options", [*OPTIONS.values(), {"shots": 100}], ids=[*OPTIONS, "shots"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda layer: pickle.loads(pickle.dumps(layer))])
def test_a_copy_carries_on_as_the_original_does(clone, options):
    layer, inputs = build(seed=0, **options), draw(5)
    layer(inputs).sum().backward()
    assert_close(clone(layer)(inputs), layer(inputs), atol=0, rtol=0)


def test_a_later_edit_of_the_circuit_or_the_noise_does_not_reach_a_copy():
    circuit, noise = FEATURES.compose(ANSATZ), pauli_noise_model(0.01)
    layer = QuantumLayer(circuit, FEATURES.parameters, ANSATZ.parameters, noise=noise, seed=0)
    circuit.x(0)
    noise.add_all_qubit_readout_error([[0.9, 0.1], [0.1, 0.9]])
    assert_close(copy.deepcopy(layer)(draw(5)), layer(draw(5)), atol=0, rtol=0)


def test_the_angles_are_the_whole_state():
    trained, fresh = build(seed=0), build(seed=1)
    assert list(trained.state_dict()) == ["weight"]
    fresh.load_state_dict(trained.state_dict())
    assert_close(fresh(draw(5)), trained(draw(5)), atol=0, rtol=0)


def test_angles_and_shots_follow_the_seed_or_else_torchs():
    def run(global_seed, seed=None):
        torch.manual_seed(global_seed)
        layer = build(shots=100, seed=seed)
        return layer.weight.tolist(), layer(draw(5)).tolist()

    assert run(0) == run(0) != run(1)
    assert run(0, seed=5) == run(1, seed=5) != run(1, seed=6)


@pytest.mark.parametrize("shape", [(3,), (2, 4), (2, 1, 3), (2, 3, 3)])
def test_other_shapes_are_refused(shape):
    with pytest.raises(ValueError, match=r"shape \(rows, 3\)"):
        build()(torch.zeros(shape))


def test_what_would_give_a_wrong_gradient_is_refused():
    layer, inputs = build(), draw(2)
    with pytest.raises(RuntimeError, match="second derivatives"):
        torch.autograd.grad(layer(inputs).sum(), layer.weight, create_graph=True)
    total = layer(inputs).sum()
    inputs += 1
    with pytest.raises(RuntimeError, match="inplace"):
        total.backward()
    with pytest.raises(ValueError, match="float16"):
        layer.half()(inputs)
