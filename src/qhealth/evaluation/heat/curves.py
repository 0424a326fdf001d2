"""Plot data on fixed grids, which show no single count."""

import numpy as np
import pandas as pd

from qhealth.features.heat.reduction import Floats

_RESIDUALS = np.array([-16, -8, -4, -2, -1, -0.5, -0.25, 0, 0.25, 0.5, 1, 2, 4, 8, 16])
_PREDICTIONS = np.array([0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100])
_MIN_ROWS = 11


def residual_distribution(events: Floats, predicted: Floats) -> pd.DataFrame:
    """The share of rows whose prediction minus target is at most each value."""
    below = np.searchsorted(np.sort(predicted - events), _RESIDUALS, side="right")
    return pd.DataFrame({"residual": _RESIDUALS, "share_at_most": below / len(events)})


def predicted_against_observed(events: Floats, predicted: Floats) -> pd.DataFrame:
    """Means within bands of the prediction. A band of a few rows is left out."""
    groups = pd.DataFrame({"predicted": predicted, "observed": events}).groupby(np.digitize(predicted, _PREDICTIONS))
    return groups.mean().assign(rows=groups.size()).query(f"rows >= {_MIN_ROWS}")
