"""The models on series summaries, fitted in memory as their stages fit them, on any rows."""

from typing import Self

from qhealth.models.boosting import fit_xgboost_rich
from qhealth.models.estimator import Estimator, Rows, Stop
from qhealth.models.hybrid import fit_hybrid
from qhealth.models.linear import fit_logistic
from qhealth.models.random_boosting import fit_random_boosting
from qhealth.models.rich_settings import (
    EnsembleSettings,
    HybridSettings,
    RandomBoostingSettings,
    RichBoostingSettings,
    TabmSettings,
)
from qhealth.models.settings import Depth, LogisticSettings
from qhealth.models.tabm import fit_tabm
from qhealth.schema import Record
from qhealth.studies.stage import Seed, param

# The hybrid with a classical layer of equal size in place of its circuit.
CONTROL = "hybrid_classical"


class RichSettings(Record):
    seed: int
    depth: Depth
    hybrid: HybridSettings
    tabm: TabmSettings
    xgboost_rich: RichBoostingSettings
    random_boosting: RandomBoostingSettings
    logistic_rich: LogisticSettings
    ensemble: EnsembleSettings

    @classmethod
    def from_params(cls) -> Self:
        return cls(
            seed=param("seed", Seed),
            depth=param("model.depth", Depth),
            hybrid=param("icu.hybrid", HybridSettings),
            tabm=param("icu.tabm", TabmSettings),
            xgboost_rich=param("icu.xgboost_rich", RichBoostingSettings),
            random_boosting=param("icu.random_boosting", RandomBoostingSettings),
            logistic_rich=param("icu.logistic_rich", LogisticSettings),
            ensemble=param("icu.ensemble", EnsembleSettings),
        )


def fit_rich(name: str, train: Rows, stop: Stop, settings: RichSettings) -> Estimator:
    if name in ("hybrid", CONTROL):
        return fit_hybrid(train, stop, settings.hybrid, settings.depth, settings.seed, quantum=name == "hybrid")
    if name == "tabm":
        return fit_tabm(train, stop, settings.tabm, settings.seed)
    if name == "xgboost_rich":
        return fit_xgboost_rich(train, stop, settings.xgboost_rich, settings.seed)
    if name == "random_boosting":
        return fit_random_boosting(train, stop, settings.random_boosting, settings.seed)
    return fit_logistic(train, settings.logistic_rich)
