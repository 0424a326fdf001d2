"""What can be set about each model. Kept apart from the models, so that checking params loads none of them."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from qhealth.schema import Record

Dropout = Annotated[float, Field(ge=0, lt=1)]
Fraction = Annotated[float, Field(gt=0, le=1)]
# Batch normalisation needs two rows.
BatchSize = Annotated[int, Field(ge=2)]
Depth = Annotated[int, Field(ge=1, le=100)]
Qubits = Annotated[int, Field(ge=2, le=16)]
Probability = Annotated[float, Field(ge=0, le=1)]
Imbalance = Literal["class_weights", "none", "smote", "undersampling", "focal_loss"]
Calibration = Literal["platt", "isotonic", "none"]
FeatureMap = Literal["zz", "pauli", "iqp", "amplitude", "angle", "random"]


class Recipe(Record):
    """Adam, stopped early on validation AUROC."""

    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    batch_size: BatchSize
    max_epochs: PositiveInt
    patience: PositiveInt


class EncoderSettings(Record):
    hidden: list[PositiveInt]
    latent: PositiveInt
    dropout: Dropout
    epochs: NonNegativeInt
    learning_rate: PositiveFloat
    batch_size: BatchSize


class Device(Record):
    """What a trained circuit is calibrated and scored on. Training is always exact."""

    noise: Probability = 0.0
    extrapolate: bool = False
    shots: PositiveInt | None = None


class CircuitDesign(Record):
    """Model folders that lack a field mean its default."""

    qubits: Qubits
    feature_map: FeatureMap = "zz"
    entangle: bool = True
    train_angles: bool = True
    device: Device = Device()


class CircuitSettings(CircuitDesign):
    input_scales: list[PositiveFloat]
    epoch_rows: NonNegativeInt = 0

    def design(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in CircuitDesign.model_fields}


class HqmlSettings(Record):
    head: NonNegativeInt


class QuantumOnlySettings(Record):
    components: PositiveInt


class DnnSettings(Record):
    hidden: list[PositiveInt]
    dropout: Dropout


class BoostingSettings(Record):
    trees: PositiveInt
    max_depth: PositiveInt
    learning_rate: Fraction
    subsample: Fraction
    column_subsample: Fraction
    min_child_weight: NonNegativeFloat
    patience: PositiveInt


class LightGbmSettings(Record):
    trees: PositiveInt
    learning_rate: Fraction
    leaves: Annotated[int, Field(ge=2, le=4096)]
    min_leaf: PositiveInt
    column_subsample: Fraction
    l2: NonNegativeFloat


class ForestSettings(Record):
    trees: PositiveInt
    min_leaf: PositiveInt
    max_depth: PositiveInt | None = None


class LogisticSettings(Record):
    c: PositiveFloat
