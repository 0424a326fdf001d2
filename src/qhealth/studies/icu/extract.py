"""Stage: from raw data to one row a patient."""

from pathlib import Path
from tempfile import TemporaryDirectory

from qhealth.progress import say
from qhealth.sources.icu import icu_cohort
from qhealth.sources.icu_choice import Source, WindowHours
from qhealth.studies.icu.files import COHORT, COHORT_FACTS, OUTCOME, CohortFacts
from qhealth.studies.metrics import write_metrics
from qhealth.studies.stage import Seed, in_checkout, param, run


def main() -> None:
    source: Source = param("icu.source", Source)
    path: str | None = param("icu.path", str | None)
    window_hours: int = param("icu.window_hours", WindowHours)
    say(f"Extracting the {source} cohort")
    with TemporaryDirectory(prefix="qhealth-") as scratch:
        folder = Path(scratch) if source == "simulated" else in_checkout(path) if path else None
        cohort = icu_cohort(source, folder, window_hours, param("icu.simulated_patients", int), param("seed", Seed))

    cohort.table.to_parquet(COHORT, index=False)
    facts = CohortFacts(
        source=source,
        window_hours=window_hours,
        inputs=cohort.inputs,
        series_inputs=cohort.series_inputs,
        severity_score=cohort.severity_score,
    )
    facts.write(COHORT_FACTS)
    patients, deaths = len(cohort.table), cohort.table[OUTCOME].sum()
    write_metrics("icu_cohort", {"source": source, "patients": patients, "deaths": deaths, "flow": cohort.flow})
    say(f"{patients:,} patients, {deaths:,} deaths")


if __name__ == "__main__":
    run(main)
