"""From a table of compared variants to an experiment's verdict, metrics and plot."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from qhealth.evaluation.seeds import LEVEL
from qhealth.studies.icu.experiments.output import write_experiment
from qhealth.studies.icu.files import COHORT_FACTS, CohortFacts

_NOT_METRICS = ["label", "series", "model", "is_default", "params", "chosen"]


def write_ablation(name: str, title: str, table: pd.DataFrame, seeds: int, *, choose: bool = False) -> None:
    """With `choose`, the verdict names the HQML variant that did best on the validation rows."""
    hqml, setting, sentences = table[table["model"] == "hqml"], name.replace("_", " "), []
    if choose:
        table = table.assign(chosen=table.index == hqml["validation_auroc"].idxmax())
        best = table[table["chosen"]].iloc[0]
        gain = f"whose test AUROC differs from the default's by {interval(best, 'auroc_difference')}"
        sentences.append(
            f"Validation rows favour {setting} = {best['label']}, {'the default' if best['is_default'] else gain}."
        )
    sentences += _differences(hqml[~hqml["is_default"]], setting)
    for model, rival in table[table["model"] != "hqml"].groupby("model", sort=False):
        leads = _clauses(rival, "hqml_lead", setting, str(model))
        sentences.append(f"HQML is {leads or f'not shown to differ from {model}'}.")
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


def _differences(variants: pd.DataFrame, setting: str) -> list[str]:
    clauses = _clauses(variants, "auroc_difference", setting, "the default's")
    sentences = [
        f"Test AUROC is {clauses}." if clauses else "No variant's test AUROC is shown to differ from the default's."
    ]
    brier_alone = (_signs(variants, "brier_difference") > 0) & (_signs(variants, "auroc_difference") >= 0)
    if brier_alone.any():
        sentences.append(f"The Brier score alone is worse {_where(variants, brier_alone, setting)}.")
    return sentences


def _signs(rows: pd.DataFrame, key: str) -> pd.Series:
    """1 or -1 where this is clearly above or below zero, after Bonferroni's correction for the rows, and else 0."""
    return (2 * (rows[key] > 0) - 1) * (rows[f"{key}_p"] * len(rows) < LEVEL)


def _clauses(rows: pd.DataFrame, key: str, setting: str, rival: str) -> str:
    sides = {"above": _signs(rows, key) > 0, "below": _signs(rows, key) < 0}
    return "; and ".join(
        f"{side} {rival} {_where(rows, which, setting)}" for side, which in sides.items() if which.any()
    )


def _where(rows: pd.DataFrame, which: pd.Series, setting: str) -> str:
    if len(rows) > 1 and which.all():
        return "at every setting"
    names = rows["label"].astype(str) + (" " + rows["series"]).where(rows["series"] != rows["model"], "")
    return f"for {setting} = {', '.join(names[which])}"
