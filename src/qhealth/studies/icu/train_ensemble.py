"""Stage: stack `hybrid`, `tabm` and `xgboost_rich`, with weights learnt on the validation rows."""

from qhealth.models.bundle import RiskModel
from qhealth.models.ensemble import fit_ensemble
from qhealth.models.estimator import Rows
from qhealth.models.rich_settings import MEMBERS, EnsembleSettings
from qhealth.progress import say
from qhealth.studies.icu.files import MODELS, OUTCOME, read_part
from qhealth.studies.icu.save import save_and_test
from qhealth.studies.stage import param, run


def main() -> None:
    models = [RiskModel.load(MODELS / name) for name in MEMBERS]
    # Fitted on the same rows, and without settings, it is the same in every member.
    preprocessor, validation = models[0].preprocessor, read_part("validation")
    ensemble = fit_ensemble(
        {model.description.name: model.estimator for model in models},
        Rows.weighted(preprocessor.transform(validation), validation[OUTCOME].to_numpy()),
        param("icu.ensemble", EnsembleSettings),
    )
    say("Weights: " + ", ".join(f"{name} {weight:.2f}" for name, weight in ensemble.stack.weights.items()))
    save_and_test("ensemble", preprocessor, ensemble, read_part("train"), validation)


if __name__ == "__main__":
    run(main)
