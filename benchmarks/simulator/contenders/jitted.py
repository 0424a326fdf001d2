"""What the two JAX peers share: jit, vmap, a scan over layers, and a device for each core."""

import os
from collections.abc import Callable
from typing import Any, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import NamedSharding, PartitionSpec

from benchmarks.simulator.gates import Block, Gate, find_loop, fuse, gate_list
from benchmarks.simulator.job import Case, Step

jax.config.update("jax_num_cpu_devices", os.cpu_count())


class Library(Protocol):
    """Runs one row. A state of None means that every qubit is 0."""

    def evolve(self, state: Any, operations: list[Gate | Block], x: Any, w: Any) -> Any: ...

    def measure(self, state: Any, operations: list[Gate | Block], x: Any, w: Any) -> Any: ...


def z_table(case: Case) -> np.ndarray | None:
    """Each observable's value in each basis state, qubit 0 first as in the peers; None unless all are diagonal."""
    if any(observable.paulis.x.any() for observable in case.observables):
        return None
    diagonals = np.array([observable.to_matrix(sparse=True).diagonal().real for observable in case.observables])
    return diagonals.reshape(-1, *[2] * case.circuit.num_qubits).T.reshape(-1, len(diagonals)).astype(np.float32)


def jitted_step(
    library: Library,
    case: Case,
    rows: int,
    *,
    widths: tuple[int, int] | None = None,
    scan: bool = False,
    shard: bool = False,
    chunk: int | None = None,
) -> Step:
    """Compile the job.

    `widths` are the most qubits in a fused block of shared gates and of per-row gates. `scan` loops over equal
    layers. `shard` splits the rows over the cores. `chunk` is the most rows that a core takes at once.
    """
    row = row_function(library, gate_list(case.circuit), widths, scan)

    def job(inputs: Any, weights: Any, cotangent: Any) -> tuple[Any, Any, Any]:
        if chunk and len(inputs) > chunk:
            size = max(size for size in range(1, chunk + 1) if len(inputs) % size == 0)
            parts = tuple(array.reshape(-1, size, array.shape[1]) for array in (inputs, cotangent))
            values, by_input, by_weight = jax.lax.map(lambda part: job(part[0], weights, part[1]), parts)
            return values.reshape(cotangent.shape), by_input.reshape(inputs.shape), by_weight.sum(0)
        values, pull_back = jax.vjp(jax.vmap(row, in_axes=(0, None)), inputs, weights)
        return values, *pull_back(cotangent)

    def job_on_one_core(*arrays: Any) -> tuple[Any, Any, Any]:
        values, by_input, by_weight = job(*arrays)
        return values, by_input, jax.lax.psum(by_weight, "rows")

    batch = case.batch(rows)
    if shard and rows % jax.device_count() == 0:
        mesh = jax.sharding.Mesh(jax.devices(), ("rows",))
        split, whole = PartitionSpec("rows"), PartitionSpec()
        specs = (split, whole, split)
        function = jax.shard_map(
            job_on_one_core, mesh=mesh, in_specs=specs, out_specs=(split, split, whole), check_vma=False
        )
        arrays = jax.device_put(tuple(batch), tuple(NamedSharding(mesh, spec) for spec in specs))
    else:
        function, arrays = job, tuple(map(jnp.asarray, batch))
    compiled = jax.jit(function).lower(*arrays).compile()
    return lambda: jax.block_until_ready(compiled(*arrays))


def row_function(
    library: Library, gates: list[Gate], widths: tuple[int, int] | None, scan: bool
) -> Callable[[Any, Any], Any]:
    def operations(part: list[Gate]) -> list[Gate | Block]:
        return fuse(part, *widths) if widths else list(part)

    if not scan:
        return lambda x, w: library.measure(None, operations(gates), x, w)
    loop = find_loop(gates)

    def layer(state: Any, slots: tuple[Any, Any]) -> tuple[Any, None]:
        return library.evolve(state, operations(loop.body), *slots), None

    def row(x: Any, w: Any) -> Any:
        state = library.evolve(None, operations(loop.before), x, w)
        state, _ = jax.lax.scan(layer, state, (x[loop.slots["x"]], w[loop.slots["w"]]))
        return library.measure(state, operations(loop.after), x, w)

    return row
