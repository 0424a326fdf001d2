"""Fill in a table's gaps by five rounds of chained equations, matching on the five nearest donors."""

from pathlib import Path

import numpy as np

from benchmarks.features.job import Contender, Done, Feature, Sample, Work

WIDTH, WITH_GAPS, ROUNDS, DONORS = 87, 60, 5, 5


class Table:
    """Correlated, skewed columns. A fifth of the values in `WITH_GAPS` of them are hidden."""

    def __init__(self, rows: int) -> None:
        rng = np.random.default_rng(0)
        loadings = rng.normal(size=(8, WIDTH))
        self.values = rng.normal(size=(rows, 8)) @ (loadings / np.linalg.norm(loadings, axis=0))
        for column in self.values.T:
            column[:] = np.exp(0.3 * (column + rng.normal(0, 0.5, rows)))
        self._truth = self.values[:, 0].copy()
        for column in self.values.T[:WITH_GAPS]:
            column[rng.random(rows) < 0.2] = np.nan
        self._hidden = np.isnan(self.values[:, 0])
        self.names = [f"c{number}" for number in range(WIDTH)]
        # The peers update only these columns, once.
        self.sample = self.names[: min(5, max(1, 100_000 // rows))]

    def correlation(self, first_column: np.ndarray) -> np.ndarray:
        return np.corrcoef(np.asarray(first_column)[self._hidden], self._truth[self._hidden])[0, 1]


def ours(rows: int, _: Path) -> Work:
    from qhealth.features.mice import Mice

    def fill(values: np.ndarray) -> np.ndarray:
        return Mice.fit(values, ROUNDS, DONORS, np.random.default_rng(0)).transform(values)

    table = Table(rows)
    fill(table.values[:50, :3].copy())  # loads the kernels
    return lambda: Done(table.correlation(fill(table.values)[:, 0]))


def with_statsmodels(rows: int, _: Path) -> Work:
    import pandas as pd
    from statsmodels.imputation.mice import MICEData

    table = Table(rows)
    frame = pd.DataFrame(table.values, columns=table.names, copy=False)

    def work() -> Done:
        chains = MICEData(frame, k_pmm=DONORS)
        sample = Sample(len(table.sample), ROUNDS * WITH_GAPS)
        for name in table.sample:
            chains.update(name)
        return Done(table.correlation(chains.data["c0"]), sample.skipped())

    return work


def with_miceforest(rows: int, _: Path) -> Work:
    import pandas as pd
    from miceforest import ImputationKernel

    table = Table(rows)
    frame = pd.DataFrame(table.values, columns=table.names, copy=False)

    def work() -> Done:
        chains = ImputationKernel(
            frame,
            variable_schema=table.sample,
            mean_match_candidates=DONORS,
            save_all_iterations_data=False,
            random_state=0,
        )
        sample = Sample(len(table.sample), ROUNDS * WITH_GAPS)
        chains.mice(1)
        skipped = sample.skipped()
        return Done(table.correlation(chains.complete_data()["c0"]), skipped)

    return work


def check(our: np.ndarray, their: np.ndarray) -> tuple[bool, str]:
    return min(our, their) > 0.4, f"r with hidden values {our:.2f}, {their:.2f}"


FEATURE = Feature(
    "MICE",
    23_000,
    Contender(ours),
    {"statsmodels": Contender(with_statsmodels), "miceforest": Contender(with_miceforest, own_environment=True)},
    check,
)
