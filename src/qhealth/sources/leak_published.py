"""A cohort that matches the leak paper's counts. Its patients are not public, and these rows are not theirs."""

import numpy as np
import pandas as pd

from qhealth.sources.leak_choice import LEAKS, MARGINS, OUTCOME, PATIENTS


def reconstruct(overlap: float, rng: np.random.Generator) -> pd.DataFrame:
    """One of the many cohorts whose every factor has the published 2x2 table with the outcome.

    How factors combine is our assumption. Given the outcome they are independent, except that the paper says NoCoil
    and ICG often go together: `overlap` is the correlation of the normal scores that decide who gets those two.
    """
    leak = np.arange(PATIENTS) < LEAKS
    scores = {factor: rng.standard_normal(PATIENTS) for factor in MARGINS}
    scores["icg"] = overlap * scores["nocoil"] + np.sqrt(1 - overlap**2) * scores["icg"]
    ranks = pd.DataFrame(scores).groupby(leak).rank(method="first")
    factors = {
        factor: ranks[factor] <= np.where(leak, leaks, patients - leaks)
        for factor, (leaks, patients) in MARGINS.items()
    }
    return pd.DataFrame(factors).astype(float).assign(**{OUTCOME: leak.astype(np.int64)})
