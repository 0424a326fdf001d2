"""The road to hardware: score a trained layer on any Qiskit estimator, draw it, or export it as OpenQASM 3."""

import copy
import re
from typing import Any

import numpy as np
import torch
from qiskit import QuantumCircuit, qasm3, transpile
from qiskit.circuit import Parameter
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.primitives import BaseEstimatorV2
from qiskit.transpiler import PassManager
from qiskit_aer.primitives import EstimatorV2 as AerEstimator

from qhealth.quantum import primitives
from qhealth.quantum.engine.operations import Array
from qhealth.quantum.layer import QuantumLayer


class EstimatorLayer(torch.nn.Module):
    """A `QuantumLayer`'s circuit and angles, scored on a Qiskit V2 estimator with one job a call. It has no gradients.

    The layer's own noise, shots and extrapolation are left behind: noise is now the estimator's.

    Args:
        layer: The trained layer. Its angles are copied.
        estimator: Aer's, a device's, or any other.
        pass_manager: Transpiles the circuit for the estimator's device. The observables follow the layout.
        precision: Passed to the estimator. By default, the estimator's own.
    """

    def __init__(
        self,
        layer: QuantumLayer,
        estimator: BaseEstimatorV2,
        pass_manager: PassManager | None = None,
        precision: float | None = None,
    ) -> None:
        super().__init__()
        if not isinstance(estimator, BaseEstimatorV2):
            raise TypeError(
                f"estimator must be a Qiskit V2 estimator, not {type(estimator).__name__}; "
                "wrap a backend in qiskit.primitives.BackendEstimatorV2."
            )
        self.weight = torch.nn.Parameter(layer.weight.detach().clone(), requires_grad=False)
        self.input_params, self.weight_params = layer.input_params, layer.weight_params
        self.observables = layer.observables
        self.estimator, self.pass_manager, self.precision = estimator, pass_manager, precision
        self.circuit = layer.circuit.remove_final_measurements(inplace=False)
        # Amplitude encoding has no gates until its row is known.
        self._prepared = None if _encodes_amplitudes(self.circuit) else self._prepare(self.circuit)

    def forward(self, inputs: torch.Tensor | None = None) -> torch.Tensor:
        if inputs is None:
            inputs = self.weight.new_empty((1, 0))
        if inputs.ndim != 2 or inputs.shape[1] != len(self.input_params):
            raise ValueError(f"inputs must have shape (rows, {len(self.input_params)}), not {tuple(inputs.shape)}.")
        outputs: torch.Tensor = _Score.apply(inputs, self.weight, self)
        return outputs

    def _expectations(self, inputs: Array) -> Array:
        values = np.hstack([inputs, np.tile(self.weight.numpy(force=True), (len(inputs), 1))]).astype(np.float64)
        if not np.isfinite(values).all():
            raise ValueError("The inputs or the angles hold NaN or infinity, which an estimator cannot run.")
        if not len(values):
            return np.empty((0, len(self.observables)))
        columns = dict(zip(self.input_params + self.weight_params, values.T, strict=True))
        circuit, observables = self._prepared or (self.circuit, None)
        table = np.reshape([columns[parameter] for parameter in circuit.parameters], (-1, len(values))).T
        pubs: list[tuple[Any, ...]]
        if self._prepared is None:
            pubs = [self._prepare(circuit.assign_parameters(row)) for row in table]
        elif isinstance(self.estimator, AerEstimator) and _has_controlled_parameters(circuit):
            # Aer's own binding skips the angles of controlled gates, and returns wrong values without an error.
            pubs = [(circuit.assign_parameters(row), observables) for row in table]
        else:
            pubs = [(circuit, observables, table[:, None])]
        results = self.estimator.run(pubs, precision=self.precision).result()
        return np.reshape([result.data.evs for result in results], (len(values), len(self.observables)))

    def _prepare(self, circuit: QuantumCircuit) -> tuple[Any, ...]:
        observables = self.observables
        if self.pass_manager is not None:
            circuit = self.pass_manager.run(circuit)
            observables = [observable.apply_layout(circuit.layout) for observable in observables]
        if isinstance(self.estimator, AerEstimator):
            circuit = _for_aer(circuit, self.estimator)
        return circuit, observables


class _Score(torch.autograd.Function):
    """Refuses a backward pass, which would otherwise skip the layers before this one without a word."""

    @staticmethod
    def forward(ctx: Any, inputs: torch.Tensor, weight: torch.Tensor, layer: EstimatorLayer) -> torch.Tensor:
        return torch.as_tensor(layer._expectations(inputs.numpy(force=True)), dtype=weight.dtype)

    @staticmethod
    def backward(ctx: Any, *cotangents: torch.Tensor) -> None:
        raise RuntimeError("EstimatorLayer only scores; train the QuantumLayer that it was made from.")


def on_estimator(
    model: torch.nn.Module,
    estimator: BaseEstimatorV2,
    pass_manager: PassManager | None = None,
    precision: float | None = None,
) -> torch.nn.Module:
    """A copy of `model`, in eval mode, with an `EstimatorLayer` for each `QuantumLayer` in it."""
    swaps: dict[int, Any] = {
        id(module): EstimatorLayer(module, estimator, pass_manager, precision)
        for module in model.modules()
        if isinstance(module, QuantumLayer)
    }
    if not swaps:
        raise ValueError(f"This {type(model).__name__} holds no QuantumLayer, so nothing would run on the estimator.")
    # The memo makes deepcopy put the stand-in wherever the model refers to a layer.
    return copy.deepcopy(model, swaps).eval()


def trained_circuit(layer: QuantumLayer) -> QuantumCircuit:
    """The layer's circuit with its present angles bound, and its inputs left as parameters."""
    angles = dict(zip(layer.weight_params, layer.weight.tolist(), strict=True))
    return layer.circuit.assign_parameters(angles, strict=False)


def draw(layer: QuantumLayer, output: str = "text", **options: Any) -> Any:
    """Draw the trained circuit. The arguments are those of `QuantumCircuit.draw`."""
    return trained_circuit(layer).draw(output, **options)


def to_qasm3(layer: QuantumLayer) -> str:
    """The trained circuit as OpenQASM 3. Its inputs are x0, x1, ... by column, zero-padded so that they sort."""
    circuit = trained_circuit(layer)
    if _encodes_amplitudes(circuit):
        raise ValueError(
            "OpenQASM 3 cannot leave amplitude encoding as an input. "
            "Bind one row in trained_circuit(layer), transpile it, and export that with qiskit.qasm3.dumps."
        )
    digits = len(str(len(layer.input_params) - 1))
    names = {parameter: Parameter(f"x{k:0{digits}}") for k, parameter in enumerate(layer.input_params)}
    # Qiskit writes a nested gate's body with the outer circuit's parameters, which are not in scope there.
    flat = _in_basis(circuit, [*get_standard_gate_name_mapping()])
    program = qasm3.dumps(flat.assign_parameters(names, strict=False), disable_constants=True)
    # Qiskit writes functions under its own names, not OpenQASM's.
    if lacking := re.search(r"\b(abs|sign|conj)\(", program):
        raise ValueError(f"OpenQASM 3 has no {lacking[1]} function; apply it to the inputs before the circuit.")
    return re.sub(r"\ba(sin|cos|tan)\(", r"arc\1(", program)


def _for_aer(circuit: QuantumCircuit, estimator: AerEstimator) -> QuantumCircuit:
    """Open only the gates that Aer lacks, so that the others keep their noise."""
    standard = get_standard_gate_name_mapping()
    circuit = _in_basis(circuit, [name for name in primitives.aer_gates(estimator) if name in standard])
    if (noise := primitives.aer_option(estimator, "noise_model")) is not None:
        noisy = set(noise.noise_instructions) - {"measure"}
        gates = {gate.label or gate.name for gate in circuit.data}
        if noisy and noisy.isdisjoint(gates):
            raise ValueError(
                f"The estimator's noise touches no gate of the circuit. Its errors are for {', '.join(sorted(noisy))}; "
                f"the circuit has {', '.join(sorted(gates))}. Pass a pass_manager for the model's basis gates."
            )
    return circuit


def _in_basis(circuit: QuantumCircuit, gates: list[str]) -> QuantumCircuit:
    if set(circuit.count_ops()) <= {*gates, "barrier"}:
        return circuit
    return transpile(circuit, basis_gates=gates, optimization_level=0)


def _has_controlled_parameters(circuit: QuantumCircuit) -> bool:
    return any(gate.is_controlled_gate() and gate.is_parameterized() for gate in circuit.data)


def _encodes_amplitudes(circuit: QuantumCircuit) -> bool:
    nested = [gate.operation for gate in circuit.data if not gate.is_standard_gate() and gate.is_parameterized()]
    if any(gate.name == "ParameterizedInitialize" for gate in nested):
        return True
    return any(_encodes_amplitudes(gate.definition) for gate in nested if getattr(gate, "definition", None))
