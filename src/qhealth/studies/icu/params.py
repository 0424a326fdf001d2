"""The `icu` section of params.yaml."""

from typing import Self

from pydantic import model_validator

from qhealth.evaluation.settings import ExplainSettings
from qhealth.features.settings import PreprocessSettings, SplitSettings
from qhealth.limits import Count
from qhealth.models.rich_settings import (
    EnsembleSettings,
    HybridSettings,
    RandomBoostingSettings,
    RefitSettings,
    RichBoostingSettings,
    TabmSettings,
)
from qhealth.models.settings import (
    BoostingSettings,
    Calibration,
    CircuitSettings,
    DnnSettings,
    EncoderSettings,
    ForestSettings,
    Fraction,
    HqmlSettings,
    Imbalance,
    LogisticSettings,
    QuantumOnlySettings,
    Recipe,
)
from qhealth.schema import Record
from qhealth.sources.icu_choice import StudySource, TableSettings, WindowHours


class IcuParams(Record):
    source: StudySource
    path: str | None
    window_hours: WindowHours
    simulated_patients: Count
    table: TableSettings
    split: SplitSettings
    training_fraction: Fraction
    preprocess: PreprocessSettings
    imbalance: Imbalance
    calibration: Calibration
    training: Recipe
    encoder: EncoderSettings
    circuit: CircuitSettings
    hqml: HqmlSettings
    quantum_only: QuantumOnlySettings
    dnn: DnnSettings
    xgboost: BoostingSettings
    random_forest: ForestSettings
    logistic: LogisticSettings
    hybrid: HybridSettings
    tabm: TabmSettings
    xgboost_rich: RichBoostingSettings
    logistic_rich: LogisticSettings
    random_boosting: RandomBoostingSettings
    ensemble: EnsembleSettings
    refit: bool
    refitting: RefitSettings
    bootstrap_samples: Count
    explain: ExplainSettings

    @model_validator(mode="after")
    def _path_suits_source(self) -> Self:
        if self.source == "simulated" and self.path:
            raise ValueError("path is set but source is simulated; set icu.source to mimic, challenge2012 or table")
        if self.source == "challenge2012" and not self.path:
            raise ValueError("source is challenge2012, so icu.path must name the folder of its files")
        if self.source == "table" and not self.path:
            raise ValueError("source is table, so icu.path must name its file")
        return self
