"""External validation of a heat model: how it does on other areas' or years' counts."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.evaluation.drift import drift
from qhealth.evaluation.figures import as_table, figures_from
from qhealth.evaluation.heat.performance import count_performance
from qhealth.evaluation.heat.resampling import BLOCK_WEEKS, Resamples, with_intervals
from qhealth.evaluation.ranking import Estimate
from qhealth.features.heat.columns import POP_TOTAL
from qhealth.models.heat.bundle import CountModel
from qhealth.models.heat.scoring import KEYS, score_checked_weeks
from qhealth.models.input_summary import InputSummary
from qhealth.schema import Column
from qhealth.sources.heat import cells
from qhealth.sources.table_file import read_table
from qhealth.sources.table_values import parse_columns


def validate_counts(
    model: CountModel,
    path: Path,
    development: Mapping[str, float],
    *,
    outcome: str | None = None,
    resamples: int = 1000,
    seed: int = 42,
) -> pd.DataFrame:
    """A row for each `Figure`. Drift covers every row of the table, and the rest those with a forecast and a count."""
    inputs, count = model.description.inputs, Column(name=outcome or "events", low=0)
    file = read_table(path, [*KEYS, *(column.name for column in inputs), count.name])
    if file.cells.empty:
        raise InputError(f"{file.path} has no rows below its header.")
    rows, events = parse_columns(file, inputs), cells.numbers(file, [count])[count.name]
    cells.check_whole(file, events)
    weeks = pd.DataFrame({"area": cells.codes(file, "area"), "week_start": cells.dates(file, "week_start")})
    if (again := weeks.duplicated()).any():
        raise file.error(again.rename("week_start"), "is given for this area a second time")
    forecast = score_checked_weeks(model, rows)
    usable = forecast["expected_events"].notna() & events.notna()
    areas = weeks["area"][usable].nunique()
    if areas < 2 and weeks["week_start"][usable].nunique() <= BLOCK_WEEKS:
        raise InputError(
            f"{file.path}: {usable.sum():,} rows have both a forecast and a count. Intervals need two areas, or more "
            f"than {BLOCK_WEEKS} weeks."
        )
    measured = count_performance(weeks.assign(events=events)[usable], forecast[usable], resamples, seed)

    def mean_of(values: pd.Series) -> Estimate:
        drawn = Resamples(weeks.loc[values.index], resamples, np.random.default_rng(seed))
        found = with_intervals({"": drawn.mean(values.to_numpy(float))})
        return Estimate(*(found.get(end, np.nan) for end in ("", "_low", "_high")))

    summaries = {
        name: InputSummary(missing=0, typical=scale.mean, mean=scale.mean, sd=scale.sd)
        for name, scale in model.description.preparation.reduction.scales.items()
    }
    # The model's mean and spread of populations are those of their logarithms.
    on_model_scale = rows.assign(**{POP_TOTAL.name: np.log(rows[POP_TOTAL.name])})
    counts = {"rows": len(rows), "scored": measured.rows, "areas": areas, "events": measured.events}
    return as_table(
        [
            *figures_from("sample", counts, counts, {}),
            *figures_from("discrimination", ["d2", "mae"], measured.figures, development),
            *figures_from("calibration", ["observed_to_expected", "interval_coverage"], measured.figures, development),
            *drift(on_model_scale, summaries, model.unseen(rows), mean_of),
        ]
    )
