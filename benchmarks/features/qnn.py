"""From the ICU circuit, as Qiskit holds it, to trained angles: Adam on the squared error of one qubit's Z."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from benchmarks.features.job import Contender, Done, Feature, Sample, Work

if TYPE_CHECKING:
    from benchmarks.simulator.job import Case

EPOCHS, BATCH, RATE = 20, 256, 0.01
# The losses of this many first steps are compared. Later, rounding sends the runs apart.
_CHECKED = 50
_MOST_JAX_BATCHES, _MOST_JAX_STEPS, _QISKIT_ROWS = 90, 400, 4

# Takes a case, then inputs and targets in batches, and the first angles.
Fit = Callable[["Case", np.ndarray, np.ndarray, np.ndarray], Done]


def _work(fit: Fit, rows: int) -> Work:
    from benchmarks.simulator.job import warm_up, z_on_each
    from benchmarks.simulator.studies import icu

    def arguments(case: Case, rows: int) -> tuple[Any, ...]:
        inputs, weights, _ = case.batch(rows)
        inputs = 0.1 * inputs.reshape(-1, BATCH, inputs.shape[1])
        return case, inputs, np.sign(inputs.sum(axis=2)), weights

    fit(*arguments(warm_up(), BATCH))
    given = arguments(replace(icu(), observables=z_on_each(4)[-1:]), rows)
    return lambda: fit(*given)


def ours(rows: int, _: Path) -> Work:
    import torch

    from qhealth.quantum import QuantumLayer

    def fit(case: Case, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Done:
        layer = QuantumLayer(case.circuit, case.parameters("x"), case.parameters("w"), case.observables)
        layer.load_state_dict({"weight": torch.from_numpy(weights)})
        adam, losses = torch.optim.Adam(layer.parameters(), RATE, fused=True), []
        for _ in range(EPOCHS):
            for batch, target in zip(torch.from_numpy(inputs), torch.from_numpy(targets[..., None]), strict=True):
                loss = torch.nn.functional.mse_loss(layer(batch), target)
                loss.backward()
                adam.step()
                adam.zero_grad()
                losses.append(loss.item())
        return Done(np.array(losses))

    return _work(fit, rows)


def with_tensorcircuit(rows: int, _: Path) -> Work:
    """A whole epoch is one compiled scan, Adam included, and each batch is split over the cores."""
    import jax
    import jax.numpy as jnp
    import tensorcircuit as tc
    from jax.example_libraries.optimizers import adam
    from jax.sharding import Mesh, PartitionSpec

    from benchmarks.simulator.contenders.jitted import row_function
    from benchmarks.simulator.contenders.tensorcircuit_jax import StateVector
    from benchmarks.simulator.gates import gate_list

    tc.set_contractor("greedy", preprocessing=True)
    start, update, angles = adam(RATE)

    def fit(case: Case, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Done:
        row = row_function(StateVector(case, "state"), gate_list(case.circuit), None, scan=False)

        def loss(weights: Any, batch: Any, target: Any) -> Any:
            return jnp.sum((jax.vmap(row, in_axes=(0, None))(batch, weights)[:, 0] - target) ** 2) / BATCH

        def step(state: Any, batch: Any) -> tuple[Any, Any]:
            count, moments = state
            value, gradient = jax.lax.psum(jax.value_and_grad(loss)(angles(moments), *batch), "rows")
            return (count + 1, update(count, gradient, moments)), value

        cores = 2 ** int(np.log2(min(jax.device_count(), BATCH)))
        epoch = jax.shard_map(
            lambda state, batches: jax.lax.scan(step, state, batches),
            mesh=Mesh(jax.devices()[:cores], ("rows",)),
            in_specs=(PartitionSpec(), PartitionSpec(None, "rows")),
            out_specs=PartitionSpec(),
            check_vma=False,
        )
        state, batches = (np.int32(0), start(weights)), (inputs[:_MOST_JAX_BATCHES], targets[:_MOST_JAX_BATCHES])
        compiled, losses = jax.jit(epoch).lower(state, batches).compile(), []
        epochs = min(EPOCHS, _MOST_JAX_STEPS // len(batches[0]))
        sample = Sample(epochs * len(batches[0]), EPOCHS * len(inputs))
        for _ in range(epochs):
            state, of_epoch = compiled(state, batches)
            losses.append(np.asarray(of_epoch))
        return Done(np.concatenate(losses), sample.skipped())

    return _work(fit, rows)


def with_qiskit(rows: int, _: Path) -> Work:
    """The first batch's loss, and the gradients of a few of its rows."""
    from qiskit_aer.primitives import EstimatorV2
    from qiskit_machine_learning.neural_networks import EstimatorQNN

    def fit(case: Case, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Done:
        network = EstimatorQNN(
            circuit=case.circuit,
            estimator=EstimatorV2(),
            observables=case.observables,
            input_params=case.parameters("x"),
            weight_params=case.parameters("w"),
            default_precision=0,
        )
        sample = Sample(BATCH, EPOCHS * targets.size)
        loss = np.mean((network.forward(inputs[0], weights)[:, 0] - targets[0]) ** 2)
        skipped, sample = sample.skipped(), Sample(_QISKIT_ROWS, EPOCHS * targets.size)
        network.backward(inputs[0, :_QISKIT_ROWS], weights)
        return Done(np.array([loss]), skipped + sample.skipped())

    return _work(fit, rows)


def check(our: np.ndarray, their: np.ndarray) -> tuple[bool, str]:
    steps = min(_CHECKED, len(their))
    gap = np.abs(our[:steps] - their[:steps]).max()
    return gap < 1e-3, f"{f'{steps} losses' if steps > 1 else 'first loss'} within {gap:.0e}"


FEATURE = Feature(
    "QNN fit",
    90 * BATCH,
    Contender(ours),
    {
        "TensorCircuit-NG": Contender(with_tensorcircuit, own_environment=True),
        "Qiskit ML on Aer": Contender(with_qiskit, own_environment=True),
    },
    check,
)
