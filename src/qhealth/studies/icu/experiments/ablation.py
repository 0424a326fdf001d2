"""From an experiment's variants to its verdict, metrics and plot."""

from collections.abc import Sequence

import pandas as pd

from qhealth.evaluation.means import LEVEL
from qhealth.studies.icu.experiments.ablation_params import Seeds
from qhealth.studies.icu.experiments.variant_output import interval, write_variants
from qhealth.studies.icu.experiments.variants import Variant, compare
from qhealth.studies.stage import param


def run_ablation(name: str, title: str, variants: Sequence[Variant], *, choose: bool = False) -> None:
    """With `choose`, the verdict names the HQML variant that did best on the validation rows."""
    seeds = param("experiments.ablation_seeds", Seeds)
    table = compare(variants, seeds)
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
