"""Made-up inputs for all three studies, at a multiple of their usual sizes, from a seed that nothing was tuned on."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.heat_inputs import heat_files
from qhealth.sources.leak_published import reconstruct

SEED = 7
USUAL_ICU_PATIENTS = 38_624


def scaled_inputs(folder: Path, scale: float) -> list[str]:
    """Write the files, and return the `-S` overrides that read them."""
    rng, table = np.random.default_rng(SEED), folder / "leak.csv"
    # The paper's 200 patients are about the fewest that the study can take.
    pd.concat([reconstruct(0.5, rng) for _ in range(max(1, round(scale)))]).to_csv(table, index=False)
    return [
        f"seed={SEED}",
        f"icu.simulated_patients={round(scale * USUAL_ICU_PATIENTS)}",
        "leak.source=table",
        f"leak.path='{table}'",
        *heat_files(folder / "heat", scale, SEED),
    ]
