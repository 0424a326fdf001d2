"""What every training stage does around its model's own fit."""

from collections.abc import Callable

from qhealth.features.preprocess import Preprocessor
from qhealth.models.estimator import Estimator, Rows
from qhealth.models.imbalance import rebalanced
from qhealth.models.settings import Imbalance
from qhealth.studies.icu.files import OUTCOME, PREPROCESSOR, read_part
from qhealth.studies.icu.save import save_and_test
from qhealth.studies.stage import Seed, param


def train_model(name: str, fit: Callable[[Rows, Rows], Estimator], preprocessor: Preprocessor | None = None) -> None:
    """Fit on (training, validation) rows, calibrate and save. The saved folder then scores the test rows."""
    preprocessor = preprocessor or Preprocessor.load(PREPROCESSOR)
    train, validation = read_part("train", preprocessor.inputs), read_part("validation", preprocessor.inputs)
    imbalance, seed = param("icu.imbalance", Imbalance), param("seed", Seed)
    estimator = fit(
        rebalanced(preprocessor.transform(train), train[OUTCOME].to_numpy(), imbalance, seed),
        Rows.weighted(preprocessor.transform(validation), validation[OUTCOME].to_numpy()),
    )
    save_and_test(name, preprocessor, estimator, train, validation)
