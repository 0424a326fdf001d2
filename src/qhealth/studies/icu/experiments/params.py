"""The `experiments` section of params.yaml: one key for each stage of experiments/dvc.yaml."""

from typing import Annotated

from pydantic import Field

from qhealth.limits import Count, Positive
from qhealth.models.leak_settings import Folds
from qhealth.models.rich_settings import CompareSettings
from qhealth.models.settings import Depth, Fraction, Latents
from qhealth.schema import Record
from qhealth.studies.icu.experiments.ablation_params import AblationParams

type Grid[Value] = Annotated[list[Value], Field(min_length=1)]


class CrossValidationSettings(Record):
    folds: Folds


class HqmlGrid(Record):
    depth: Grid[Depth]
    latent: Grid[Latents]
    learning_rate: Grid[Positive]


class QuantumOnlyGrid(Record):
    depth: Grid[Depth]
    components: Grid[Latents]
    learning_rate: Grid[Positive]


class BoostingGrid(Record):
    max_depth: Grid[Count]
    learning_rate: Grid[Fraction]
    trees: Grid[Count]


class ForestGrid(Record):
    trees: Grid[Count]
    max_depth: Grid[Count | None]


class LogisticGrid(Record):
    c: Grid[Positive]


class DnnGrid(Record):
    learning_rate: Grid[Positive]


class TuningGrids(Record):
    hqml: HqmlGrid
    quantum_only: QuantumOnlyGrid
    xgboost: BoostingGrid
    random_forest: ForestGrid
    logistic: LogisticGrid
    dnn: DnnGrid


class CostSettings(Record):
    repeats: Count


class ExperimentParams(AblationParams):
    cross_validation: CrossValidationSettings
    compare: CompareSettings
    tuning: TuningGrids
    cost: CostSettings
