"""A full disk or a killed process leaves nothing that looks whole, loses nothing, and does not stop a rerun."""

import os
import signal
import subprocess
import sys
from functools import partial

import pytest
from support.disk import contents, nearly_full_disk
from support.stage_code import ROOT
from support.stored_models import STORED

from qhealth.models.folder import load_model
from qhealth.models.manifest import Performance, read_manifest, record_performance
from qhealth.report.folder import SIGNATURE, check_folder, write_folder
from qhealth.studies.project import create_project
from qhealth.studies.stage import run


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


def test_a_process_killed_in_saving_leaves_no_model_folder(tmp_path):
    script = """
import os, pathlib, signal, sys
from qhealth.models import bundle
bundle.write_manifest = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
bundle.RiskModel.load(pathlib.Path(sys.argv[1])).save(pathlib.Path(sys.argv[2]))
"""
    command = [sys.executable, "-c", script, STORED["logistic"], tmp_path / "model"]
    assert subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT / "src")}).returncode == -signal.SIGKILL
    assert not (tmp_path / "model").exists()
    load_model(STORED["logistic"]).save(tmp_path / "model")
    assert read_manifest(tmp_path / "model").estimator == "linear"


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
