"""The `experiments` section of params.yaml: one key for each stage of experiments/dvc.yaml."""

from qhealth.models.leak_settings import Folds
from qhealth.schema import Record
from qhealth.studies.icu.experiments.ablation_params import AblationParams


class CrossValidationSettings(Record):
    folds: Folds


class ExperimentParams(AblationParams):
    cross_validation: CrossValidationSettings
