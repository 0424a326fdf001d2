"""Stage: which clinical features move the risks of HQML and XGBoost, alone and in pairs."""

import re
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from qhealth.evaluation.means import flattened, mean
from qhealth.evaluation.ranking import Floats
from qhealth.evaluation.settings import ExplainSettings
from qhealth.evaluation.shapley import Matrix, kernel_shap, shap_interactions
from qhealth.models.boosting import Boosting
from qhealth.models.bundle import RiskModel
from qhealth.studies.icu.files import COHORT_FACTS, MODELS, CohortFacts, read_part
from qhealth.studies.icu.tables import write_table
from qhealth.studies.stage import Seed, param, run

_MODELS = ("hqml", "xgboost")
_SUMMARY = re.compile(r"_(min|max|mean|sd|std)$|(?<=^gcs)_.*")
_VASOPRESSORS = ("norepinephrine", "vasopressin", "phenylephrine", "epinephrine", "dopamine", "dobutamine")
_PAPERS_PAIR = ("lactate", "vasopressors")
# An interaction is a difference of differences, and needs more draws than a contribution to rise above their noise.
_COALITIONS_PER_BACKGROUND = 4


def main() -> None:
    source, settings = CohortFacts.read(COHORT_FACTS).source, param("icu.explain", ExplainSettings)
    seed = param("seed", Seed)
    models = {name: _load(name) for name in _MODELS}
    # Both were trained on one preprocessor's rows, so both meet the same patients, backgrounds and coalitions.
    preprocessor = models["hqml"].preprocessor
    train, test = read_part("train", preprocessor.inputs), read_part("test", preprocessor.inputs)
    test = test.sample(frac=1, random_state=seed).drop_duplicates("subject_id").head(settings.patients)
    donors = train.sample(len(test) * settings.background, replace=True, random_state=seed)
    rows = preprocessor.transform(test)
    backgrounds = preprocessor.transform(donors).reshape(len(rows), settings.background, -1)
    columns = pd.Index([feature.column for feature in preprocessor.features])
    feature_of_column, features = (columns if source == "table" else columns.map(_clinical_feature)).factorize()

    importance = []
    for name, model in models.items():
        values = kernel_shap(partial(_risk, model), rows, backgrounds, feature_of_column, np.random.default_rng(seed))
        importance.append(_mean_sizes(pd.DataFrame({"model": name, "feature": features}), "importance", values))
    write_table("importance", pd.concat(importance), source)

    leading = pd.concat(importance).groupby("feature")["importance"].sum().nlargest(settings.interactions).index
    chosen = dict.fromkeys([*leading, *(_PAPERS_PAIR if set(_PAPERS_PAIR) <= set(features) else ())])
    pairs = pd.DataFrame(combinations(chosen, 2), columns=["feature", "other"])
    indices = [list(features).index(feature) for feature in chosen]
    backgrounds = np.tile(backgrounds, (1, _COALITIONS_PER_BACKGROUND, 1))
    interactions = []
    for name, model in models.items():
        rng = np.random.default_rng(seed)
        values = shap_interactions(partial(_risk, model), rows, backgrounds, feature_of_column, indices, rng)
        interactions.append(_mean_sizes(pairs.assign(model=name)[["model", *pairs]], "interaction", values))
    write_table("interactions", pd.concat(interactions), source)


def _load(name: str) -> RiskModel:
    model = RiskModel.load(MODELS / name)
    if isinstance(model.estimator, Boosting):
        # This process also has torch, whose OpenMP runtime clashes with XGBoost's on macOS.
        model.estimator.booster.set_param({"nthread": 1})
    return model


def _risk(model: RiskModel, features: Matrix) -> Floats:
    return model.description.calibration.risk(model.estimator.logits(features))


def _clinical_feature(column: str) -> str:
    """A measurement's summaries come and go together: apart, they would share its credit and make impossible rows."""
    return "vasopressors" if column in _VASOPRESSORS else _SUMMARY.sub("", column)


def _mean_sizes(labels: pd.DataFrame, measure: str, values: Floats) -> pd.DataFrame:
    """The mean absolute value of each column over the patients, largest first."""
    keys = [measure, f"{measure}_low", f"{measure}_high"]
    sizes = pd.DataFrame([flattened({measure: mean(column)}) for column in np.abs(values).T], columns=keys)
    return labels.join(sizes.clip(lower=0)).sort_values(measure, ascending=False, kind="stable")


if __name__ == "__main__":
    run(main)
