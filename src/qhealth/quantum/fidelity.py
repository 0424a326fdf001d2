"""The fidelity kernel of a feature map, for QSVC and for scikit-learn's kernel methods."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from qiskit import QuantumCircuit
from qiskit_machine_learning.kernels import BaseKernel
from qiskit_machine_learning.utils import algorithm_globals
from sklearn.base import BaseEstimator
from sklearn.utils import check_array

from qhealth.quantum.engine.operations import Array
from qhealth.quantum.engine.simulator import Simulator

# Rows are taken in blocks, so that memory beyond the result is bounded. Small blocks also stay in the cache.
_BLOCK_ROWS = 512
_BLOCK_AMPLITUDES = 2**24


class FastFidelityKernel(BaseKernel, BaseEstimator):  # type: ignore[misc]
    """K(x, y) = |<phi(x)|phi(y)>|^2, where phi(x) is the state that the feature map makes of the row x.

    Use it as `QSVC(quantum_kernel=kernel)` or `SVC(kernel=kernel)`. To search over feature maps, list a kernel for
    each in the grid: scikit-learn cannot tabulate bare circuits.

    Args:
        feature_map: A circuit whose parameters, in Qiskit's order, are the columns.
        shots: Estimate each entry from this many runs of the compute-uncompute circuit, afresh at every call.
        enforce_psd: Under shots, replace the matrix of a set with itself by the nearest positive semidefinite one.
        seed: Fixes the sequence of shots. By default it follows `algorithm_globals.random_seed`.
    """

    def __init__(
        self,
        *,
        feature_map: QuantumCircuit,
        shots: int | None = None,
        enforce_psd: bool = True,
        seed: int | None = None,
    ) -> None:
        super().__init__(feature_map=feature_map, enforce_psd=enforce_psd)
        self.shots, self.seed = shots, seed
        self._simulator: Simulator | None = None
        self._rng: np.random.Generator | None = None

    def set_params(self, **params: Any) -> FastFidelityKernel:
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"{', '.join(sorted(unknown))} is unknown; choose from {', '.join(self.get_params())}.")
        # Qiskit's base class has no setters, and what was compiled or seeded must start again anyway.
        FastFidelityKernel.__init__(self, **self.get_params() | params)
        return self

    def __call__(self, x_vec: ArrayLike, y_vec: ArrayLike | None = None) -> Array:
        return self.evaluate(x_vec, y_vec)

    def evaluate(self, x_vec: ArrayLike, y_vec: ArrayLike | None = None) -> Array:
        """The matrix of shape (rows of x_vec, rows of y_vec). Without `y_vec`, that of `x_vec` with itself."""
        if self.shots is not None and not (isinstance(self.shots, Integral) and self.shots > 0):
            raise ValueError(f"shots={self.shots!r} must be a positive whole number, or None.")
        x = self._rows(x_vec, "x_vec")
        y = x if y_vec is None else self._rows(y_vec, "y_vec")
        symmetric = np.array_equal(x, y)
        kernel = np.empty((len(x), len(y)))
        for rows, left in self._state_blocks(x, start=0):
            # As real vectors, the overlap's real part is a dot product with the state, its imaginary with i times it.
            both = np.concatenate([left, 1j * left]).view(np.float64)
            for columns, right in self._state_blocks(y, start=rows.start if symmetric else 0):
                parts = both @ right.view(np.float64).T
                parts *= parts
                block = self._measured(parts[: len(left)] + parts[len(left) :])
                if symmetric and rows == columns:
                    block = np.triu(block, 1)
                    block += block.T + np.eye(len(block))
                elif symmetric:
                    kernel[columns, rows] = block.T
                kernel[rows, columns] = block
        return _nearest_psd(kernel) if symmetric and self.shots is not None and self.enforce_psd else kernel

    def _rows(self, values: ArrayLike, name: str) -> Array:
        rows: Array = check_array(np.atleast_2d(values), dtype=np.float64, ensure_min_samples=0, input_name=name)
        if rows.shape[1] != self.num_features:
            raise ValueError(f"{name} has {rows.shape[1]} columns, but the feature map takes {self.num_features}.")
        return rows

    def _state_blocks(self, rows: Array, start: int) -> Iterator[tuple[slice, Array]]:
        if self._simulator is None:
            self._simulator = Simulator(self.feature_map, self.feature_map.parameters)
        size = max(1, min(_BLOCK_ROWS, _BLOCK_AMPLITUDES >> self.feature_map.num_qubits))
        for first in range(start, len(rows), size):
            block = slice(first, first + size)
            yield block, np.ascontiguousarray(self._simulator.states(rows[block]))

    def _measured(self, fidelities: Array) -> Array:
        np.minimum(fidelities, 1, out=fidelities)
        if self.shots is None:
            return fidelities
        if self._rng is None:
            seed = algorithm_globals.random.spawn(1)[0] if self.seed is None else self.seed
            self._rng = np.random.default_rng(seed)
        return self._rng.binomial(self.shots, fidelities) / self.shots

    def __getstate__(self) -> dict[str, Any]:
        # The program is rebuilt on use, so that a saved model does not depend on the simulator's insides.
        return dict(super().__getstate__(), _simulator=None)


def _nearest_psd(matrix: Array) -> Array:
    values, vectors = np.linalg.eigh(matrix)
    root = vectors * np.sqrt(np.maximum(values, 0))
    return np.asarray(root @ root.T)
