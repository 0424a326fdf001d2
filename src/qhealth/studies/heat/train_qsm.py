"""Stage: train the Quantum Sequential Model under each loss, and the same without its circuit."""

from functools import partial

from qhealth.models.heat.qsm import fit_qsm
from qhealth.models.heat.settings import QsmSettings, Qubits
from qhealth.models.settings import Depth
from qhealth.studies.heat.train import train_models
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    fit = partial(
        fit_qsm,
        max_qubits=param("heat.max_qubits", Qubits),
        depth=param("model.depth", Depth),
        seed=param("seed", Seed),
    )
    squared = partial(fit, loss="squared", settings=param("heat.qsm", QsmSettings))
    poisson = partial(fit, loss="poisson", settings=param("heat.qsm_poisson", QsmSettings))
    train_models(
        {
            "qsm": squared,
            "qsm_poisson": poisson,
            "no_circuit": partial(squared, quantum=False),
            "no_circuit_poisson": partial(poisson, quantum=False),
        }
    )


if __name__ == "__main__":
    run(main)
