"""Stage: the cohort's flow and its baseline table."""

import json

import pandas as pd

from qhealth.evaluation.baseline import baseline_table
from qhealth.schema import Column
from qhealth.studies.icu.files import COHORT, COHORT_FACTS, OUTCOME, SPLIT, CohortFacts
from qhealth.studies.icu.tables import write_table
from qhealth.studies.metrics import METRICS
from qhealth.studies.stage import run


def main() -> None:
    facts, cohort = CohortFacts.read(COHORT_FACTS), pd.read_parquet(COHORT)
    write_table("flow", _flow(cohort[OUTCOME]), facts.source)

    # One row a patient, drawn at random where they have several, so that the counts and tests are of people.
    people = cohort.sample(frac=1, random_state=0).drop_duplicates("subject_id")
    columns = list(dict.fromkeys([*facts.inputs, *facts.subgroups, *filter(None, [facts.severity_score])]))
    for index, column in enumerate(columns):
        if facts.source == "table" and column.levels and column not in facts.subgroups:
            columns[index], people[column.name] = _numbered(column, people[column.name])
    write_table("baseline", baseline_table(people, columns, people[OUTCOME].to_numpy()), facts.source)


def _flow(outcome: pd.Series) -> pd.DataFrame:
    left = pd.Series(json.loads((METRICS / "icu_cohort.json").read_bytes())["flow"])
    selection = pd.DataFrame({"stays": left, "excluded": left.shift() - left})
    parts = outcome.groupby(pd.read_parquet(SPLIT)["part"]).agg(stays="size", events="sum")
    return pd.concat([selection, parts.loc[["train", "validation", "test"]]]).astype("Int64").reset_index(names="step")


def _numbered(column: Column, values: pd.Series) -> tuple[Column, pd.Series]:
    """A user's categories may be surgeons or streets, so their text stays out of git unless they are subgroups."""
    numbers = {level: f"level {number}" for number, level in enumerate(column.levels, start=1)}
    return column.model_copy(update={"levels": tuple(numbers.values())}), values.map(numbers)


if __name__ == "__main__":
    run(main)
