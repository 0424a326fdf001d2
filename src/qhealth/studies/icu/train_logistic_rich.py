"""Stage: train logistic regression with the series summaries too."""

from qhealth.models.linear import fit_logistic
from qhealth.models.settings import LogisticSettings
from qhealth.studies.icu.train_rich import train_rich_model
from qhealth.studies.stage import param, run


def main() -> None:
    settings = param("icu.logistic_rich", LogisticSettings)
    train_rich_model("logistic_rich", lambda train, _: fit_logistic(train, settings))


if __name__ == "__main__":
    run(main)
