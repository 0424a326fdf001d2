"""How much water the air can hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def saturation_pressure(celsius: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
    """In pascals, by Tetens' formula."""
    return np.asarray(610.8 * np.exp(17.27 * celsius / (celsius + 237.3)))
