"""How rows, threads and memory are handled. None of it may change a result."""

import os
import shutil
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from qiskit.circuit.library import efficient_su2, zz_feature_map
from support.random_circuits import Case, random_case

import qhealth
from qhealth.quantum.engine import native, program, threads
from qhealth.quantum.engine.simulator import Simulator
from qhealth.quantum.noise import depolarizing_noise_model


def library_case(n_qubits, reps=2):
    features, ansatz = zz_feature_map(n_qubits, reps=1), efficient_su2(n_qubits, reps=reps)
    return Case(features.compose(ansatz), list(features.parameters), list(ansatz.parameters), None)


@pytest.fixture(scope="module", params=["pure", "noisy", "shifted"])
def options(request):
    return {"pure": {}, "noisy": {"noise": depolarizing_noise_model(0.05)}, "shifted": {"parameter_shift": True}}[
        request.param
    ]


@pytest.fixture(scope="module")
def case():
    return random_case(np.random.default_rng(7), 3, 30)


@pytest.mark.parametrize("rows", [0, 1, 3, 16, 37])
def test_a_batch_is_its_rows_one_by_one(case, options, rows):
    rng = np.random.default_rng(rows)
    simulator = Simulator(*case, **options)
    inputs, weights = case.draw(rng, rows)
    cotangent = rng.normal(size=(rows, len(case.observables)))
    values, (of_inputs, of_weights) = simulator.expectations(inputs, weights), simulator.vjp(inputs, weights, cotangent)
    assert (values.shape, of_inputs.shape, of_weights.shape) == (cotangent.shape, inputs.shape, weights.shape)

    total = np.zeros_like(weights)
    for k in range(rows):
        assert_array_equal(values[k], simulator.expectations(inputs[[k]], weights)[0])
        by_input, by_weight = simulator.jacobian(inputs[[k]], weights)
        assert_allclose(of_inputs[k], cotangent[k] @ by_input[0], atol=1e-12)
        total += cotangent[k] @ by_weight[0]
    assert_allclose(of_weights, total, atol=1e-11)
    assert_allclose(simulator.vjp(inputs, weights, cotangent, input_gradients=False)[1], total, atol=1e-11)


def test_each_row_may_have_its_own_weights(case, options):
    rng = np.random.default_rng(0)
    simulator = Simulator(*case, **options)
    inputs, _ = case.draw(rng, 19)
    weights = rng.uniform(-1, 1, (19, len(case.weight_params)))
    cotangent = rng.normal(size=(19, len(case.observables)))
    values, (_, of_weights) = simulator.expectations(inputs, weights), simulator.vjp(inputs, weights, cotangent)
    for k in range(19):
        assert_allclose(values[k], simulator.expectations(inputs[[k]], weights[k])[0], atol=1e-13)
        assert_allclose(of_weights[k], simulator.vjp(inputs[[k]], weights[k], cotangent[[k]])[1], atol=1e-12)


def test_parameters_may_be_all_inputs_or_all_weights(case, options):
    inputs, weights = case.draw(np.random.default_rng(0), 1)
    both = Simulator(*case, **options)
    expected = np.concatenate(both.jacobian(inputs, weights), axis=2)
    parameters, values = case.input_params + case.weight_params, np.append(inputs, weights)
    assert_allclose(
        Simulator(case.circuit, parameters, None, case.observables, **options).jacobian([values])[0],
        expected,
        atol=1e-12,
    )
    no_inputs = Simulator(case.circuit, None, parameters, case.observables, **options)
    assert_allclose(no_inputs.jacobian(None, values)[1], expected, atol=1e-12)


def test_a_bad_row_spoils_only_itself(case):
    simulator = Simulator(*case)
    inputs, weights = case.draw(np.random.default_rng(0), 40)
    clean = simulator.expectations(inputs, weights), *simulator.jacobian(inputs, weights)
    inputs[0], inputs[17] = np.nan, np.inf
    spoilt = simulator.expectations(inputs, weights), *simulator.jacobian(inputs, weights)
    assert np.isnan(spoilt[0][[0, 17]]).all()
    for got, expected in zip(spoilt, clean, strict=True):
        assert_array_equal(np.delete(got, [0, 17], axis=0), np.delete(expected, [0, 17], axis=0))


def test_array_layout_does_not_matter(case):
    simulator = Simulator(*case)
    inputs, weights = case.draw(np.random.default_rng(0), 20)
    expected = simulator.expectations(inputs, weights)
    for same in np.asfortranarray(inputs), inputs.tolist(), inputs.astype(">f8"), np.repeat(inputs, 2, axis=1)[:, ::2]:
        assert_array_equal(simulator.expectations(same, np.repeat(weights, 2)[::2]), expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("noise", [None, depolarizing_noise_model(0.01)], ids=["pure", "noisy"])
def test_threads_change_no_bit(dtype, noise):
    rng, case = np.random.default_rng(0), library_case(4)
    inputs, weights = case.draw(rng, 5003)
    cotangent = rng.normal(size=(len(inputs), 4))

    def results(n_threads):
        simulator = Simulator(*case, noise, dtype=dtype, threads=n_threads)
        arrays = simulator.expectations(inputs, weights), *simulator.vjp(inputs, weights, cotangent)
        return [array.tobytes() for array in arrays]

    assert results(1) == results(2) == results(5)


def test_python_threads_may_share_a_simulator():
    case = library_case(6)
    simulator = Simulator(*case, threads=2)
    batches = [case.draw(np.random.default_rng(seed), 700) for seed in range(8)] * 10
    expected = [simulator.expectations(*batch) for batch in batches]
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(lambda batch: simulator.expectations(*batch), batches)), expected)


def test_gradients_are_the_same_when_states_are_too_many_to_keep(case, options, monkeypatch):
    simulator, batch = Simulator(*case, **options), case.draw(np.random.default_rng(0), 21)
    expected = simulator.jacobian(*batch)
    monkeypatch.setattr(program, "MAX_KEPT_BYTES", 0)
    for got, kept in zip(simulator.jacobian(*batch), expected, strict=True):
        assert_array_equal(got, kept)


def test_a_state_too_large_for_a_vector_of_rows_takes_them_singly(case, monkeypatch):
    wide, batch = Simulator(*case), case.draw(np.random.default_rng(0), 5)
    expected = wide.states(*batch), *wide.jacobian(*batch)
    monkeypatch.setattr(program, "MAX_WIDE_BYTES", 0)
    narrow = Simulator(*case)
    for got, same in zip((narrow.states(*batch), *narrow.jacobian(*batch)), expected, strict=True):
        assert_allclose(got, same, atol=1e-12)


def test_kernel_calls_do_not_grow_with_rows_or_angles(options, monkeypatch):
    calls, run = [], threads.Crew.run
    monkeypatch.setattr(threads.Crew, "run", lambda *args: calls.append(run(*args)))

    def count(reps, rows):
        case = library_case(2, reps)
        inputs, weights = case.draw(np.random.default_rng(0), rows)
        calls.clear()
        Simulator(*case, **options).vjp(inputs, weights, np.ones((rows, 2)))
        return len(calls)

    assert 0 < count(reps=1, rows=1) == count(reps=5, rows=256) <= 3


def test_memory_grows_with_neither_depth_nor_rows():
    native.entry_points(64, native.VECTOR_BYTES // 8)

    def peak(reps, rows):
        case = library_case(12, reps)
        simulator, batch = Simulator(*case, threads=1), case.draw(np.random.default_rng(0), rows)
        tracemalloc.start()
        simulator.vjp(*batch, np.ones((rows, 12)))
        _, size = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    # One more state for each layer, or for each row, would multiply the peak.
    assert max(peak(reps=8, rows=8), peak(reps=1, rows=400)) < 1.3 * peak(reps=1, rows=8)


def test_a_copy_of_the_package_loads_the_cached_kernels_without_numba(tmp_path):
    native.entry_points(64, native.VECTOR_BYTES // 8)
    shutil.copytree(Path(qhealth.__file__).parent / "quantum", tmp_path / "qhealth/quantum")
    (tmp_path / "qhealth/__init__.py").touch()
    script = """
import os, sys
from qiskit.circuit.library import real_amplitudes
from qhealth.quantum.engine import native, simulator
assert native.__file__.startswith(os.getcwd())
circuit = real_amplitudes(9)
threaded = simulator.Simulator(circuit, circuit.parameters, threads=2)
assert (threaded.expectations([[0] * 36] * 500) == 1).all()
assert not {"numba", "torch", "qiskit_aer", "sympy"} & set(sys.modules)
if hasattr(os, "fork"):
    if not os.fork():
        os._exit(int((threaded.expectations([[0] * 36] * 500) != 1).any()))
    assert os.wait()[1] == 0

before = native.cache_file(64, 8)
with open("qhealth/quantum/engine/kernels/trig.py", "a") as source:
    source.write("# An edit")
assert native.cache_file(64, 8) != before
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True, timeout=120)


def test_a_damaged_or_unwritable_cache_is_compiled_around(tmp_path, monkeypatch):
    codes = iter([b"first\ncode", b"second", b"third"])
    monkeypatch.setattr("qhealth.quantum.engine.kernels.build.compile_kernels", lambda *_: ("work", next(codes)))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "new"))
    assert native._machine_code(32, 16) == native._machine_code(32, 16) == ("work", b"first\ncode")
    path = native.cache_file(32, 16)
    path.write_bytes(path.read_bytes()[:-1])
    assert native._machine_code(32, 16) == ("work", b"second")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(path))
    assert native._machine_code(32, 16) == ("work", b"third")
