"""Circuit diagrams."""

from typing import NamedTuple

import matplotlib
from matplotlib.figure import Figure
from qiskit import QuantumCircuit

from qhealth.report.content import Chart

_MOST_GATES = 160
# Gates in a row, and the inches that each takes.
_FOLD, _GATE_WIDTH = 21, 0.46
_FILLS = {"input": "#f9d9b3", "trained": "#c4e1f5"}


class Diagram(NamedTuple):
    """The circuit's inputs are named x."""

    name: str
    title: str
    note: str
    circuit: QuantumCircuit
    paper: str = ""


def circuit_chart(diagram: Diagram) -> Chart:
    note, gates = diagram.note, len(diagram.circuit)
    if gates > _MOST_GATES:
        note += f" Only the first {_MOST_GATES} of these {gates:,} gates are drawn."
    # Qiskit colours a gate by its label, so each label tells the gate's role, and is shown as its usual name.
    shown, texts, colours = QuantumCircuit(diagram.circuit.num_qubits), {}, {}
    for step in diagram.circuit.data[:_MOST_GATES]:
        gate = step.operation
        if step.is_parameterized():
            named = {parameter.name[0] for angle in gate.params for parameter in getattr(angle, "parameters", ())}
            role = "input" if "x" in named else "trained"
            gate = gate.to_mutable()
            gate.label = f"{role}_{gate.name}"
            texts[gate.label] = {"rx": "R_X", "ry": "R_Y", "rz": "R_Z", "p": "P"}.get(gate.name, "Encode")
            colours[gate.label] = (_FILLS[role], "#000000")
        shown.append(gate, [diagram.circuit.find_bit(qubit).index for qubit in step.qubits])
    style = {"name": "bw", "displaytext": texts, "displaycolor": colours}

    # Qiskit stretches a circuit to the figure's width, so a short one is drawn again on a narrower figure.
    figure, columns = _drawn(shown, style, _FOLD + 2)
    if columns < _FOLD:
        figure, _ = _drawn(shown, style, columns)
    return Chart(f"circuit_{diagram.name}", diagram.title, note, None, figure, diagram.paper)


def _drawn(circuit: QuantumCircuit, style: object, columns: float) -> tuple[Figure, float]:
    """The figure, and the columns that the circuit takes."""
    figure = Figure(figsize=(_GATE_WIDTH * columns, 3))
    axes = figure.add_axes((0, 0, 1, 1))
    # Qiskit writes its labels in mathtext. None is a user's.
    with matplotlib.rc_context({"text.parse_math": True}):
        circuit.draw("mpl", ax=axes, style=style, fold=_FOLD)
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    figure.set_figheight(figure.get_figwidth() * (top - bottom) / (right - left))
    return figure, right - left
