"""The `experiments` section of params.yaml: one key for each stage of experiments/dvc.yaml."""

from qhealth.models.leak_settings import Folds
from qhealth.schema import Record


class CrossValidationSettings(Record):
    folds: Folds


class ExperimentParams(Record):
    cross_validation: CrossValidationSettings
