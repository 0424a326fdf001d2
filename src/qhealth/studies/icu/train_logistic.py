"""Stage: train logistic regression."""

from qhealth.models.linear import fit_logistic
from qhealth.models.settings import LogisticSettings
from qhealth.studies.icu.train import train_model
from qhealth.studies.stage import param, run


def main() -> None:
    train_model("logistic", lambda train, _: fit_logistic(train, param("icu.logistic", LogisticSettings)))


if __name__ == "__main__":
    run(main)
