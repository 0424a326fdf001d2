"""From weather stations to comarques."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from qhealth.sources.heat.meteocat import Station
from qhealth.sources.heat.tables import CLIMATE, drop_inverted

# People live in the valleys. A station this far above its comarca's lowest is about 3 °C cooler than they are.
MOST_METRES_ABOVE_LOWEST = 500


def to_comarques(days: pd.DataFrame, stations: Mapping[str, Station], notes: list[str]) -> pd.DataFrame:
    """The climate table: each day's mean over a comarca's stations. `days` has `station`, `date` and values."""
    reporting = [stations[code] for code in sorted(days["station"].unique())]
    days = days.reindex(columns=["station", "date", *CLIMATE.value_names])
    drop_inverted(days)
    by_station = dict(iter(days.groupby("station")))
    tables, too_high = [], []
    for comarca in sorted({station.comarca for station in reporting}):
        members = [station for station in reporting if station.comarca == comarca]
        ceiling = np.fmin.reduce([station.altitude_m for station in members]) + MOST_METRES_ABOVE_LOWEST
        too_high += [station for station in members if station.altitude_m > ceiling]
        series = [by_station[station.code].set_index("date") for station in members if station not in too_high]
        means = {
            name: _steady_mean(pd.concat([one[name] for one in series], axis=1, sort=True))
            for name in CLIMATE.value_names
        }
        tables.append(pd.DataFrame(means).reset_index().assign(area=comarca))
    if too_high:
        listed = ", ".join(f"{station.name} ({station.altitude_m:,.0f} m)" for station in too_high)
        notes.append(f"Stations over {MOST_METRES_ABOVE_LOWEST} m above their comarca's lowest are left out: {listed}.")
    table = CLIMATE.typed(pd.concat(tables, ignore_index=True))
    # Each variable has offsets of its own, which can cross them on a day of little range.
    table["tmin_c"] = table["tmin_c"].clip(upper=table["tmax_c"])
    return table.assign(
        tmean_c=table["tmean_c"].clip(table["tmin_c"], table["tmax_c"]), rh_pct=table["rh_pct"].clip(0, 100)
    )


def _steady_mean(values: pd.DataFrame) -> pd.Series:
    """The mean of the columns, without the step that a plain mean takes when a cool station opens or drops out.

    Least squares fits value = day + station in each calendar month. The solution of least norm centres the stations'
    offsets on zero, so a day on which they all report gets their plain mean.
    """
    present = values.notna().to_numpy()
    if present.all() or not present.any() or values.shape[1] == 1:
        return values.mean(axis=1)
    deviations = values.sub(values.mean(axis=1), axis=0).fillna(0).to_numpy()
    shares = present / np.maximum(present.sum(axis=1, keepdims=True), 1)
    months = pd.DatetimeIndex(values.index).month.to_numpy()
    offsets = np.zeros((13, values.shape[1]))
    for month in np.unique(months):
        rows = months == month
        normal = np.diag(present[rows].sum(axis=0)) - shares[rows].T @ present[rows]
        offsets[month] = np.linalg.pinv(normal, rcond=1e-9, hermitian=True) @ deviations[rows].sum(axis=0)
    return values.sub(offsets[months]).mean(axis=1)
