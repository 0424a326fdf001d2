"""Stage: describe each risk factor on the whole cohort. No model uses any of this."""

import pandas as pd

from qhealth.evaluation.association import association, two_by_two
from qhealth.features.encoding import Feature
from qhealth.features.stepwise import candidate_factors, factor_names, select_factors
from qhealth.models.leak_settings import SelectionSettings
from qhealth.progress import say
from qhealth.studies.leak.files import COHORT, COHORT_FACTS, CohortFacts
from qhealth.studies.metrics import write_metrics
from qhealth.studies.stage import param, run

# The file goes into git, and a ratio on fewer patients would give their outcomes away.
_SMALLEST_GROUP = 10


def main() -> None:
    facts, table = CohortFacts.read(COHORT_FACTS), pd.read_parquet(COHORT)
    limits: SelectionSettings = param("leak.selection", SelectionSettings)
    selected = factor_names(select_factors(table, facts.factors, facts.outcome, limits.min_factors, limits.max_factors))
    factors = {}
    for name, feature in candidate_factors(facts.factors).items():
        known = table[table[feature.column].notna()]
        exposed, meaning = _exposure(known[feature.column], feature)
        counts = two_by_two(exposed.to_numpy(), known[facts.outcome].to_numpy())
        if counts.sum(axis=1).min() < _SMALLEST_GROUP:
            say(f"{name} is not reported: fewer than {_SMALLEST_GROUP} patients have it, or fewer lack it.")
            continue
        factors[name] = {
            "source": facts.source,
            "exposed": meaning,
            **association(counts),
            "selected": int(name in selected),
        }
    write_metrics("leak_factors", factors)
    say(f"Risk factors of the {facts.source} cohort")
    say(
        pd.DataFrame(list(factors.values()), list(factors)).drop(columns="source", errors="ignore").round(3).to_string()
    )


def _exposure(values: pd.Series, feature: Feature) -> tuple[pd.Series, str]:
    """Who counts as having the factor, and that in words. A number is cut at its median."""
    if feature.level is not None:
        return values == feature.level, feature.level
    if values.isin([0, 1]).all():
        return values == 1, "yes"
    median = values.median()
    return (values > median, f"above {median:g}") if median < values.max() else (values == median, f"{median:g}")


if __name__ == "__main__":
    run(main)
