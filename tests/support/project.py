"""A throw-away copy of this repository, with params small enough for a test."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from ruamel.yaml import YAML
from support.stage_code import ROOT

BIN = Path(sys.executable).parent
COPIED = ("src", "sql", "stage", "dvc.yaml", "params.yaml", "watch.yaml", ".gitignore", ".dvcignore")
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
    "icu.random_forest.trees": 20,
    "icu.bootstrap_samples": 50,
    "icu.explain": {"patients": 20, "background": 1, "interactions": 3},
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
    def __init__(self, folder):
        self.folder = folder
        self.env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        self.env |= {"DVC_SITE_CACHE_DIR": str(folder.with_name("dvc-site")), "GIT_CONFIG_GLOBAL": os.devnull}
        self.env.pop("MIMIC_URL", None)
        for name in (*COPIED, ".dvc/config", ".dvc/.gitignore", ".dvc/plots"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
        self.set(SMALL)
        self.run("git", "init", "--quiet")
        self.run("git", "config", "user.name", "test")
        self.run("git", "config", "user.email", "test@example.org")
        self.commit()

    def set(self, changes):
        set_params(self.folder / "params.yaml", changes)

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "test")

    def run(self, *command, succeeds=True):
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=280)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout if "--json" in command else done.stdout + done.stderr

    def stages_run(self, *command):
        lines = self.run("dvc", *command).splitlines()
        return {line.split("'")[1] for line in lines if line.startswith("Running stage")}

    def metrics(self, name, revision=None):
        path = f"metrics/{name}.json"
        return json.loads(
            self.run("git", "show", f"{revision}:{path}") if revision else (self.folder / path).read_text()
        )
