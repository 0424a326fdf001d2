"""The leak study's models, and what can be set about them. Checking params loads none of the models themselves."""

from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from qhealth.limits import Count, Positive, TwoOrMore
from qhealth.models.settings import Shots
from qhealth.schema import Record

# A density matrix holds 4^n numbers: each further qubit costs five times the time, and at 8 a study takes hours.
MAX_QUBITS = 8

Ansatz = Literal["real_amplitudes", "efficient_su2"]
Optimizer = Literal["bfgs", "slsqp", "cma", "cobyla", "spsa"]
Folds = TwoOrMore


class QnnDesign(NamedTuple):
    ansatz: Ansatz
    optimizer: Optimizer
    fitted_link: bool = True
    calibration_aware: bool = False


_ANSATZES: dict[str, Ansatz] = {"ra": "real_amplitudes", "su2": "efficient_su2"}
_OPTIMIZERS: tuple[Optimizer, ...] = ("bfgs", "slsqp", "cma", "cobyla", "spsa")

PAPER_QNNS = {
    f"qnn_{short}_{optimizer}": QnnDesign(ansatz, optimizer)
    for short, ansatz in _ANSATZES.items()
    for optimizer in _OPTIMIZERS
}
# The variants change the configuration that the paper ranks first.
QNNS = PAPER_QNNS | {
    "qnn_literal_link": PAPER_QNNS["qnn_su2_bfgs"]._replace(fitted_link=False),
    "qnn_calibration_aware": PAPER_QNNS["qnn_su2_bfgs"]._replace(calibration_aware=True),
}
QUANTUM_SVM = "quantum_svm"
CLASSICAL = ("logistic", "adaboost", "lda", "naive_bayes", "mlp")


class SelectionSettings(Record):
    min_factors: TwoOrMore
    max_factors: Count | None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.max_factors is not None and self.max_factors < self.min_factors:
            raise ValueError("max_factors must be at least min_factors")
        return self


class QnnSettings(Record):
    gate_error: Annotated[float, Field(ge=0, le=0.75)]
    shots: Shots | None
    number_span: Positive
    evaluations: Count
    # A loss near the largest float would overflow inside the optimisers, where COBYLA then never returns.
    calibration_weight: Annotated[float, Field(gt=0, le=1e6)]
