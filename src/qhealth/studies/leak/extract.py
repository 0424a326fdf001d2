"""Stage: one row a patient, reconstructed from the paper's counts or read from the user's table."""

import numpy as np

from qhealth.errors import InputError
from qhealth.features.split import MIN_PATIENTS_PER_OUTCOME
from qhealth.progress import say
from qhealth.schema import Column
from qhealth.sources.factor_table import read_factor_table, without_rare_levels
from qhealth.sources.giveaway import gives_away
from qhealth.sources.leak_choice import LABELS, Correlation, Source
from qhealth.sources.leak_published import reconstruct
from qhealth.studies.leak.files import COHORT, COHORT_FACTS, CohortFacts
from qhealth.studies.leak.params import Event, Factors
from qhealth.studies.metrics import write_metrics
from qhealth.studies.stage import Seed, in_checkout, param, run
from qhealth.writing import write_whole


def main() -> None:
    source: Source = param("leak.source", Source)
    outcome, names = param("leak.outcome", str), param("leak.factors", Factors)
    if source == "published":
        overlap = param("leak.overlap", Correlation)
        table = reconstruct(overlap, np.random.default_rng(param("seed", Seed)))[[*names, outcome]]
        factors = tuple(Column(name=name, kind="flag") for name in names)
        say("This cohort is reconstructed from the paper's counts. Its rows are not the real patients.")
    else:
        overlap, path, event = None, in_checkout(param("leak.path", str)), param("leak.event", Event)
        table, factors = read_factor_table(
            path,
            outcome,
            None if event is None else str(event),
            names,
            param("leak.categories", list[str]),
            param("leak.numbers", list[str]),
        )

    patients, events = len(table), table[outcome].sum()
    if min(events, patients - events) < MIN_PATIENTS_PER_OUTCOME:
        raise InputError(
            f"The cohort is too small to train on: it has {patients:,} patients, {events:,} of them with the outcome. "
            f"It needs at least {MIN_PATIENTS_PER_OUTCOME} with the outcome and {MIN_PATIENTS_PER_OUTCOME} without."
        )
    table, factors = without_rare_levels(table, factors)
    for factor in factors:
        if gives_away(table[factor.name], table[outcome]):
            raise InputError(f"{factor.name} gives the outcome away, so it cannot be a factor. Leave it out.")
        levels = f" of {', '.join(factor.levels)}" if factor.levels else ""
        say(f"{factor.name}: a {factor.kind}{levels}; {table[factor.name].isna().sum():,} missing or too rare")
    write_whole(COHORT, table.to_parquet(index=False))
    CohortFacts(source=LABELS[source], outcome=outcome, factors=factors, overlap=overlap).write(COHORT_FACTS)
    write_metrics("leak_cohort", {"source": LABELS[source], "patients": patients, "events": events})
    say(f"{patients:,} patients, {events:,} with the outcome")


if __name__ == "__main__":
    run(main)
