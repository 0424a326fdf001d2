"""Daily counts by area, made up from each region's published yearly total: the paper's equations 2 to 5."""

import numpy as np
import pandas as pd

from qhealth.features.heat.daily import Exposure, Grid, Weather, exposure, season_gaussian
from qhealth.features.heat.settings import SynthesisSettings, WeatherSettings

VULNERABILITY = ["ratio_age_65_plus", "share_agriculture", "share_construction"]
# The coefficients were fitted on anomalies below this. Coasts reach twice as much, where the exponential would explode.
_MAX_ANOMALY = 3.0


def intensity(heat: Exposure, season: Grid, vulnerability: Grid | float, settings: SynthesisSettings) -> Grid:
    """Equation 2, for one person: the season times a log-linear term, plus the heatwave kernel."""
    terms = (settings.today, heat.today), (settings.yesterday, heat.yesterday), (settings.recent, heat.recent)
    weather = sum(weight * np.minimum(anomaly, _MAX_ANOMALY) for weight, anomaly in terms)
    return np.asarray(season * np.exp(weather + vulnerability) + settings.heatwave_height * heat.kernel)


def synthesise(
    weather: Weather,
    normals: pd.DataFrame,
    residents: pd.DataFrame,
    profiles: pd.DataFrame,
    totals: pd.DataFrame,
    weather_settings: WeatherSettings,
    settings: SynthesisSettings,
    seed: int,
) -> Grid:
    """Events on the weather's grid, with NaN on each day that no total counts.

    A region's year sums to its total exactly, unless some of its people or days have no weather. Those keep their
    share of the total, which is then in no cell. Each region and year has a random stream of its own.
    """
    events = np.zeros(weather.tmax.shape, np.float32)
    # An area that straddles regions has a count only on the days that all of them count.
    parts_counted = np.zeros(weather.tmax.shape, np.int8)
    parts = residents[["area", "region", "year", "pop_total"]].merge(profiles[["area", "year", *VULNERABILITY]])
    parts = parts.assign(row=weather.areas.get_indexer(pd.Index(parts["area"])))
    published = totals.dropna(subset="events").set_index(["region", "year"]).to_dict("index")
    season = season_gaussian(weather.days, weather_settings.season)
    years, months = np.asarray(weather.days.year), np.asarray(weather.days.month)
    coefficients = np.array([getattr(settings, name) for name in VULNERABILITY])

    for region, in_region in parts.groupby("region"):
        rows = np.unique(in_region["row"][in_region["row"] >= 0])
        if not len(rows):
            continue
        heat = exposure(weather.of(weather.areas[rows]), normals, weather_settings)
        for year in in_region["year"].unique():
            if (total := published.get((region, year))) is None:
                continue
            everyone = in_region[in_region["year"] == year]
            here = everyone[everyone["row"] >= 0]
            first, last = total["first_month"], total["last_month"]
            days = np.flatnonzero((years == year) & (months >= first) & (months <= last))
            cells, local = np.ix_(here["row"], days), np.ix_(np.searchsorted(rows, here["row"]), days)

            shares = here[VULNERABILITY]
            vulnerability = (shares - shares.mean()).fillna(0).to_numpy() @ coefficients
            people = here[["pop_total"]].to_numpy()
            rate = intensity(
                Exposure._make(grid[local] for grid in heat), season[days], vulnerability[:, None], settings
            )
            known = ~np.isnan(rate)
            if not (people * known).any():
                continue
            calendar = pd.date_range(f"{year}-01-01", f"{year}-12-31")
            window = calendar[(calendar.month >= first) & (calendar.month <= last)]
            at_risk = everyone["pop_total"].sum() * season_gaussian(window, weather_settings.season).sum()
            rng = np.random.default_rng([seed, year, *str(region).encode()])
            coverage = (people * known * season[days]).sum() / at_risk
            events[cells] += _draw(int(total["events"]), np.nan_to_num(people * rate), coverage, settings, rng)
            parts_counted[cells] += known

    n_parts = parts[parts["row"] >= 0].groupby(["row", "year"]).size().unstack()
    needed = n_parts.reindex(index=range(len(events)), columns=np.unique(years)).fillna(-1).to_numpy(np.int8)
    events[parts_counted != needed[:, years - years.min()]] = np.nan
    return events


def _draw(total: int, mean: Grid, coverage: float, settings: SynthesisSettings, rng: np.random.Generator) -> Grid:
    """A negative binomial is a Poisson with a gamma rate, and Poisson counts with a given sum are multinomial."""
    rates = (mean * rng.gamma(settings.dispersion, size=mean.shape)).ravel()
    covered = rng.binomial(total, min(round(coverage, 9), 1))
    return rng.multinomial(covered, rates / rates.sum()).reshape(mean.shape).astype(np.float32)
