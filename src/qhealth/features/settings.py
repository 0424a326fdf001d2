"""What can be set about splitting and preprocessing."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from qhealth.limits import Count, CountOrZero, Positive
from qhealth.schema import Record

Share = Annotated[float, Field(gt=0, lt=1)]


class SplitSettings(Record):
    validation: Share
    test: Share

    @model_validator(mode="after")
    def _leave_rows_to_train_on(self) -> Self:
        if self.validation + self.test >= 1:
            raise ValueError("validation and test must add up to less than 1")
        return self


class PreprocessSettings(Record):
    max_missing: Annotated[float, Field(ge=0, le=1)]
    mice_iterations: CountOrZero
    mice_donors: Count
    winsorize_sd: Positive
