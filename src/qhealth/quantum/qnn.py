"""Qiskit Machine Learning's EstimatorQNN, run by the fast simulator."""

import copy
import warnings
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.primitives import BaseEstimatorV2
from qiskit.quantum_info import SparsePauliOp
from qiskit.transpiler import PassManager
from qiskit_machine_learning.gradients import (
    BaseEstimatorGradient,
    DerivativeType,
    LinCombEstimatorGradient,
    ParamShiftEstimatorGradient,
)
from qiskit_machine_learning.neural_networks import EstimatorQNN
from qiskit_machine_learning.utils import algorithm_globals

from qhealth.quantum import primitives
from qhealth.quantum.engine.observables import as_observables
from qhealth.quantum.engine.operations import Array
from qhealth.quantum.engine.simulator import Simulator


class FastEstimatorQNN(EstimatorQNN):
    """`EstimatorQNN` with the same keywords, defaults and array shapes, on the fast simulator.

    Args:
        estimator: None, `QMLEstimator`, `StatevectorEstimator` and Aer's `EstimatorV2` are simulated, Aer's with its
            noise model. Any other, such as a device, is run as `EstimatorQNN` runs it, with a warning.
        gradient: One that is exact, as the default is, is replaced by an equal and faster one. Any other, such as
            SPSA or parameter shift on an estimator with a default precision, is run as it is, with a warning.
        default_precision: As in `EstimatorQNN`: the default estimator ignores it, and the others add Gaussian error
            of this size to the values.
        pass_manager: Transpiles the circuit, so that noise follows the gates that a device would run. Unlike in
            `EstimatorQNN`, observables that were written for the circuit's own qubits follow them to their layout.
        noise: As in `QuantumLayer`, in place of an `estimator` and a `gradient`.
        shots: Likewise.
        seed: Fixes the shots and the Gaussian errors, which are fresh at every call. By default they follow
            `algorithm_globals.random_seed`.
    """

    def __init__(
        self,
        *,
        circuit: QuantumCircuit,
        estimator: BaseEstimatorV2 | None = None,
        observables: Any = None,
        input_params: Sequence[Parameter] | None = None,
        weight_params: Sequence[Parameter] | None = None,
        gradient: BaseEstimatorGradient | None = None,
        input_gradients: bool = False,
        default_precision: float = 0.015625,
        pass_manager: PassManager | None = None,
        noise: Any = None,
        shots: int | None = None,
        seed: int | None = None,
    ) -> None:
        if (noise is not None or shots is not None) and (estimator is not None or gradient is not None):
            raise ValueError("noise and shots take the place of estimator and gradient; pass one pair or the other.")
        if default_precision < 0:
            raise ValueError(f"default_precision={default_precision!r} must not be negative.")
        circuit, observables = _laid_out(circuit, observables, pass_manager)
        super().__init__(
            circuit=circuit,
            estimator=estimator,
            observables=observables,
            input_params=input_params,
            weight_params=weight_params,
            gradient=gradient,
            input_gradients=input_gradients,
            default_precision=default_precision,
            pass_manager=pass_manager,
        )
        # `estimator` can be reassigned, as for scoring on a device. These options go with the one they were made for.
        self._own_estimator = self.estimator if estimator is None else None
        self._noise, self._shots = copy.deepcopy(noise), shots
        self._rng = np.random.default_rng(_first_seed(seed, estimator))
        self._simulators: dict[Hashable, Simulator] = {}
        if (behaviour := primitives.behaviour_of(self.estimator)) is not None:
            self._simulator(self.estimator, behaviour)

    def _forward(self, input_data: Array | None, weights: Array | None) -> Array:
        behaviour = primitives.behaviour_of(self.estimator)
        if behaviour is None:
            _warn_of_slow_path(self.estimator)
            return np.asarray(super()._forward(input_data, weights))
        values = self._simulator(self.estimator, behaviour).expectations(input_data, weights)
        if self.default_precision and not behaviour.ignores_precision:
            values += self._rng.normal(0, self.default_precision, values.shape)
        return values

    def _backward(self, input_data: Array | None, weights: Array | None) -> tuple[Array | None, Array]:
        behaviour = _behaviour_of_exact(self.gradient)
        if behaviour is None:
            _warn_of_slow_path(self.gradient)
            return super()._backward(input_data, weights)
        simulator = self._simulator(self.gradient._estimator, behaviour)
        of_inputs, of_weights = simulator.jacobian(input_data, weights, input_gradients=self.input_gradients)
        return of_inputs if self.input_gradients else None, of_weights

    def _simulator(self, estimator: BaseEstimatorV2, behaviour: primitives.Behaviour) -> Simulator:
        is_own = estimator is self._own_estimator
        noise, shots = (self._noise, self._shots) if is_own else (behaviour.noise, None)
        key = "own" if is_own else primitives.fingerprint(noise)
        if key not in self._simulators:
            if not is_own and noise is not None and primitives.has_readout_errors(noise):
                warnings.warn(
                    "Aer's estimator never measures, so its readout errors have no effect, here as in EstimatorQNN. "
                    "To apply them, pass the model as `noise` in place of the estimator.",
                    stacklevel=3,
                )
            circuit, observables, kept = primitives.without_idle_qubits(self._org_circuit, self._observables)
            errors = primitives.restricted(noise, kept, readout=is_own)
            self._simulators[key] = Simulator(
                circuit, self._input_params, self._weight_params, observables, errors, shots, seed=self._rng
            )
        return self._simulators[key]

    def __getstate__(self) -> dict[str, Any]:
        # Compiled programs are rebuilt on use, so that a saved model does not depend on the simulator's insides.
        return self.__dict__ | {"_simulators": {}}


def _laid_out(
    circuit: QuantumCircuit, observables: Any, pass_manager: PassManager | None
) -> tuple[QuantumCircuit, list[SparsePauliOp]]:
    """The circuit as it will run, and the observables on the qubits that it then uses."""
    is_ours_to_transpile = pass_manager is not None and circuit.layout is None
    n_qubits = circuit.num_qubits if circuit.layout is None else len(circuit.layout.final_index_layout())
    if pass_manager is not None and is_ours_to_transpile:
        circuit = pass_manager.run(circuit)
    if observables is None:
        return circuit, [SparsePauliOp("Z" * n_qubits).apply_layout(circuit.layout, circuit.num_qubits)]
    if is_ours_to_transpile and _width(observables) == n_qubits:
        return circuit, [o.apply_layout(circuit.layout) for o in as_observables(observables, n_qubits)]
    return circuit, as_observables(observables, circuit.num_qubits)


def _width(observables: Any) -> int | None:
    if isinstance(observables, str):
        return len(observables)
    return int(observables.num_qubits) if hasattr(observables, "num_qubits") else next(map(_width, observables), None)


def _behaviour_of_exact(gradient: BaseEstimatorGradient) -> primitives.Behaviour | None:
    """What the gradient's estimator does, if the gradient is the exact slope of that."""
    if type(gradient) not in (ParamShiftEstimatorGradient, LinCombEstimatorGradient):
        return None
    behaviour = primitives.behaviour_of(gradient._estimator)
    if behaviour is None or behaviour.default_precision:
        return None
    # A linear combination runs other circuits, with an ancilla, on which noise acts differently.
    is_other = behaviour.noise is not None or gradient.derivative_type != DerivativeType.REAL
    return None if type(gradient) is LinCombEstimatorGradient and is_other else behaviour


def _first_seed(seed: int | None, estimator: BaseEstimatorV2 | None) -> Any:
    run_options = getattr(getattr(estimator, "options", None), "run_options", {})
    for given in seed, getattr(estimator, "seed", None), run_options.get("seed_simulator"):
        if given is not None:
            return given
    # Spawning leaves the global stream as it was, so a classifier starts where it would with EstimatorQNN.
    return algorithm_globals.random.spawn(1)[0]


def _warn_of_slow_path(primitive: object) -> None:
    warnings.warn(
        f"FastEstimatorQNN cannot stand in for this {type(primitive).__name__}, so it runs it as EstimatorQNN would, "
        "and no faster. For fast noisy simulation, pass `noise` and `shots` in its place.",
        stacklevel=4,
    )
