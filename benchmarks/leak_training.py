"""Time the leak paper's 100 noisy training runs, and Aer on the same loss evaluations.

Run `python -m benchmarks.leak_training` from the repository's root.
"""

from collections.abc import Callable
from time import perf_counter

import numpy as np
from qiskit_aer import AerSimulator
from sklearn.model_selection import train_test_split

from qhealth.models.estimator import Rows
from qhealth.models.leak_settings import PAPER_QNNS, QnnSettings
from qhealth.models.qnn import Qnn, simulator_of
from qhealth.models.qnn_training import fit_qnns
from qhealth.quantum.noise import pauli_noise_model
from qhealth.sources.leak_published import reconstruct

FACTORS = ["dm", "smoking", "nocoil", "acsp"]
SETTINGS = QnnSettings(gate_error=0.05, shots=1024, number_span=0.25, evaluations=2000, calibration_weight=1)
RUNS, DEPTH = 10, 3
# Aer would need hours for every evaluation, so each of its figures is its best time for one, multiplied up.
AER_REPEATS = 3


def aer_expectations(model: Qnn, rows: np.ndarray, shots: int | None) -> Callable[[], np.ndarray]:
    """One call to Aer for all the rows, on every core, with the circuit built beforehand."""
    ours = simulator_of(model.circuit)
    circuit = ours.circuit.copy()
    if shots is None:
        circuit.save_expectation_value(ours.observables[0], circuit.qubits)
    else:
        circuit.measure_all()
    aer = AerSimulator(
        method="density_matrix", noise_model=pauli_noise_model(model.circuit.gate_error), max_parallel_experiments=0
    )
    values = np.c_[rows, np.tile(model.angles, (len(rows), 1))]
    binds = [dict(zip([*ours.input_params, *ours.weight_params], values.T.tolist(), strict=True))]

    def evaluate() -> np.ndarray:
        result = aer.run(circuit, parameter_binds=binds, shots=shots or 1).result()
        if shots is None:
            return np.array([result.data(row)["expectation_value"] for row in range(len(rows))])
        return np.array(
            [sum(n * (1 - 2 * int(bits[-1])) for bits, n in c.items()) / shots for c in result.get_counts()]
        )

    return evaluate


def time_aer(model: Qnn, rows: np.ndarray, shots: int | None) -> float:
    evaluate, seconds = aer_expectations(model, rows, shots), []
    for _ in range(AER_REPEATS):
        started = perf_counter()
        values = evaluate()
        seconds.append(perf_counter() - started)
    np.testing.assert_allclose(values, model.expectations(rows), atol=6 / np.sqrt(shots) if shots else 1e-9)
    return min(seconds)


def main() -> None:
    cohort = reconstruct(0.5, np.random.default_rng(0))
    table, _ = train_test_split(cohort, test_size=0.2, stratify=cohort["leak"], random_state=0)
    train = Rows.weighted(table[FACTORS].to_numpy(np.float32), table["leak"].to_numpy())

    started = perf_counter()
    by_design = fit_qnns(train, PAPER_QNNS, RUNS, DEPTH, SETTINGS, seed=0)
    ours = perf_counter() - started

    runs = [run for of_design in by_design.values() for run in of_design]
    models = {run.model.circuit: run.model for run in runs}
    spent = {circuit: sum(run.evaluations[-1] for run in runs if run.model.circuit == circuit) for circuit in models}
    distinct = np.unique(train.features, axis=0)
    print(f"{len(runs)} runs, {sum(spent.values()):,.0f} loss evaluations, {len(table)} reconstructed patients\n")
    print("| simulator | seconds | ratio |\n|---|---|---|")
    print(f"| qhealth, with its optimisers and the start of its workers | {ours:,.1f} | 1 |")
    for way, rows, shots in (
        (f"exact, on the {len(distinct)} distinct rows", distinct, None),
        (f"{SETTINGS.shots:,} shots for each patient", train.features, SETTINGS.shots),
    ):
        seconds = sum(spent[circuit] * time_aer(model, rows, shots) for circuit, model in models.items())
        print(f"| Aer, {way} (extrapolated) | {seconds:,.0f} | {seconds / ours:,.0f} |")


if __name__ == "__main__":
    main()
