"""From one country's tidy tables to its area-weeks, with their target."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from qhealth.errors import InputError
from qhealth.features.heat.daily import MIN_BASELINE_DAYS, fit_normals
from qhealth.features.heat.observed import observed_events
from qhealth.features.heat.people import profiles, residents
from qhealth.features.heat.records import Records
from qhealth.features.heat.settings import SynthesisSettings, WeatherSettings
from qhealth.features.heat.synthesis import synthesise
from qhealth.features.heat.weekly import weather_weeks

_NO_CLIMATE = f"under {MIN_BASELINE_DAYS} summer days of baseline weather, or the same maximum on all"


@dataclass(frozen=True)
class AreaWeeks:
    """`areas` has each area's normals and latest profile. `left_out` lists the areas with no row, under the reason."""

    rows: pd.DataFrame
    areas: pd.DataFrame
    left_out: dict[str, list[str]]


class NoAreaError(InputError):
    """No area has all that a row needs."""


def harmonise(
    records: Records,
    years: Collection[int],
    baseline: Collection[int],
    settings: WeatherSettings,
    synthesis: SynthesisSettings,
    seed: int,
    *,
    widen_baseline: bool = False,
) -> AreaWeeks:
    """Rows for those years. `events` is observed if the tables have such counts, else synthesised, else NaN.

    With `widen_baseline`, an area with too little weather in the baseline years takes its climate from all that it has.
    """
    weather = records.weather
    normals = fit_normals(weather, baseline, settings.heatwave.percentile)
    if widen_baseline:
        rest = weather.of(weather.areas.difference(normals.index))
        normals = pd.concat([normals, fit_normals(rest, set(weather.days.year), settings.heatwave.percentile)])
    people = profiles(records.population, records.employment, years)
    peopled = pd.Index(people["area"].unique())
    left_out = {
        "no weather": peopled.union(pd.Index(records.observed["area"].unique())).difference(weather.areas),
        "no population": weather.areas.difference(peopled),
        _NO_CLIMATE: weather.areas.intersection(peopled).difference(normals.index),
    }
    weather = weather.of(normals.index.intersection(peopled).sort_values())
    if weather.areas.empty:
        reasons = "; ".join(f"{len(areas):,} with {reason}" for reason, areas in left_out.items() if len(areas))
        raise NoAreaError(f"No area of {records.country} can be used: {reasons}. Do the tables share their area codes?")

    if len(records.observed):
        events = observed_events(weather, records.observed)
    else:
        parts = residents(records.population, years)
        events = synthesise(weather, normals, parts, people, records.events, settings, synthesis, seed)
    rows = weather_weeks(weather, normals, settings, events).merge(people, on=["area", "year"])
    # Part of a week has no count of its own where only whole weeks were counted.
    by_the_week = rows["area"].isin(records.observed["area"][records.observed["days"] == 7])
    rows["events"] = rows["events"].mask(by_the_week & (rows["days"] < 7))

    left_out["no weather in the years studied"] = weather.areas.difference(pd.Index(rows["area"].unique()))
    latest = people[people["year"] == max(years)].set_index("area")
    return AreaWeeks(
        rows,
        latest.join(normals, how="inner"),
        {reason: sorted(areas) for reason, areas in left_out.items() if len(areas)},
    )
