"""Experiment: how entangled the trained circuits' states are, on the validation rows."""

import numpy as np
import pandas as pd
import torch

from qhealth.evaluation.entanglement import entanglement_entropy, random_state_entropy
from qhealth.evaluation.ranking import Floats
from qhealth.evaluation.seeds import seed_mean
from qhealth.studies.icu.experiments.ablation_params import ControlSettings
from qhealth.studies.icu.experiments.output import write_experiment
from qhealth.studies.icu.experiments.variant_fits import Cohort
from qhealth.studies.icu.experiments.variants import default_hqml, default_setups
from qhealth.studies.icu.files import COHORT_FACTS, CohortFacts
from qhealth.studies.stage import param, run

_MAX_ROWS = 2000


def main() -> None:
    cohort, setups = Cohort.read(), default_setups(param("experiments.controls", ControlSettings).seeds)
    features, qubits = torch.tensor(cohort.rows.validation.features[:_MAX_ROWS]).double(), setups[0].circuit.qubits
    rng, cuts = np.random.default_rng(setups[0].seed), range(1, qubits)
    entropies: dict[tuple[str, int], list[Floats]] = {}
    for fitted in default_hqml(setups, cohort):
        assert fitted.trained
        network = fitted.trained.network().double()
        inputs, trained = network.circuit_inputs(features).numpy(), network.layer.weight.detach().numpy()
        for series, angles in ("trained", trained), ("untrained", rng.uniform(-1, 1, (len(inputs), len(trained)))):
            states = network.layer.simulator.states(inputs, angles)
            for cut in cuts:
                entropies.setdefault((series, cut), []).append(entanglement_entropy(states, cut))

    # How often each row falls in the sample itself, and then in each resample.
    counts = np.r_[
        np.ones((1, len(features))), rng.multinomial(len(features), [1 / len(features)] * len(features), 200)
    ]
    estimates = {key: seed_mean(np.array(rows) @ counts.T / len(features))[:3] for key, rows in entropies.items()}
    estimates |= {("random_state", cut): (random_state_entropy(cut, qubits - cut),) * 3 for cut in cuts}
    half = qubits // 2
    value, low, high = estimates["trained", half]
    write_experiment(
        "entanglement",
        title="Entanglement entropy in bits, between the first qubits and the rest",
        source=CohortFacts.read(COHORT_FACTS).source,
        x="cut",
        y="entropy",
        points=pd.DataFrame(
            [(*key, *row) for key, row in estimates.items()], columns=["series", "cut", "entropy", "low", "high"]
        ),
        verdict=f"The halves of the trained circuit share {value:.2f} bits of entanglement (95% CI {low:.2f} to "
        f"{high:.2f}), of at most {half}. Untrained angles give {estimates['untrained', half][0]:.2f}, and a random "
        f"state {estimates['random_state', half][0]:.2f}.",
        metrics={
            series: dict(zip(("entropy", "entropy_low", "entropy_high"), row, strict=True))
            for (series, cut), row in estimates.items()
            if cut == half
        },
    )


if __name__ == "__main__":
    run(main)
