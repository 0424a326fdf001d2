"""A full disk or a killed process leaves nothing that looks whole, loses nothing, and does not stop a rerun."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial

import pandas as pd
import pytest
from support.disk import contents, nearly_full_disk
from support.patients import write_challenge_set
from support.stage_code import ROOT
from support.stored_models import STORED

from qhealth.models.folder import load_model
from qhealth.models.manifest import Performance, read_manifest, record_performance
from qhealth.report.folder import SIGNATURE, check_folder, write_folder
from qhealth.sources.mimic import duck
from qhealth.studies.icu import extract
from qhealth.studies.icu.files import COHORT
from qhealth.studies.project import create_project
from qhealth.studies.stage import run
from qhealth.writing import new_file, scratch_folder, write_whole


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.parametrize("name", STORED)
def test_a_disk_that_fills_in_any_file_leaves_no_model_folder(name, tmp_path):
    model, folder = load_model(STORED[name]), tmp_path / "models/model"
    model.save(tmp_path / "whole")
    for size in {len(content) for content in contents(tmp_path / "whole").values() if content}:
        with pytest.raises(SystemExit, match=r"Error: .*too large.*models/model'"), nearly_full_disk(size - 1):
            run(partial(model.save, folder))
        assert not contents(folder.parent)
    model.save(folder)
    with pytest.raises(FileExistsError):
        model.save(folder)
    assert contents(folder) == contents(tmp_path / "whole")
    assert load_model(folder).description == model.description


def test_a_process_killed_in_saving_leaves_no_model_folder_and_the_rerun_removes_its_drafts(tmp_path, temporary):
    script = """
import os, pathlib, signal, sys
from qhealth import writing
from qhealth.models import bundle
bundle.write_manifest = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
model = pathlib.Path(sys.argv[2])
with writing.scratch_folder(), writing.new_file(model.with_name("table")) as draft:
    draft.write_text("half")
    bundle.RiskModel.load(pathlib.Path(sys.argv[1])).save(model)
"""
    model = tmp_path / "models/model"
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src"), "TMPDIR": str(temporary)}
    killed = subprocess.run([sys.executable, "-c", script, STORED["logistic"], model], env=environment)
    assert killed.returncode == -signal.SIGKILL
    assert [path.suffix for path in (*model.parent.iterdir(), *temporary.iterdir())] == [".part"] * 3
    load_model(STORED["logistic"]).save(model)
    assert read_manifest(model).estimator == "linear"
    with scratch_folder() as scratch:
        assert [*model.parent.iterdir(), *temporary.iterdir()] == [model, scratch]
        assert scratch.stat().st_mode & 0o077 == 0


def test_a_draft_is_spared_while_its_writer_may_live(tmp_path):
    recent, old = (tmp_path / f"qhealth-1-999999999-{digit * 32}.part" for digit in "ab")
    users = tmp_path / "qhealth-notes.part"
    for path, hours in {recent: 23, old: 25, users: 25}.items():
        path.touch()
        os.utime(path, (time.time() - 3600 * hours,) * 2)
    with new_file(tmp_path / "slow") as draft:
        draft.write_text("whole")
        write_whole(tmp_path / "quick", b"")
    assert {path.name for path in tmp_path.iterdir()} == {"slow", "quick", recent.name, users.name}


def test_a_full_disk_leaves_no_part_of_a_cohort_and_spares_the_earlier_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DVC_ROOT", raising=False)
    settings = {"source": "challenge2012", "path": "raw", "window_hours": 24, "simulated_patients": 1}
    (tmp_path / "params.yaml").write_text(json.dumps({"seed": 0, "icu": settings}))
    write_challenge_set(tmp_path / "raw", "a", {1: (0, 9, ["00:00,Age,70"])})
    run(extract.main)
    write_challenge_set(tmp_path / "raw", "b", {2: (1, 9, ["00:00,Age,80"])})
    before = contents(tmp_path)
    with pytest.raises(SystemExit, match=r"Error: .*too large: 'data/icu/cohort\.parquet'"), nearly_full_disk(5000):
        run(extract.main)
    assert contents(tmp_path) == before
    run(extract.main)
    assert pd.read_parquet(COHORT)["age"].tolist() == [70, 80]


def test_a_full_disk_under_duckdbs_spill_is_not_blamed_on_the_files(simulated_icu, temporary, monkeypatch):
    def spill():
        with duck.connect(simulated_icu[0]) as connection:
            connection.execute("CREATE TABLE wide AS SELECT hash(range), hash(-range) FROM range(3_000_000)")

    monkeypatch.setitem(duck._SETTINGS, "memory_limit", "30MB")
    monkeypatch.setitem(duck._SETTINGS, "threads", 1)
    with pytest.raises(SystemExit, match=f"Error: .*room in {temporary}. Set TMPDIR"), nearly_full_disk(1 << 20):
        run(spill)
    assert not contents(temporary)
    run(spill)


def test_a_full_disk_spares_a_manifest_that_is_being_added_to(tmp_path):
    load_model(STORED["logistic"]).save(tmp_path / "model")
    before = contents(tmp_path)
    with pytest.raises(OSError, match=r"manifest\.json"), nearly_full_disk():
        record_performance(tmp_path / "model", Performance(rows=9, events=3, figures={}))
    assert contents(tmp_path) == before


def test_a_full_disk_spares_the_earlier_report(tmp_path):
    old, new = (f"{SIGNATURE} {age}".encode() for age in ("old", "new"))
    write_folder(tmp_path, dict.fromkeys(["figures/a.svg", "figures/b.svg", "index.html"], old))
    before, files = contents(tmp_path), {"figures/a.svg": new, "index.html": bytes(200) + new}
    with pytest.raises(OSError, match=r"index\.html"), nearly_full_disk():
        write_folder(tmp_path, files)
    assert contents(tmp_path) == before
    check_folder(tmp_path)
    write_folder(tmp_path, files)
    assert {str(name): content for name, content in contents(tmp_path).items() if content} == files


@pytest.mark.parametrize("name", [".", "new"])
def test_a_full_disk_leaves_no_half_of_a_project(name, tmp_path):
    with pytest.raises(OSError, match="too large"), nearly_full_disk(5000):
        create_project(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_a_stage_out_of_memory_says_so():
    with pytest.raises(SystemExit, match="Error: This ran out of memory"):
        run(partial(bytearray, 1 << 62))
