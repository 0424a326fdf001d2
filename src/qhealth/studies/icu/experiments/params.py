"""The `experiments` section of params.yaml: one key for each stage of experiments/dvc.yaml."""

from typing import Annotated, TypeVar

from pydantic import Field, PositiveFloat, PositiveInt

from qhealth.models.leak_settings import Folds
from qhealth.models.rich_settings import CompareSettings
from qhealth.models.settings import Depth, Fraction
from qhealth.schema import Record
from qhealth.studies.icu.experiments.ablation_params import AblationParams

Value = TypeVar("Value")
Grid = Annotated[list[Value], Field(min_length=1)]


class CrossValidationSettings(Record):
    folds: Folds


class HqmlGrid(Record):
    depth: Grid[Depth]
    latent: Grid[PositiveInt]
    learning_rate: Grid[PositiveFloat]


class QuantumOnlyGrid(Record):
    depth: Grid[Depth]
    components: Grid[PositiveInt]
    learning_rate: Grid[PositiveFloat]


class BoostingGrid(Record):
    max_depth: Grid[PositiveInt]
    learning_rate: Grid[Fraction]
    trees: Grid[PositiveInt]


class ForestGrid(Record):
    trees: Grid[PositiveInt]
    max_depth: Grid[PositiveInt | None]


class LogisticGrid(Record):
    c: Grid[PositiveFloat]


class DnnGrid(Record):
    learning_rate: Grid[PositiveFloat]


class TuningGrids(Record):
    hqml: HqmlGrid
    quantum_only: QuantumOnlyGrid
    xgboost: BoostingGrid
    random_forest: ForestGrid
    logistic: LogisticGrid
    dnn: DnnGrid


class CostSettings(Record):
    repeats: PositiveInt


class ExperimentParams(AblationParams):
    cross_validation: CrossValidationSettings
    compare: CompareSettings
    tuning: TuningGrids
    cost: CostSettings
