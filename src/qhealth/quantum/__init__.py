"""Qiskit circuits, and a fast differentiable simulator for them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qhealth.quantum.engine.simulator import Simulator
    from qhealth.quantum.fidelity import FastFidelityKernel
    from qhealth.quantum.hardware import EstimatorLayer, draw, on_estimator, to_qasm3, trained_circuit
    from qhealth.quantum.layer import QuantumLayer
    from qhealth.quantum.qnn import FastEstimatorQNN

__all__ = [
    "EstimatorLayer",
    "FastEstimatorQNN",
    "FastFidelityKernel",
    "QuantumLayer",
    "Simulator",
    "draw",
    "on_estimator",
    "to_qasm3",
    "trained_circuit",
]

# Torch and Qiskit Machine Learning each take a second to import, and most programs need only one of them.
_MODULES = {
    "EstimatorLayer": "hardware",
    "FastEstimatorQNN": "qnn",
    "FastFidelityKernel": "fidelity",
    "QuantumLayer": "layer",
    "Simulator": "engine.simulator",
    "draw": "hardware",
    "on_estimator": "hardware",
    "to_qasm3": "hardware",
    "trained_circuit": "hardware",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
