"""The columns of an area-week."""

from qhealth.schema import Column


def _between(low: float, high: float, unit: str, *names: str) -> tuple[Column, ...]:
    return tuple(Column(name=name, unit=unit, low=low, high=high) for name in names)


POP_TOTAL = Column(name="pop_total", unit="people", low=1, high=1e10)
# The correlation filter keeps the first of two features that go together.
FEATURES = (
    *_between(-70, 60, "°C", "t_max", "t_mean", "t_min"),
    *_between(0, 25_000, "Pa", "vp", "vp_sat"),
    *_between(0, 100, "%", "rh"),
    Column(name="heatwave_indicator", kind="flag"),
    *_between(0, 7, "days", "days_p95"),
    *_between(0, 1, "", "season_gaussian"),
    *_between(0, 1000, "", "hw_kernel"),
    *_between(-100, 100, "local standard deviations", "t_max_anomaly", "t_week_anomaly", "t_recent_anomaly"),
    POP_TOTAL,
    *_between(0, 1, "of the people", "ratio_male", "ratio_female"),
    *_between(0, 1, "of the people", "ratio_age_65_plus", "ratio_age_0_17", "ratio_age_18_64"),
    *_between(0, 1, "of the workers", "share_agriculture", "share_construction", "share_industry", "share_services"),
)
FEATURE_NAMES = tuple(column.name for column in FEATURES)

# These pass by the scaling and the PCA: the week of the year, its days that the row covers, and the era of ICD-10.
CONTEXT = (*_between(1, 53, "", "week"), *_between(1, 7, "days", "days"), Column(name="new_coding", kind="flag"))
