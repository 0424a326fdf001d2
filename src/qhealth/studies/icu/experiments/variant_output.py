"""A table of compared variants, as an experiment's files and as words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from qhealth.studies.icu.experiments.output import write_experiment
from qhealth.studies.icu.experiments.wording import with_interval
from qhealth.studies.icu.files import COHORT_FACTS, CohortFacts

_NOT_METRICS = ["label", "series", "model", "is_default", "params", "chosen"]


def write_variants(name: str, title: str, table: pd.DataFrame, verdict: str, metrics: Mapping[str, Any]) -> None:
    by_series = {
        str(series): {
            str(row["label"]): row.drop(_NOT_METRICS, errors="ignore").dropna().to_dict() for _, row in rows.iterrows()
        }
        for series, rows in table.groupby("series", sort=False)
    }
    write_experiment(
        name,
        title=title,
        source=CohortFacts.read(COHORT_FACTS).source,
        x=name,
        y="auroc",
        points=table.rename(columns={"label": name, "auroc_low": "low", "auroc_high": "high"}),
        verdict=verdict,
        metrics={**metrics, **by_series},
    )


def interval(row: pd.Series, key: str) -> str:
    return with_interval(row[key], row[f"{key}_low"], row[f"{key}_high"])
