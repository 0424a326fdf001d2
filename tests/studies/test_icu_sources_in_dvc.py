"""Data outside the repository, and experiments that run outside the workspace."""

import io
import sys
from concurrent.futures import ThreadPoolExecutor

import dvc.api
import pandas as pd
import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict
from support import leaks
from support.patients import write_challenge_set
from support.postgres import cluster
from support.project import Project

from qhealth.sources.icu import icu_cohort
from qhealth.sources.mimic.load import load_mimic


@pytest.fixture
def project(tmp_path):
    return Project.new(tmp_path / "project")


@pytest.fixture
def challenge(project):
    stays = {stay: (stay % 2, 10, [f"00:00,Age,{stay}"]) for stay in range(20, 30)}
    write_challenge_set(project.folder.with_name("raw"), "a", stays)
    project.set({"icu.source": "challenge2012", "icu.path": "../raw"})
    project.commit()
    return project.folder.with_name("raw")


def test_a_changed_file_reruns_extraction_even_after_a_kill_and_a_small_cohort_stops_the_run(project, challenge):
    assert "The cohort is too small to train on: it has 10 patients" in project.run(
        "dvc", "repro", "icu_evaluate", succeeds=False
    )
    assert project.stages_run("repro", "icu_extract") == ["icu_fingerprint"]
    (challenge / "set-a/20.txt").write_text("Time,Parameter,Value\n00:00,Age,99\n")

    # Killed between two of its outputs, the stage is not recorded, and DVC's cache still has the earlier cohort.
    stage, cohort = project.folder / "src/qhealth/studies/icu/extract.py", project.folder / "data/icu/cohort.parquet"
    code, earlier = stage.read_text(), cohort.read_bytes()
    stage.write_text(code.replace("facts.write(COHORT_FACTS)", "import os; os.kill(os.getpid(), 9)"))
    assert "failed to reproduce 'icu_extract'" in project.run("dvc", "repro", "icu_extract", succeeds=False)
    assert cohort.read_bytes() != earlier
    assert not (project.folder / "metrics/icu_cohort.json").exists()
    project.run("dvc", "checkout", "--force", "icu_extract")
    assert cohort.read_bytes() == earlier
    stage.write_text(code)
    assert project.stages_run("repro", "icu_extract") == ["icu_fingerprint", "icu_extract"]


def test_a_changed_database_reruns_extraction_and_its_password_stays_private(project, simulated_icu, tmp_path):
    with cluster() as url:
        load_mimic(simulated_icu[0], url)
        project.env["MIMIC_URL"] = url
        project.set({"icu.source": "mimic"})
        project.add_remotes(tmp_path)
        project.run("dvc", "exp", "run", "--verbose", "icu_extract")
        assert project.metrics("icu_cohort")["deaths"] > 0
        assert project.stages_run("repro", "icu_extract") == ["icu_fingerprint"]
        with psycopg.connect(url) as connection:
            connection.execute("UPDATE mimiciv_hosp.admissions SET hospital_expire_flag = 0")
        assert project.stages_run("repro", "icu_extract") == ["icu_fingerprint", "icu_extract"]
        assert project.metrics("icu_cohort")["deaths"] == 0

    project.commit()
    project.run("dvc", "push", "--run-cache", "--with-deps", "icu_extract")
    secrets = leaks.Secrets(conninfo_to_dict(url)["password"])
    secrets.learn(project)
    assert secrets.found_in(leaks.published(project, tmp_path / "storage")) == {}
    assert "a patient's id" in secrets.found_in({"a log": b"stay %d" % min(secrets.ids)})


def test_a_queued_experiment_runs_the_queued_code_on_the_checkouts_data(project, challenge):
    stage = project.folder / "src/qhealth/studies/icu/extract.py"
    original = stage.read_text()
    stage.write_text(original.replace('"patients": patients', '"patients": patients, "code": "queued", "at": __file__'))
    project.run("dvc", "exp", "run", "--queue", "--name", "later", "icu_extract")
    stage.write_text(original.replace('"patients": patients', '"patients": patients, "code": "edited", "at": __file__'))
    project.run("dvc", "exp", "run", "--temp", "--name", "now", "icu_extract")
    project.run("dvc", "exp", "run", "--run-all")

    for name, code in {"later": "queued", "now": "edited"}.items():
        revision = project.run("git", "for-each-ref", "--format=%(objectname)", f"refs/exps/*/*/{name}").strip()
        metrics = project.metrics("icu_cohort", revision)
        assert (metrics["code"], metrics["patients"]) == (code, 10)
        assert "/.dvc/tmp/exps/" in metrics["at"]


def test_two_experiments_at_once_disturb_neither_each_other_nor_the_workspace(project, tmp_path):
    # Neither extraction starts until both are ready to, so they must overlap.
    gate, python = tmp_path / "gate", tmp_path / "python"
    gate.mkdir()
    wait = f'touch "{gate}/$$"; for _ in $(seq 1200); do [ $(ls "{gate}" | wc -l) = 2 ] && break; sleep 0.1; done'
    python.write_text(f'#!/bin/sh\ncase "$*" in *icu.extract) {wait};; esac\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    (project.folder / ".python").write_text(f"{python}\n")
    project.set({"icu.simulated_patients": 60})
    project.commit()

    command = ("dvc", "--wait-for-lock", "exp", "run", "--temp", "icu_extract")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda seed: project.run(*command, f"--name=seed{seed}", "-S", f"seed={seed}"), (1, 2)))

    assert project.run("git", "status", "--porcelain") == ""
    assert not (project.folder / "data").exists()
    for seed in 1, 2:
        stored = dvc.api.read("data/icu/cohort.parquet", str(project.folder), f"seed{seed}", mode="rb")
        alone = icu_cohort("simulated", tmp_path / f"alone{seed}", 24, 60, seed).table
        pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(stored)), alone)


def test_a_bad_param_stops_the_first_stage(project):
    project.set({"icu.xgboost.max_depth": -1})
    output = project.run("dvc", "repro", succeeds=False)
    assert "icu.xgboost.max_depth=-1 is not allowed" in output
    assert output.count("Running stage") == 1
    assert "Traceback" not in output
