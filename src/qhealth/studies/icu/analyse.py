"""Stage: calibration, decisions, paired comparisons, subgroups and the verdict, all from the test rows' risks."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from qhealth.evaluation.decisions import threshold_metrics
from qhealth.evaluation.delong import delong
from qhealth.evaluation.disclosure import fewest_of_an_outcome, pooled_groups
from qhealth.evaluation.goodness_of_fit import calibration_estimates, hosmer_lemeshow
from qhealth.evaluation.means import Mask, among, flattened
from qhealth.evaluation.net_benefit import decision_curve
from qhealth.evaluation.paired import brier_difference, reclassification
from qhealth.evaluation.ranking import Estimate
from qhealth.evaluation.subgroups import FEWEST_TO_MEASURE, fairness, group_metrics
from qhealth.models.manifest import read_manifest
from qhealth.progress import say
from qhealth.studies.icu.files import COHORT, COHORT_FACTS, MODELS, SPLIT, CohortFacts
from qhealth.studies.icu.groupings import groupings
from qhealth.studies.icu.held_out import HeldOut, read_test_risks
from qhealth.studies.icu.tables import write_table
from qhealth.studies.icu.verdict import icu_verdict
from qhealth.studies.metrics import write_metrics, write_plot
from qhealth.studies.stage import run

# The paper's rival, so that no subgroup's difference is against whichever model happened to do best there.
_REFERENCE = "xgboost"

Rows = list[dict[str, Any]]


def main() -> None:
    facts, test = CohortFacts.read(COHORT_FACTS), read_test_risks()
    thresholds = {name: read_manifest(MODELS / name).model["threshold"] for name in test.risks}
    groups = _groups(facts, test)
    tables = {
        "calibration": pd.DataFrame(_calibration(test)),
        "decisions": pd.DataFrame(_decisions(test, thresholds)),
        "pairs": pd.DataFrame(_pairs(test, thresholds)),
        "subgroups": pd.DataFrame(_subgroups(test, thresholds, groups) or {"grouping": [], "group": [], "model": []}),
        "fairness": pd.DataFrame(_fairness(test, thresholds, groups) or {"grouping": [], "model": []}),
    }
    for name, table in tables.items():
        write_table(name, table, facts.source)

    policies = test.risks | {"treat_all": np.ones(len(test.outcome)), "treat_none": np.zeros(len(test.outcome))}
    curves = [decision_curve(test.outcome, risk, test.patients).assign(model=name) for name, risk in policies.items()]
    points = pd.concat(curves)
    # Treating all loses without limit as the threshold rises, and would flatten every other curve in a plot.
    off_the_plot = (points["model"] == "treat_all") & (points["net_benefit"] < -test.outcome.mean() / 2)
    write_plot("icu_decision_curve", points[~off_the_plot], facts.source)

    verdict = icu_verdict(test, facts.source)
    # Apart from the headline figures, since `dvc metrics diff` pads every row to its longest value.
    summary = verdict.pop("summary")
    write_metrics("icu_verdict", verdict)
    write_metrics("icu_summary", {"source": facts.source, "summary": summary})
    say(summary)


def _calibration(test: HeldOut) -> Rows:
    keys = ("hosmer_lemeshow", "hosmer_lemeshow_groups", "hosmer_lemeshow_p")
    return [
        {"model": name}
        | calibration_estimates(test.outcome, risk, test.patients)
        | dict(zip(keys, hosmer_lemeshow(test.outcome, risk, test.patients), strict=True))
        for name, risk in test.risks.items()
    ]


def _decisions(test: HeldOut, thresholds: dict[str, float]) -> Rows:
    return [
        {"model": name, "threshold": threshold}
        | threshold_metrics(test.outcome, test.risks[name], threshold, test.patients)
        for name, threshold in thresholds.items()
    ]


def _pairs(test: HeldOut, thresholds: dict[str, float]) -> Rows:
    outcome, risks, patients = test
    flagged = {name: (risk >= thresholds[name]).astype(float) for name, risk in risks.items()}
    return [
        {"model": a, "other": b}
        | flattened(
            {"brier_difference": brier_difference(outcome, risks[a], risks[b], patients)}
            | reclassification(outcome, flagged[a], flagged[b], patients)
            | {"continuous_nri": reclassification(outcome, risks[a], risks[b], patients)["nri"]}
        )
        for a, b in combinations(risks, 2)
    ]


def _groups(facts: CohortFacts, test: HeldOut) -> dict[str, dict[str, Mask]]:
    is_test, groups = pd.read_parquet(SPLIT)["part"] == "test", {}
    for grouping, values in groupings(pd.read_parquet(COHORT), facts).items():
        pooled = pooled_groups(values[is_test], test.outcome, test.patients)
        groups[grouping] = {
            name: rows
            for name, rows in pooled.items()
            if fewest_of_an_outcome(rows, test.outcome, test.patients) >= FEWEST_TO_MEASURE
        }
        if len(groups[grouping]) < 2:
            say(f"Too few to compare by {grouping}: a group needs {FEWEST_TO_MEASURE} test patients of each outcome.")
    return groups


def _subgroups(test: HeldOut, thresholds: dict[str, float], groups: dict[str, dict[str, Mask]]) -> Rows:
    table = []
    for grouping, members in groups.items():
        for group, rows in members.items():
            outcome, patients = test.outcome[rows], among(test.patients, rows)
            for name, risk in test.risks.items():
                figures = group_metrics(outcome, risk[rows], thresholds[name], patients)
                if name != _REFERENCE:
                    lead = delong(outcome, risk[rows], test.risks[_REFERENCE][rows], patients)
                    figures |= flattened({"auroc_difference": Estimate(*lead[:3])})
                table.append({"grouping": grouping, "group": group, "model": name, **figures})
    return table


def _fairness(test: HeldOut, thresholds: dict[str, float], groups: dict[str, dict[str, Mask]]) -> Rows:
    return [
        {"grouping": grouping, "model": name}
        | fairness(test.outcome, risk, thresholds[name], members.values(), test.patients)
        for grouping, members in groups.items()
        if len(members) > 1
        for name, risk in test.risks.items()
    ]


if __name__ == "__main__":
    run(main)
