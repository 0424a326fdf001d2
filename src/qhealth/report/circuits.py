"""Circuit diagrams."""

from typing import TYPE_CHECKING, NamedTuple

import matplotlib
from matplotlib.figure import Figure

from qhealth.report.content import Chart

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

_MOST_GATES = 160
_FOLD = 21


class Diagram(NamedTuple):
    name: str
    title: str
    note: str
    circuit: "QuantumCircuit"
    paper: str = ""


def circuit_chart(diagram: Diagram) -> Chart:
    circuit, note = diagram.circuit, diagram.note
    if len(circuit) > _MOST_GATES:
        note += f" Only the first {_MOST_GATES} of these {len(circuit):,} gates are drawn."
        circuit = circuit.copy()
        del circuit.data[_MOST_GATES:]
    figure = Figure(figsize=(10.6, 3))
    axes = figure.add_axes((0, 0, 1, 1))
    # Qiskit writes its labels in mathtext. None is a user's.
    with matplotlib.rc_context({"text.parse_math": True}):
        circuit.draw("mpl", ax=axes, style="bw", fold=_FOLD)
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    figure.set_figheight(figure.get_figwidth() * (top - bottom) / (right - left))
    return Chart(f"circuit_{diagram.name}", diagram.title, note, None, figure, diagram.paper)
