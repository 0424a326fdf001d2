"""From a table of compared variants to an experiment's verdict, metrics and plot."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from qhealth.evaluation.seeds import LEVEL
from qhealth.studies.icu.experiments.output import write_experiment
from qhealth.studies.icu.files import COHORT_FACTS, CohortFacts

_NOT_METRICS = ["label", "series", "model", "is_default", "params", "chosen"]


def write_ablation(name: str, title: str, table: pd.DataFrame, seeds: int, *, choose: bool = False) -> None:
    """With `choose`, the verdict names the HQML variant that did best on the validation rows."""
    hqml = table[table["model"] == "hqml"]
    sentences = _differences(hqml[~hqml["is_default"]])
    if choose:
        table = table.assign(chosen=table.index == hqml["validation_auroc"].idxmax())
        best = table[table["chosen"]].iloc[0]
        gain = (
            "the default" if best["is_default"] else f"whose test AUROC differs by {interval(best, 'auroc_difference')}"
        )
        sentences.insert(0, f"Validation rows favour {best['label']}, {gain}.")
    for model, rival in table[table["model"] != "hqml"].groupby("model", sort=False):
        ahead, behind = _clear(rival, "hqml_lead")
        sentences.append(f"HQML is above {model} at {_listed(ahead)}, and below it at {_listed(behind)}.")
    write_variants(name, title, table, " ".join(sentences), {"seeds": seeds})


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
    return f"{row[key]:+.3f} (95% CI {row[f'{key}_low']:+.3f} to {row[f'{key}_high']:+.3f})"


def _differences(variants: pd.DataFrame) -> list[str]:
    higher, lower = _clear(variants, "auroc_difference")
    sentences = [f"Test AUROC is above the default's for {_listed(higher)}, and below it for {_listed(lower)}."]
    if miscalibrated := [label for label in _clear(variants, "brier_difference")[0] if label not in lower]:
        sentences.append(f"The Brier score alone is worse for {_listed(miscalibrated)}.")
    return sentences


def _clear(rows: pd.DataFrame, key: str) -> tuple[list[str], list[str]]:
    """The rows in which this is above zero, and below zero, after Bonferroni's correction for their number."""
    names = rows["label"].astype(str) + (" " + rows["series"]).where(rows["series"] != rows["model"], "")
    significant = rows[f"{key}_p"] * len(rows) < LEVEL
    return list(names[significant & (rows[key] > 0)]), list(names[significant & (rows[key] < 0)])


def _listed(labels: Sequence[str]) -> str:
    return ", ".join(labels) or "none"
