"""Small made-up tidy tables, and settings to harmonise them with."""

import numpy as np
import pandas as pd

from qhealth.features.heat.dataset import build_dataset
from qhealth.features.heat.harmonise import harmonise
from qhealth.features.heat.records import Records
from qhealth.features.heat.settings import (
    Heatwave,
    ReductionSettings,
    Season,
    SynthesisSettings,
    WeatherSettings,
    YearSettings,
)
from qhealth.sources.heat.tables import CLIMATE, EMPLOYMENT, EVENTS, OBSERVED, POPULATION, SECTORS, HeatTables

SUMMER = WeatherSettings(
    season=Season(first_month=5, last_month=9, peak_day=196, spread_days=44),
    heatwave=Heatwave(percentile=95, min_days=3, decay_per_day=0.2),
    acclimatisation_half_life_days=11,
)
ALL_YEAR = SUMMER.model_copy(update={"season": SUMMER.season.model_copy(update={"first_month": 1, "last_month": 12})})
SYNTHESIS = SynthesisSettings(
    today=1.3,
    yesterday=0.3,
    recent=-0.7,
    ratio_age_65_plus=3,
    share_agriculture=2,
    share_construction=2,
    heatwave_height=1,
    dispersion=6,
)
SPLIT = YearSettings(test=2, validate_every=4, baseline_first=None, baseline_last=None, catalonia=2)
REDUCTION = ReductionSettings(leave_out=[], max_correlation=0.95, variance=0.98)
YEARS = range(2013, 2021)
COUNTIES = {"06001": "06", "06003": "06", "06005": "06", "06007": "06", "41001": "41", "41003": "41"}
COMARQUES = {"13": "08", "20": "17", "34": "17"}


def made_up_tables(country="us", areas=None, years=YEARS, warmer=None, seed=0):
    """`areas` maps each area to its region, and `warmer` some regions to an offset in °C."""
    areas = areas or (COUNTIES if country == "us" else COMARQUES)
    rng = np.random.default_rng([seed, len(country)])
    days = pd.date_range(f"{years[0]}-01-01", f"{years[-1]}-12-31", unit="s")
    shape = len(areas), len(days)
    spells = pd.DataFrame(rng.normal(0, 7, shape).T).ewm(alpha=0.35).mean().to_numpy().T
    offset = np.array([(warmer or {}).get(region, 0) for region in areas.values()])[:, None]
    tmax = 20 + offset + 9 * np.cos((days.day_of_year.to_numpy() - 200) / 58.1) + spells
    climate = pd.DataFrame(
        {
            "area": pd.Categorical.from_codes(np.arange(len(areas)).repeat(len(days)), list(areas)),
            "date": np.tile(days, len(areas)),
            "tmax_c": tmax.ravel(),
            "tmin_c": (tmax - rng.uniform(6, 14, shape)).ravel(),
        }
    )
    people = pd.DataFrame({"area": list(areas), "region": list(areas.values()), "year": years[1]})
    people["pop_total"] = total = rng.integers(50_000, 900_000, len(areas))
    people[["pop_male", "pop_female"]] = rng.dirichlet([200, 200], len(areas)) * total[:, None]
    people[["pop_age_0_17", "pop_age_18_64", "pop_age_65_plus"]] = (
        rng.dirichlet([20, 60, 20], len(areas)) * total[:, None]
    )
    jobs = people[["area", "year"]].join(pd.DataFrame(rng.integers(500, 9000, (len(areas), 4)), columns=SECTORS))
    totals = pd.MultiIndex.from_product([sorted(set(areas.values())), years], names=["region", "year"]).to_frame(False)
    first, last = (5, 9) if country == "us" else (1, 12)
    totals = totals.assign(events=rng.integers(300, 400, len(totals)), first_month=first, last_month=last)
    return HeatTables(
        country,
        CLIMATE.typed(climate),
        POPULATION.typed(people),
        EMPLOYMENT.typed(jobs),
        EVENTS.typed(totals),
        OBSERVED.empty(),
    )


def weeks_of(tables, settings=SUMMER, seed=0):
    return harmonise(Records.of(tables), YEARS, YEARS[:4], settings, SYNTHESIS, seed)


def dataset_of(us, catalonia, n_states=5):
    return build_dataset(Records.of(us), Records.of(catalonia), n_states, SPLIT, SUMMER, SYNTHESIS, REDUCTION, seed=0)
