"""A throw-away project, with params small enough for a test."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from ruamel.yaml import YAML
from support.stage_code import ROOT

from qhealth.studies.project import create_project

BIN = Path(sys.executable).parent
SMALL = {
    "icu.simulated_patients": 1500,
    "icu.training.max_epochs": 12,
    "icu.training.learning_rate": 0.01,
    "icu.encoder.epochs": 10,
    "icu.circuit.input_scales": [0.02],
    "icu.circuit.epoch_rows": 0,
    "icu.xgboost.trees": 30,
    "icu.hybrid.members": 2,
    "icu.tabm.members": 2,
    "icu.xgboost_rich.trees": 30,
    "icu.xgboost_rich.learning_rate": 0.2,
    "icu.random_boosting.trees": 30,
    "icu.random_forest.trees": 20,
    "icu.bootstrap_samples": 50,
    "icu.explain": {"patients": 20, "background": 1, "interactions": 3},
    "leak.runs": 1,
    "leak.qnn.evaluations": 40,
    "leak.tuning_folds": 2,
    "leak.bootstrap_samples": 20,
    "leak.validation.repeats": 1,
    "leak.validation.folds": 2,
    "heat.training_states": 1,
    "heat.years.catalonia": 1,
    "heat.bootstrap_samples": 50,
    **{f"heat.qsm{loss}.{key}": 2 for loss in ("", "_poisson") for key in ("epochs", "batches")},
    **{f"heat.lightgbm{loss}.trees": 10 for loss in ("", "_poisson")},
}


def set_params(path, changes):
    params = YAML().load(path)
    for key, value in changes.items():
        *sections, name = key.split(".")
        section = params
        for part in sections:
            section = section[part]
        section[name] = value
    YAML().dump(params, path)


class Project:
    """A folder, and the commands run in it. `log` keeps all that they printed."""

    def __init__(self, folder, *programs):
        self.folder, self.log = folder, {}
        self.env = {name: value for name, value in os.environ.items() if name not in ("MIMIC_URL", "PYTHONPATH")}
        self.env["PATH"] = os.pathsep.join(map(str, [*programs, BIN, os.environ["PATH"]]))
        self.env |= {"DVC_SITE_CACHE_DIR": str(folder.with_name("dvc-site")), "GIT_CONFIG_GLOBAL": os.devnull}
        # Workers would each import the libraries again.
        self.env["LOKY_MAX_CPU_COUNT"] = "1"

    @classmethod
    def new(cls, folder):
        create_project(folder)
        return cls(folder).start()

    def start(self):
        self.run("git", "config", "user.name", "test")
        self.run("git", "config", "user.email", "test@example.org")
        self.set(SMALL)
        self.commit()
        return self

    def copy(self, folder):
        shutil.copytree(self.folder, folder)
        other = Project(folder)
        other.env, other.log = dict(self.env), dict(self.log)
        return other

    def set(self, changes):
        set_params(self.folder / "params.yaml", changes)

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "test")

    def run(self, *command, succeeds=True):
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=900)
        self.log[f"{len(self.log)}: {' '.join(map(str, command))}"] = done.stdout + done.stderr
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout if "--json" in command else done.stdout + done.stderr

    def stages_run(self, *command):
        lines = self.run("dvc", *command).splitlines()
        return [line.split("'")[1] for line in lines if line.startswith("Running stage")]

    def add_remotes(self, folder):
        """A git remote, an ordinary DVC remote and a restricted one, set up as docs/restricted-data.md says."""
        self.run("git", "init", "--bare", "--initial-branch=main", folder / "origin")
        self.run("git", "remote", "add", "origin", folder / "origin")
        guide = (ROOT / "docs/restricted-data.md").read_text()
        guide = guide.replace("/approved/storage", f"{folder}/restricted").replace("/ordinary", str(folder))
        self.run("sh", "-ec", guide.split("```sh")[1].split("```")[0])

    def metrics(self, name, revision=None):
        path = f"metrics/{name}.json"
        return json.loads(
            self.run("git", "show", f"{revision}:{path}") if revision else (self.folder / path).read_text()
        )
