"""Where the simulated areas lie, and their climates. Figures are rough likenesses of the real places, not data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qhealth.sources.heat.geography import COMARQUES


@dataclass(frozen=True)
class State:
    """Temperatures are in °C. `dryness` is how far the summer dew point lies below the night's minimum."""

    name: str
    counties: int
    latitudes: tuple[float, float]
    longitudes: tuple[float, float]
    july_tmax: float
    january_tmax: float
    daily_range: float
    dryness: float
    spread_between_counties: float
    summer_swings: float
    median_people: int


STATES = {
    "06": State("California", 58, (33.0, 41.5), (-123.0, -116.5), 31.5, 14.0, 15.0, 4.0, 4.5, 3.0, 180_000),
    "08": State("Colorado", 64, (37.2, 40.8), (-108.8, -102.3), 29.0, 4.0, 17.0, 5.0, 3.5, 3.0, 20_000),
    "12": State("Florida", 67, (25.8, 30.8), (-84.0, -80.3), 33.0, 20.5, 10.0, 0.0, 0.6, 1.4, 120_000),
    "35": State("New Mexico", 33, (32.0, 36.8), (-108.8, -103.3), 32.5, 10.0, 17.0, 7.0, 3.0, 2.5, 27_000),
    "36": State("New York", 62, (40.7, 44.8), (-79.3, -73.4), 27.5, 0.5, 11.5, 0.0, 1.5, 3.2, 95_000),
    "37": State("North Carolina", 100, (34.2, 36.4), (-83.5, -76.2), 31.5, 10.5, 11.5, 0.0, 1.6, 2.5, 55_000),
    "41": State("Oregon", 36, (42.2, 45.9), (-123.9, -117.3), 28.0, 7.0, 16.0, 2.0, 3.0, 3.8, 45_000),
}

# Latitude, longitude and altitude of each comarca's main town, and its thousands of people, in the order of the codes.
_COMARQUES = (
    *((41.3, 1.3, 220, 45), (42.3, 3.0, 40, 140), (41.3, 1.7, 220, 110), (42.4, 1.5, 690, 20), (42.4, 0.7, 840, 4)),
    *((41.6, 1.6, 310, 120), (41.7, 1.8, 240, 180), (41.2, 1.1, 120, 190), (40.8, 0.5, 10, 80), (42.0, 3.0, 40, 135)),
    *((41.4, 2.0, 30, 820), (41.2, 1.5, 50, 105), (41.4, 2.2, 20, 2250), (42.1, 1.8, 700, 40), (42.4, 1.9, 1200, 18)),
    *((41.4, 1.2, 350, 20), (41.2, 1.7, 20, 150), (41.5, 0.9, 300, 19), (42.2, 2.5, 440, 58), (42.0, 2.8, 70, 190)),
    *((41.5, 2.4, 30, 450), (40.7, 0.6, 10, 68), (41.8, 0.8, 230, 39), (41.9, 2.3, 480, 155), (42.2, 0.9, 470, 13)),
    *((42.4, 1.1, 690, 7), (41.6, 0.9, 250, 37), (42.1, 2.8, 170, 32), (41.1, 0.8, 360, 9), (41.1, 0.6, 40, 22)),
    *((42.2, 2.2, 690, 25), (41.7, 1.3, 550, 22), (41.6, 0.6, 160, 210), (41.9, 2.7, 140, 170), (42.0, 1.5, 670, 14)),
    *((41.1, 1.2, 70, 255), (41.1, 0.4, 360, 11), (41.6, 1.1, 370, 36), (42.7, 0.8, 970, 10), (41.5, 2.1, 230, 920)),
    *((41.6, 2.3, 150, 405), (41.8, 2.1, 720, 13), (42.0, 2.0, 710, 6)),
)


def draw_counties(rng: np.random.Generator, most_per_state: int | None) -> pd.DataFrame:
    """One row a county, indexed by FIPS code."""
    tables = []
    for code, state in STATES.items():
        count = min(state.counties, most_per_state or state.counties)
        warmth = np.clip(rng.normal(size=count), -2.2, 2.2) * state.spread_between_counties
        columns = {
            "region": code,
            "latitude": rng.uniform(*state.latitudes, count).round(4),
            "longitude": rng.uniform(*state.longitudes, count).round(4),
            "july_tmax": state.july_tmax + warmth,
            "january_tmax": state.january_tmax + 0.6 * warmth + rng.normal(0, 1.5, count),
            "daily_range": state.daily_range + 0.3 * warmth + rng.normal(0, 1, count),
            "dryness": np.maximum(state.dryness * (1 + 0.1 * warmth), 0),
            "summer_swings": state.summer_swings,
            "people": np.clip(state.median_people * rng.lognormal(0, 1.3, count), 1_000, 9e6),
        }
        tables.append(pd.DataFrame(columns, index=[f"{code}{2 * number + 1:03}" for number in range(count)]))
    return pd.concat(tables)


def comarques() -> pd.DataFrame:
    """The counties' columns, and `altitude`. Summers are hotter and drier inland, and cooler higher up."""
    latitude, longitude, altitude, thousands = np.array(_COMARQUES).T
    # The coast runs north-east from the Ebre's delta.
    inland = np.clip(latitude - 40.85 - 0.33 * (longitude - 0.7), 0, 0.7) / 0.7
    columns = {
        "region": [province for _, province in COMARQUES.values()],
        "latitude": latitude,
        "longitude": longitude,
        "altitude": altitude,
        "july_tmax": 30 + 4 * inland - 0.006 * altitude,
        "january_tmax": 14.5 - 2.5 * inland - 0.004 * altitude,
        "daily_range": 9 + 6.5 * inland,
        "dryness": 0.5 + 2.5 * inland,
        "summer_swings": 2 + inland,
        "people": 1000 * thousands,
    }
    return pd.DataFrame(columns, index=list(COMARQUES))
