"""The whole study's data: choose the training regions and years, then harmonise the home and the other country."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd

from qhealth.errors import InputError
from qhealth.features.heat.daily import in_season
from qhealth.features.heat.harmonise import AreaWeeks, NoAreaError, harmonise
from qhealth.features.heat.observed import first_weekday
from qhealth.features.heat.records import Records
from qhealth.features.heat.reduction import Reduction, usable_features
from qhealth.features.heat.settings import ReductionSettings, Season, SynthesisSettings, WeatherSettings, YearSettings
from qhealth.features.heat.similarity import climate_distances
from qhealth.features.heat.years import baseline_years, split_years

Target = Literal["observed", "synthesised", "none"]


@dataclass(frozen=True)
class Dataset:
    """`rows` has a `country` and a `part`: train, validation or test at home, and transfer in the other country."""

    rows: pd.DataFrame
    areas: pd.DataFrame
    reduction: Reduction
    first_weekday: int
    targets: dict[str, Target]
    report: dict[str, Any]


def build_dataset(
    us: Records,
    catalonia: Records,
    n_states: int,
    years: YearSettings,
    weather: WeatherSettings,
    synthesis: SynthesisSettings,
    reduce: ReductionSettings,
    seed: int,
) -> Dataset:
    """Train on the US and predict Catalonia. If only Catalonia has weather, train and test there."""
    home, away = (us, catalonia) if len(us.weather.known_days) else (catalonia, us)
    if home.weather.known_days.empty:
        raise InputError("None of the files in heat.paths holds daily weather with a value for tmax_c.")
    report: dict[str, Any] = {}
    if len(away.weather.known_days) and home.observed.empty:
        distances = climate_distances(home, away)
        distances = distances[distances.index.isin(home.events.dropna(subset="events")["region"])]
        if len(distances):
            home = home.in_regions(distances.index[:n_states])
            report["climate_distance_c"] = distances.to_dict()
            report["training_states"] = " ".join(distances.index[:n_states])

    split = split_years(_counted_years(home, weather.season), years)
    baseline = baseline_years(split, years)
    report["years"] = {part: _listed(listed) for part, listed in (split._asdict() | {"baseline": baseline}).items()}
    parts = {year: part for part, listed in split._asdict().items() for year in listed}
    weeks = harmonise(home, parts, baseline, weather, synthesis, seed)
    weeks = _without_gaps(weeks, ["events"])
    weeks.rows["part"] = weeks.rows["year"].map(parts)
    weeks = _without_gaps(weeks, usable_features(weeks.rows[weeks.rows["part"] == "train"], reduce))
    if empty := [part for part in split._fields if not weeks.rows["events"][weeks.rows["part"] == part].sum()]:
        raise InputError(f"The {empty[0]} years, {report['years'][empty[0]]}, have no event in an area with full data.")
    reduction = Reduction.fit(weeks.rows[weeks.rows["part"] == "train"], reduce)
    countries = [(home, weeks)]

    if latest := sorted(_years_in_season(away.weather.known_days, weather.season))[-years.catalonia :]:
        try:
            weeks = harmonise(away, latest, baseline, weather, synthesis, seed, widen_baseline=True)
        except NoAreaError as error:
            report[away.country] = {"not_predicted": str(error)}
        else:
            weeks = _without_gaps(weeks, list(reduction.scales))
            countries.append((away, replace(weeks, rows=weeks.rows.assign(part="transfer"))))

    for records, weeks in countries:
        report[records.country] = _describe(weeks, reduction)
    report["features"] = {
        "used": len(reduction.scales),
        "filtered_out": " ".join(name for name in reduction.scales if name not in reduction.kept),
        "components": len(reduction.loadings[0]),
        "variance_kept": reduction.variance_kept,
    }
    return Dataset(
        pd.concat([weeks.rows.assign(country=records.country) for records, weeks in countries], ignore_index=True),
        pd.concat([weeks.areas for _, weeks in countries]).pipe(lambda areas: areas[~areas.index.duplicated()]),
        reduction,
        first_weekday(home.observed),
        {records.country: _target(records, weeks.rows) for records, weeks in countries if len(weeks.rows)},
        report,
    )


def _years_in_season(days: pd.DatetimeIndex, season: Season) -> set[int]:
    return set(days.year[in_season(days, season)].tolist())


def _counted_years(records: Records, season: Season) -> set[int]:
    if len(records.observed):
        counted = _years_in_season(pd.DatetimeIndex(records.observed.dropna(subset="events")["date"]), season)
    else:
        regions = records.population["region"][records.population["area"].isin(records.weather.areas)]
        if regions.empty:
            raise InputError(f"No area of {records.country} has both weather and a population. Give both tables.")
        counted = set(records.events.dropna(subset="events").pipe(lambda t: t["year"][t["region"].isin(regions)]))
    if not counted:
        raise InputError(
            f"No count of events is given for an area of {records.country} that has weather. "
            "Give its region's yearly totals, or its own counts by day or week."
        )
    return counted & _years_in_season(records.weather.known_days, season)


def _without_gaps(weeks: AreaWeeks, names: list[str]) -> AreaWeeks:
    """Drop the rows that lack any of these columns, and list their areas under the first that they lack."""
    gaps = weeks.rows[names].isna()
    incomplete = gaps.any(axis=1)
    if not incomplete.any():
        return weeks
    left_out = dict(weeks.left_out)
    remaining = set(weeks.rows["area"][~incomplete])
    for name, areas in weeks.rows["area"][incomplete].groupby(gaps[incomplete].idxmax(axis=1)):
        left_out[f"no {name}"] = sorted(set(areas) - remaining)
        left_out[f"some weeks without {name}"] = sorted(set(areas) & remaining)
    return AreaWeeks(weeks.rows[~incomplete], weeks.areas, {why: areas for why, areas in left_out.items() if areas})


def _target(records: Records, rows: pd.DataFrame) -> Target:
    return "none" if rows["events"].isna().all() else "observed" if len(records.observed) else "synthesised"


def _describe(weeks: AreaWeeks, reduction: Reduction) -> dict[str, Any]:
    rows = weeks.rows
    described = {"areas": rows["area"].nunique(), "left_out": {why: _listed(v) for why, v in weeks.left_out.items()}}
    if rows.empty:
        return described
    outside = reduction.outside_range(rows[rows["part"].isin(["test", "transfer"])])
    return described | {
        "area_weeks": rows["part"].value_counts().sort_index().to_dict(),
        "share_with_humidity_estimated": rows["humidity_estimated"].mean(),
        "largest_gap_years": rows[["population_gap_years", "employment_gap_years"]].max().dropna().to_dict(),
        "share_outside_training_range": {"any": outside.any(axis=1).mean()}
        | outside.loc[:, outside.any()].mean().to_dict(),
    }


def _listed(values: list[Any]) -> str:
    """Text, because `dvc metrics diff` passes over lists."""
    return " ".join(map(str, values))
