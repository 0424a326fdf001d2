"""Area-weeks from new daily weather, built just as a model's training rows were."""

import pandas as pd

from qhealth.features.heat.daily import MIN_BASELINE_DAYS, Weather, fit_normals
from qhealth.features.heat.people import profiles, workers
from qhealth.features.heat.settings import WeatherSettings
from qhealth.features.heat.weekly import weather_weeks

_NORMALS = ["hot_above", "warm_mean", "warm_sd"]


def new_weeks(
    climate: pd.DataFrame,
    population: pd.DataFrame,
    employment: pd.DataFrame,
    known: pd.DataFrame,
    settings: WeatherSettings,
    first_weekday: int,
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The rows, and the areas that have none, under the reason.

    `known` has the normals and latest profile of the model's own areas. Those normals always stand, since a new
    summer must be judged against the old climate. Population and employment that are given replace the profile.
    """
    weather = Weather.from_table(climate, first_weekday)
    years = set(weather.days.year)
    strangers = weather.of(weather.areas.difference(known.index))
    normals = pd.concat([known[_NORMALS], fit_normals(strangers, years, settings.heatwave.percentile)])

    stored = known.drop(columns=_NORMALS).rename(columns={"year": "as_of"}).reset_index()
    stored = stored.merge(pd.DataFrame({"year": sorted(years)}), how="cross").set_index(["area", "year"])
    gaps = ["population_gap_years", "employment_gap_years"]
    stored[gaps] = stored[gaps].add((stored.index.get_level_values("year") - stored.pop("as_of")).abs(), axis=0)
    people = profiles(population, employment, years).set_index(["area", "year"]).combine_first(stored)
    people.update(workers(employment, years))
    people = people.reset_index()

    peopled = pd.Index(people["area"].unique())
    too_new = f"it is new to the model, and has under {MIN_BASELINE_DAYS} days of May to September to learn its climate"
    left_out = {
        too_new: weather.areas.difference(normals.index),
        "it is new to the model, and has no population table": weather.areas.difference(peopled),
    }
    weather = weather.of(weather.areas.intersection(normals.index).intersection(peopled).sort_values())
    rows = pd.DataFrame({"area": []})
    if len(weather.areas):
        rows = weather_weeks(weather, normals, settings).drop(columns="events").merge(people, on=["area", "year"])
    season = f"it has no weather in months {settings.season.first_month} to {settings.season.last_month}"
    left_out[season] = weather.areas.difference(pd.Index(rows["area"].unique()))
    return rows, {reason: list(areas) for reason, areas in left_out.items() if len(areas)}
