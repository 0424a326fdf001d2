"""What can be set about area-weeks, their target and their preprocessing."""

from typing import Annotated, Self

from pydantic import Field, PositiveFloat, model_validator

from qhealth.features.heat.columns import FEATURE_NAMES
from qhealth.limits import Count, PositiveOrZero, TwoOrMore
from qhealth.schema import Record

Month = Annotated[int, Field(ge=1, le=12)]
Year = Annotated[int, Field(ge=1900, le=2200)]
# Far larger ones would overflow the exponential.
LogRate = Annotated[float, Field(ge=-20, le=20)]


class Season(Record):
    """The months that are modelled, and the Gaussian of equation 3."""

    first_month: Month
    last_month: Month
    peak_day: Annotated[float, Field(ge=1, le=366)]
    spread_days: Annotated[float, Field(ge=10)]

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.first_month > self.last_month:
            raise ValueError("first_month must not come after last_month")
        return self


class Heatwave(Record):
    percentile: Annotated[float, Field(ge=75, lt=100)]
    min_days: Annotated[int, Field(ge=1, le=30)]
    decay_per_day: PositiveFloat


class WeatherSettings(Record):
    """All that turns daily weather into features. Model folders keep it."""

    season: Season
    heatwave: Heatwave
    acclimatisation_half_life_days: PositiveFloat


class YearSettings(Record):
    test: Count
    validate_every: TwoOrMore
    baseline_first: Year | None
    baseline_last: Year | None
    catalonia: Count

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.baseline_first and self.baseline_last and self.baseline_first >= self.baseline_last:
            raise ValueError("baseline_first must come before baseline_last")
        return self


class SynthesisSettings(Record):
    """Equations 2 to 5: the log-linear coefficients, the kernel's height and the negative binomial's size."""

    today: LogRate
    yesterday: LogRate
    recent: LogRate
    ratio_age_65_plus: LogRate
    share_agriculture: LogRate
    share_construction: LogRate
    heatwave_height: PositiveOrZero
    dispersion: Annotated[float, Field(ge=0.01, le=1e12)]


class ReductionSettings(Record):
    leave_out: list[str]
    max_correlation: Annotated[float, Field(gt=0, le=1)]
    variance: Annotated[float, Field(gt=0, le=1)]

    @model_validator(mode="after")
    def _known_features(self) -> Self:
        if unknown := [name for name in self.leave_out if name not in FEATURE_NAMES]:
            raise ValueError(f"leave_out has the unknown {unknown[0]!r}; choose among {', '.join(FEATURE_NAMES)}")
        return self
