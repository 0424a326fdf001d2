"""What can be set about each model. Kept apart from the models, so that checking params loads none of them."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from qhealth.limits import Count, CountOrZero, Positive, PositiveOrZero
from qhealth.schema import Record

Dropout = Annotated[float, Field(ge=0, lt=1)]
Fraction = Annotated[float, Field(ge=1e-12, le=1)]
# Batch normalisation needs two rows.
BatchSize = Annotated[int, Field(ge=2, le=10**9)]
Width = Annotated[int, Field(ge=1, le=4096)]
Widths = Annotated[list[Width], Field(max_length=16)]
# Hidden units after a circuit; 0 is none.
Head = Annotated[int, Field(ge=0, le=4096)]
# Values that enter a circuit. Each takes `depth` angles.
Latents = Annotated[int, Field(ge=1, le=256)]
Shots = Annotated[int, Field(ge=1, le=10**15)]
Depth = Annotated[int, Field(ge=1, le=100)]
Qubits = Annotated[int, Field(ge=2, le=16)]
Probability = Annotated[float, Field(ge=0, le=1)]
Imbalance = Literal["class_weights", "none", "smote", "undersampling", "focal_loss"]
Calibration = Literal["platt", "isotonic", "none"]
FeatureMap = Literal["zz", "pauli", "iqp", "amplitude", "angle", "random"]

# A density matrix holds 4^n numbers, for each patient.
_MOST_NOISY_QUBITS = 10


class Recipe(Record):
    """Adam, stopped early on validation AUROC."""

    learning_rate: Positive
    weight_decay: PositiveOrZero
    batch_size: BatchSize
    max_epochs: Count
    patience: Count


class EncoderSettings(Record):
    hidden: Widths
    latent: Latents
    dropout: Dropout
    epochs: CountOrZero
    learning_rate: Positive
    batch_size: BatchSize


class Device(Record):
    """What a trained circuit is calibrated and scored on. Training is always exact."""

    noise: Probability = 0.0
    extrapolate: bool = False
    shots: Shots | None = None


class CircuitDesign(Record):
    """Model folders that lack a field mean its default."""

    qubits: Qubits
    feature_map: FeatureMap = "zz"
    entangle: bool = True
    train_angles: bool = True
    device: Device = Device()


class CircuitSettings(CircuitDesign):
    input_scales: list[Positive]
    epoch_rows: CountOrZero = 0

    @model_validator(mode="after")
    def _noise_can_be_simulated(self) -> Self:
        if self.device.noise and self.qubits > _MOST_NOISY_QUBITS:
            raise ValueError(f"device.noise can be simulated on {_MOST_NOISY_QUBITS} qubits, not {self.qubits}")
        return self

    def design(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in CircuitDesign.model_fields}


class HqmlSettings(Record):
    head: Head


class QuantumOnlySettings(Record):
    components: Latents


class DnnSettings(Record):
    hidden: Widths
    dropout: Dropout


class BoostingSettings(Record):
    trees: Count
    max_depth: Count
    learning_rate: Fraction
    subsample: Fraction
    column_subsample: Fraction
    min_child_weight: PositiveOrZero
    patience: Count


class LightGbmSettings(Record):
    trees: Count
    learning_rate: Fraction
    leaves: Annotated[int, Field(ge=2, le=4096)]
    min_leaf: Count
    column_subsample: Fraction
    l2: PositiveOrZero


class ForestSettings(Record):
    trees: Count
    min_leaf: Count
    max_depth: Count | None = None


class LogisticSettings(Record):
    c: Positive
