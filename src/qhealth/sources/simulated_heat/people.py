"""Who lives and works in each area. Small places are older and farm more, and every place ages."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qhealth.sources.simulated_heat.weather import Array

YEARS = range(2010, 2025)


@dataclass(frozen=True)
class People:
    """Counts with a row for each of `YEARS` and a column an area. `workers` adds an axis of the four sectors."""

    total: Array
    male: Array
    under_18: Array
    from_65: Array
    workers: Array


def draw_people(rng: np.random.Generator, areas: pd.DataFrame) -> People:
    size = len(areas)
    elapsed = np.array(YEARS)[:, None] - 2017
    urban = np.log10(areas["people"].to_numpy()) - 4.8
    total = np.round(areas["people"].to_numpy() * np.exp(rng.normal(0.004 + 0.003 * urban, 0.005) * elapsed))
    older = np.clip(rng.normal(0.185 - 0.03 * urban, 0.03), 0.09, 0.36) + 0.003 * elapsed
    young = np.clip(rng.normal(0.21, 0.015, size) - 0.5 * (older - 0.185), 0.1, 0.32)
    male = rng.normal(0.497 - 0.007 * urban, 0.008)

    # Agriculture, construction, industry and services, in the order of the employment table.
    usual = np.log([0.025, 0.07, 0.11, 0.79]) + np.outer(urban, [-1.1, -0.1, 0, 0.05])
    weights = np.exp(rng.normal(usual, [0.6, 0.2, 0.5, 0.05]) + rng.normal(0, 0.03, (len(YEARS), size, 4)))
    workers = (0.72 * total * (1 - older - young))[..., None] * weights / weights.sum(axis=2, keepdims=True)
    return People(total, np.round(total * male), np.round(total * young), np.round(total * older), np.round(workers))
