"""Stage: from raw data, or from a user's table, to the cohort's rows."""

from qhealth.evaluation.disclosure import without_small_steps
from qhealth.progress import say
from qhealth.sources import icu_table
from qhealth.sources.icu import icu_cohort, label_of
from qhealth.sources.icu_choice import StudySource, TableSettings, WindowHours
from qhealth.studies.icu.files import COHORT, COHORT_FACTS, OUTCOME, CohortFacts
from qhealth.studies.metrics import write_metrics
from qhealth.studies.stage import Seed, in_checkout, param, run
from qhealth.writing import new_file, scratch_folder


def main() -> None:
    source: StudySource = param("icu.source", StudySource)
    say(f"Extracting the {source} cohort")
    if source == "table":
        settings = param("icu.table", TableSettings)
        outcome, window_hours = settings.outcome, None
        cohort = icu_table.read_cohort(in_checkout(param("icu.path", str)), settings)
    else:
        outcome, window_hours, path = OUTCOME, param("icu.window_hours", WindowHours), param("icu.path", str | None)
        with scratch_folder() as scratch:
            folder = scratch if source == "simulated" else in_checkout(path) if path else None
            cohort = icu_cohort(source, folder, window_hours, param("icu.simulated_patients", int), param("seed", Seed))
        source = label_of(source, folder)

    with new_file(COHORT) as draft:
        cohort.table.to_parquet(draft, index=False)
    facts = CohortFacts(
        source=source,
        outcome=outcome,
        window_hours=window_hours,
        inputs=cohort.inputs,
        series_inputs=cohort.series_inputs,
        severity_score=cohort.severity_score,
        subgroups=cohort.subgroups,
    )
    facts.write(COHORT_FACTS)
    had_outcome = cohort.table.groupby("subject_id")[OUTCOME].max()
    patients, deaths = len(had_outcome), had_outcome.sum()
    flow = without_small_steps(cohort.flow)
    write_metrics(
        "icu_cohort", {"source": source, "outcome": outcome, "patients": patients, "deaths": deaths, "flow": flow}
    )
    say(f"{patients:,} patients, {deaths:,} with the outcome ({outcome})")


if __name__ == "__main__":
    run(main)
