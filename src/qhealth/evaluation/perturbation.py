"""Which inputs a model's risk depends on, measured the same way for any model."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from qhealth.evaluation.ranking import Floats

_SHUFFLES = 20


def perturbation_importance(
    risk: Callable[[pd.DataFrame], Floats], table: pd.DataFrame, columns: Sequence[str], rng: np.random.Generator
) -> dict[str, float]:
    """The mean absolute change in a patient's risk when one column takes another patient's value."""
    donors = np.concatenate([rng.permutation(len(table)) for _ in range(_SHUFFLES)])
    copies, before = pd.concat([table] * _SHUFFLES, ignore_index=True), np.tile(risk(table), _SHUFFLES)
    changes = {}
    for name in columns:
        perturbed = copies.copy()
        perturbed[name] = table[name].to_numpy()[donors]
        changes[name] = float(np.abs(risk(perturbed) - before).mean())
    return changes
