"""Which years train, validate and test."""

from collections.abc import Collection
from typing import NamedTuple

from qhealth.errors import InputError
from qhealth.features.heat.settings import YearSettings
from qhealth.sources.heat.tables import FIRST_ICD10_YEAR


class Split(NamedTuple):
    train: list[int]
    validation: list[int]
    test: list[int]


def split_years(years: Collection[int], settings: YearSettings) -> Split:
    """The latest years test. The validation years are spread over the rest, but never take an era's only year."""
    ordered = sorted(years)
    earlier, test = ordered[: -settings.test], ordered[-settings.test :]
    if len(earlier) < 3:
        raise InputError(
            f"{len(ordered)} years have both weather and counts, and at least {settings.test + 3} must: "
            f"2 to train, 1 to validate and {settings.test} to test (heat.years.test)."
        )
    eras = [year >= FIRST_ICD10_YEAR for year in earlier]
    candidates = [year for year, era in zip(earlier, eras, strict=True) if eras.count(era) > 1]
    # The first of them never validates, so that a short record keeps most of its years for training.
    validation = sorted(candidates[: 0 : -settings.validate_every])
    return Split([year for year in earlier if year not in validation], validation, test)


def baseline_years(split: Split, settings: YearSettings) -> list[int]:
    """The years that define each area's climate: the training years, unless a period is stated."""
    if settings.baseline_first is None and settings.baseline_last is None:
        return split.train
    years = range(settings.baseline_first or split.train[0], (settings.baseline_last or split.train[-1]) + 1)
    return [year for year in years if year < split.test[0] and year not in split.validation]
