import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
from support.stage_code import ROOT

from qhealth.cli.main import app
from qhealth.features.preprocess import Preprocessor
from qhealth.features.settings import PreprocessSettings
from qhealth.models.bundle import RiskModel
from qhealth.models.estimator import Rows
from qhealth.models.linear import fit_logistic
from qhealth.models.settings import LogisticSettings
from qhealth.schema import Column
from qhealth.sources.leak_choice import MARGINS

PAGE = (ROOT / "docs/cli.md").read_text(encoding="utf-8")


def save_stand_in(folder, table, inputs, outcome):
    """A quick model with the inputs of the one that `dvc repro` would leave there."""
    steps = PreprocessSettings(max_missing=0.5, mice_iterations=0, mice_donors=5, winsorize_sd=5)
    preprocessor = Preprocessor.fit(table, inputs, steps, np.random.default_rng(0))
    rows = Rows.weighted(preprocessor.transform(table), table[outcome].to_numpy())
    estimator = fit_logistic(rows, LogisticSettings(c=0.01))
    RiskModel.calibrated(preprocessor, estimator, table, table, name="m", source="s", outcome=outcome).save(
        Path(folder)
    )


def test_the_examples_run(qhealth, simulated_icu):
    _, cohort = simulated_icu
    save_stand_in("models/icu/hqml", cohort.table, cohort.inputs, "died")
    factors = pd.DataFrame(np.random.default_rng(0).integers(2, size=(50, 6)), columns=[*MARGINS, "leak"])
    save_stand_in(
        "models/leak/qnn_su2_bfgs",
        factors,
        [Column(name=name, kind="flag") for name in ("dm", "nocoil", "acsp")],
        "leak",
    )
    for line in "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).replace("\\\n", "").splitlines():
        command, _, redirected = line.partition(" < ")
        output = qhealth(*shlex.split(command)[1:], stdin=Path(redirected).read_bytes() if redirected else b"")
    assert len(json.loads(output)) == len(pd.read_csv("risks.csv")) == len(pd.read_csv("patients.csv")) > 100
    assert set(pd.read_csv("validation.csv")["section"]) <= set(re.findall(r"^\| `(\w+)`", PAGE, re.MULTILINE))


def test_every_command_is_listed():
    commands = {command.callback.__name__.replace("_", "-") for command in app.registered_commands}
    assert commands <= set(re.findall(r"^\| \[`([\w-]+)`\]", PAGE, re.MULTILINE))
