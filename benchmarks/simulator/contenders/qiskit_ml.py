"""Qiskit Machine Learning's EstimatorQNN on Aer, exact, with its default parameter-shift gradients."""

import numpy as np
from qiskit_aer.primitives import EstimatorV2
from qiskit_machine_learning.neural_networks import EstimatorQNN

from benchmarks.simulator.job import Case, Step


def prepare(case: Case, rows: int) -> Step:
    options = {"method": "density_matrix", "noise_model": case.noise_model()} if case.error_rate else {}
    network = EstimatorQNN(
        circuit=case.circuit,
        estimator=EstimatorV2(options={"backend_options": options}),
        observables=case.observables,
        input_params=case.parameters("x"),
        weight_params=case.parameters("w"),
        input_gradients=True,
        default_precision=0,
    )
    inputs, weights, cotangent = case.batch(rows)

    def step() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        values = network.forward(inputs, weights)
        by_input, by_weight = network.backward(inputs, weights)
        return values, np.einsum("ro,roi->ri", cotangent, by_input), np.einsum("ro,row->w", cotangent, by_weight)

    return step
