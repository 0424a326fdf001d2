"""The circuits that the report draws, built by the functions that built the models' own."""

from collections.abc import Iterator, Mapping

from qhealth.quantum.circuits import icu_circuit
from qhealth.quantum.leak_circuits import leak_ansatz, leak_feature_map
from qhealth.quantum.sequential import sequential_circuit
from qhealth.report.circuits import Diagram
from qhealth.report.content import Run, Settings
from qhealth.report.metrics import Metrics


def diagrams(metrics: Metrics, runs: Mapping[str, Run]) -> Iterator[Diagram]:
    if metrics.has("icu"):
        yield from _icu(runs["icu"].settings, "hybrid" in metrics.json("icu"))
    if metrics.has("leak_table"):
        yield from _leak(runs["leak"].settings, metrics.json("leak_table")["qnn_ra_bfgs"]["qubits"])
    if metrics.has("heat") and metrics.has("heat_data"):
        yield _heat(runs["heat"].settings, metrics.json("heat_data")["features"]["components"])


def _icu(settings: Settings, with_hybrid: bool) -> Iterator[Diagram]:
    design, depth, latent = settings["circuit"], settings["depth"], settings["encoder"]["latent"]
    qubits, feature_map = design["qubits"], design["feature_map"]
    # Amplitude encoding takes all its inputs at once, and so has no cycle to stand for the rest.
    whole = feature_map == "amplitude"
    circuit = icu_circuit(latent if whole else qubits, qubits, depth, feature_map, entangle=design["entangle"]).circuit
    cycles = "" if whole else f"This is the first of {-(-latent // qubits)} cycles, each with angles of its own. "
    head = settings["hqml"]["head"]
    note = (
        f"{cycles}A frozen autoencoder turns the features into {latent} latents, which enter by the {feature_map} map. "
        + (f"Z on each qubit feeds a layer of {head} units." if head else "The last qubit gives the risk.")
    )
    yield Diagram("hqml", "ICU mortality: HQML", note, circuit, "Figures 1 and 2")
    if with_hybrid:
        hybrid = settings["hybrid"]
        circuit = icu_circuit(hybrid["qubits"], hybrid["qubits"], depth, "angle").circuit
        note = (
            f"This is the first of {hybrid['uploads']} cycles. Each of the model's {hybrid['members']} members has "
            "such a circuit, and an encoder that is trained through it."
        )
        yield Diagram("hybrid", "ICU mortality: Hybrid", note, circuit)


def _leak(settings: Settings, qubits: int) -> Iterator[Diagram]:
    for name, title in ("real_amplitudes", "RealAmplitudes"), ("efficient_su2", "EfficientSU2"):
        circuit = leak_feature_map(qubits)
        circuit.barrier()
        circuit.compose(leak_ansatz(name, qubits, settings["depth"]), inplace=True)
        note = "A ZZ map with a qubit for each selected factor, and then the ansatz. Z is read on the first qubit."
        yield Diagram(f"leak_{name}", f"Anastomotic leak: QNN with {title}", note, circuit, "Section 2.2")


def _heat(settings: Settings, components: int) -> Diagram:
    circuit = sequential_circuit(components + 1, settings["max_qubits"], 1).circuit
    note = (
        f"This is the first of {settings['depth']} uploads of {components} principal components and the coding era, "
        "each with angles of its own. Z is read on each qubit."
    )
    return Diagram("qsm", "Heat illness: Quantum Sequential Model", note, circuit)
