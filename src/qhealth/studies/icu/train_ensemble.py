"""Stage: stack `hybrid`, `tabm`, `xgboost_rich` and randomised boosting, with weights learnt on the validation rows."""

from qhealth.models.bundle import RiskModel
from qhealth.models.ensemble import Ensemble, fit_ensemble
from qhealth.models.estimator import Rows
from qhealth.models.random_boosting import fit_random_boosting
from qhealth.models.rich_settings import MEMBERS, EnsembleSettings, RandomBoostingSettings
from qhealth.progress import say
from qhealth.studies.icu.files import MODELS
from qhealth.studies.icu.train_rich import train_rich_model
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    train_rich_model("ensemble", _fit)


def _fit(train: Rows, validation: Rows) -> Ensemble:
    # The preprocessing has no settings, so the members' stages learnt the same from the same rows.
    members = {name: RiskModel.load(MODELS / name).estimator for name in MEMBERS[:-1]}
    settings = param("icu.random_boosting", RandomBoostingSettings)
    members["random_boosting"] = fit_random_boosting(train, validation, settings, param("seed", Seed))
    ensemble = fit_ensemble(members, validation, param("icu.ensemble", EnsembleSettings))
    say("Weights: " + ", ".join(f"{name} {weight:.2f}" for name, weight in ensemble.stack.weights.items()))
    return ensemble


if __name__ == "__main__":
    run(main)
