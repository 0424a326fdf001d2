"""The `heat` section of params.yaml."""

from typing import Literal, Self

from pydantic import model_validator

from qhealth.features.heat.settings import ReductionSettings, SynthesisSettings, WeatherSettings, YearSettings
from qhealth.limits import Count, Positive
from qhealth.models.heat.settings import QsmSettings, Qubits
from qhealth.models.settings import LightGbmSettings
from qhealth.schema import Record
from qhealth.sources.heat.tables import Outcome

Source = Literal["simulated", "files", "nyc"]


class HeatParams(Record):
    source: Source
    paths: list[str]
    outcome: Outcome
    training_states: Count
    years: YearSettings
    weather: WeatherSettings
    synthesis: SynthesisSettings
    reduction: ReductionSettings
    max_qubits: Qubits
    qsm: QsmSettings
    qsm_poisson: QsmSettings
    lightgbm: LightGbmSettings
    lightgbm_poisson: LightGbmSettings
    tolerance: Positive
    bootstrap_samples: Count

    @model_validator(mode="after")
    def _paths_suit_source(self) -> Self:
        if self.source == "simulated" and self.paths:
            raise ValueError("paths is set but source is simulated; set heat.source to files or nyc")
        if self.source == "files" and not self.paths:
            raise ValueError("source is files, so heat.paths must list their files or folders")
        if self.source == "nyc" and len(self.paths) != 1:
            raise ValueError("source is nyc, so heat.paths must list the one file of its daily series")
        return self
