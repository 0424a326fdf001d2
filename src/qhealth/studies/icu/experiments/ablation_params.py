"""The grids of the ablations and controls, under `experiments` in params.yaml."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from qhealth.limits import TwoOrMore
from qhealth.models.settings import Depth, FeatureMap, Fraction, Imbalance, Latents, Probability, Qubits, Shots
from qhealth.schema import Record


def _distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("each value may be listed only once")
    return values


type Grid[Value] = Annotated[list[Value], Field(min_length=1), AfterValidator(_distinct)]
Seeds = Annotated[int, Field(ge=1, le=100)]
Component = Literal[
    "no_head", "no_pretraining", "random_encoding", "no_input_scaling", "no_recalibration", "missingness_rule"
]


class ControlSettings(Record):
    seeds: Seeds


class GradientSettings(Record):
    qubits: Grid[Qubits]
    depths: Grid[Depth]
    draws: TwoOrMore


class AblationParams(Record):
    ablation_seeds: Seeds
    depth: Grid[Depth]
    feature_map: Grid[FeatureMap]
    latent: Grid[Latents]
    imbalance: Grid[Imbalance]
    qubits: Grid[Qubits]
    training_fraction: Grid[Fraction]
    components: Grid[Component]
    noise: Grid[Probability]
    shots: Grid[Shots]
    controls: ControlSettings
    gradients: GradientSettings
