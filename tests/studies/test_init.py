"""`qhealth init`, and the interpreter that a project's stages use. test_pipeline.py runs such a project."""

import shutil
import sys

import pytest
from support.project import Project
from support.stage_code import ROOT
from typer.testing import CliRunner

from qhealth.cli.main import app
from qhealth.errors import InputError
from qhealth.studies.project import create_project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project.new(tmp_path_factory.mktemp("init") / "project")


@pytest.mark.parametrize("target", [".", "notes.txt"])
def test_a_place_in_use_is_left_alone(target, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="exists and is not an empty folder"):
        create_project(tmp_path / target)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(("name", "commits"), [("Ada", True), ("", False)])
def test_the_user_is_told_to_commit_only_if_git_declined(name, commits, tmp_path, monkeypatch):
    for role in "AUTHOR", "COMMITTER":
        monkeypatch.setenv(f"GIT_{role}_NAME", name)
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "ada@example.org")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "none"))
    output = CliRunner().invoke(app, ["init", str(tmp_path / "new/study")], catch_exceptions=False).output
    assert ("git commit" not in output) == commits
    Project(tmp_path / "new/study").run("git", "rev-parse", "HEAD", succeeds=commits)


@pytest.mark.parametrize(
    "name",
    ["a.csv", "B.CSV", "c.json", "d.xls", "set-a/132539.txt", "set-a.tar.gz", "dump.sql", "e.ipynb", ".env", ".python"],
)
def test_git_ignores_files_that_may_hold_patients_or_passwords(name, project):
    project.run("git", "check-ignore", name)


def test_git_ignores_none_of_the_project(project):
    assert project.run("git", "ls-files", "--others").split() == [".python"]


def test_a_stage_runs_without_an_active_environment_and_ignores_the_users_scripts(project, tmp_path):
    project = project.copy(tmp_path / "project")
    (project.folder / "pydantic.py").write_text("raise SystemExit(1)")
    project.env["PATH"] = str(tmp_path)
    project.run("./stage", "params")

    (project.folder / ".python").unlink()
    assert "Activate its environment" in project.run("./stage", "params", succeeds=False)
    (tmp_path / "python3").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    shutil.copymode(ROOT / "stage", tmp_path / "python3")
    project.run("./stage", "params")


def test_a_stages_idle_threads_sleep_unless_the_user_says_otherwise(project, tmp_path):
    project = project.copy(tmp_path / "project")
    (project.folder / "src/qhealth/studies/probe.py").write_text("import xgboost")
    project.env.pop("OMP_WAIT_POLICY", None)
    project.env["OMP_DISPLAY_ENV"] = "verbose"
    assert "GOMP_SPINCOUNT = '0'" in project.run("./stage", "probe")
    project.env["OMP_WAIT_POLICY"] = "active"
    assert "OMP_WAIT_POLICY = 'ACTIVE'" in project.run("./stage", "probe")


def test_a_stage_collects_garbage_once_its_imports_are_done(project, tmp_path):
    project = project.copy(tmp_path / "project")
    probe = (
        "import gc\nfrom qhealth.studies.stage import run\nprint(gc.isenabled())\nrun(lambda: print(gc.isenabled()))"
    )
    (project.folder / "src/qhealth/studies/probe.py").write_text(probe)
    assert project.run("./stage", "probe").split() == ["False", "True"]
