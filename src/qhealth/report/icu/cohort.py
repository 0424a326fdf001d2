"""Who is in the ICU cohort."""

from collections.abc import Iterator

import pandas as pd

from qhealth.report.content import Exhibit, Table
from qhealth.report.metrics import Metrics
from qhealth.report.source import Source
from qhealth.report.words import ABSENT, heading, number, p_value

_GROUPS = {"overall": "All", "without": "Without the outcome", "with": "With the outcome"}


def flow(metrics: Metrics) -> Iterator[Exhibit]:
    steps = metrics.points("tables/icu_flow", "step")
    cells = steps.set_index("step")[["stays", "excluded", "events"]].map(number, spec=",.0f")
    cells = cells.rename(index=heading, columns=heading).rename_axis("Step")
    note = "The stays left after each step of selection, and then those in each part of the split."
    yield Table("Cohort flow", note, Source.of(steps), cells, "Section 3.1")


def baseline(metrics: Metrics) -> Iterator[Exhibit]:
    rows = metrics.points("tables/icu_baseline", "variable", "level", "unit")
    cells = pd.DataFrame({label: [_summary(row, key) for _, row in rows.iterrows()] for key, label in _GROUPS.items()})
    cells["Missing"] = rows["missing"].map(lambda share: number(share, ".1%"))
    cells["SMD"] = rows["smd"].map(lambda difference: number(difference, ".2f"))
    cells["p"] = rows["p"].map(p_value)
    names = [
        name + f": {level}" * bool(level) + f" ({unit})" * bool(unit)
        for name, level, unit in zip(rows["variable"], rows["level"], rows["unit"], strict=True)
    ]
    note = "Mean ± standard deviation, or share. SMD is the standardised difference. Small cells are withheld."
    cells = cells.set_axis(pd.Index(names, name="Variable"))
    yield Table("Baseline characteristics", note, Source.of(rows), cells, "Table 1", folded=len(rows) > 20)


def _summary(row: pd.Series, group: str) -> str:
    if row["statistic"] != "mean":
        return number(row[group], ".1%" if row["statistic"] == "share" else ",.0f")
    if pd.isna(row[group]):
        return ABSENT
    spec = ",.0f" if row["overall_sd"] >= 100 else ",.1f" if row["overall_sd"] >= 1 else ",.2f"
    return f"{number(row[group], spec)} ± {number(row[f'{group}_sd'], spec)}"
