"""What can be set about each model. Kept apart from the models, so that checking params loads none of them."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from qhealth.schema import Record

Dropout = Annotated[float, Field(ge=0, lt=1)]
Fraction = Annotated[float, Field(gt=0, le=1)]
# Batch normalisation needs two rows.
BatchSize = Annotated[int, Field(ge=2)]
Depth = Annotated[int, Field(ge=1, le=100)]
Imbalance = Literal["class_weights", "none"]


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
    epochs: PositiveInt
    learning_rate: PositiveFloat
    batch_size: BatchSize


class CircuitSettings(Record):
    qubits: Annotated[int, Field(ge=2, le=16)]
    input_scales: Annotated[list[PositiveFloat], Field(min_length=1)]


class HqmlSettings(Record):
    head: PositiveInt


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


class ForestSettings(Record):
    trees: PositiveInt
    min_leaf: PositiveInt


class LogisticSettings(Record):
    c: PositiveFloat
