"""Reading, and fingerprinting, a folder of files."""

import gzip
import os
import shutil

import pandas as pd
import pytest
from support.mimic_rows import Hospital, assert_same_cohort, chart, row

from qhealth.errors import InputError
from qhealth.sources.mimic import fingerprint
from qhealth.sources.mimic.extract import from_files


@pytest.fixture
def hospital():
    hospital = Hospital()
    hospital.admit(*(chart(hour / 100, 220045, 60 + hour % 37) for hour in range(2000)))
    return hospital


@pytest.fixture
def folder(hospital, tmp_path):
    return hospital.write(tmp_path / "mimic")


def test_every_form_of_file_gives_the_same_cohort(hospital, folder, tmp_path):
    resaved = hospital.write(tmp_path / "it's [a] copy*" / "stay_id=7", ".csv")
    chartevents, admissions = resaved / "icu/chartevents.csv", resaved / "hosp/admissions.csv"
    pd.read_csv(chartevents).iloc[:, ::-1].rename(columns=str.upper).to_csv(
        chartevents, encoding="utf-8-sig", lineterminator="\r\n", quoting=1
    )
    pd.read_csv(admissions, dtype=str).to_parquet(admissions.with_suffix(".parquet"))
    admissions.unlink()
    assert_same_cohort(from_files(resaved), from_files(folder))


def test_of_two_files_for_a_table_the_newer_is_read(folder):
    packed = folder / "hosp/patients.csv.gz"
    pd.read_csv(packed).assign(anchor_age=55).to_csv(packed.with_suffix(""), index=False)
    os.utime(packed, (0, 0))
    assert from_files(folder).table["age"].tolist() == [55]


def _corrupt(path):
    """Change one digit, but not the checksum."""
    stored = gzip.compress(gzip.decompress(path.read_bytes()), compresslevel=0)
    path.write_bytes(stored.replace(b",,120", b",,190", 1))


def _rewrite(path, old, new):
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()).replace(old, new, 1)))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "lacks icu/chartevents"),
        (lambda path: shutil.rmtree(path.parents[1]), "is not a folder"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4]), "chartevents.csv.gz is truncated"),
        (lambda path: path.write_bytes(path.read_bytes()[:30]), "chartevents.csv.gz is truncated"),
        (_corrupt, "chartevents.csv.gz is truncated or damaged"),
        (lambda path: path.write_text("<html>Please log in</html>"), "chartevents.csv.gz is truncated or damaged"),
        (lambda path: path.write_bytes(b""), "has no column stay_id"),
        (lambda path: path.rename(path.with_name("chartevents.parquet")), "chartevents.parquet is truncated"),
        (lambda path: _rewrite(path, b"valuenum", b"number"), "has no column valuenum"),
        (lambda path: _rewrite(path, b",,120", b",,SECRET"), "line 3: valuenum is not of type"),
        (lambda path: _rewrite(path, b",,120", b",,120,SECRET"), "line 3: not valid"),
    ],
)
def test_a_bad_file_is_named_and_its_values_are_not(folder, damage, message):
    damage(folder / "icu/chartevents.csv.gz")
    with pytest.raises(InputError, match=message) as caught:
        from_files(folder)
    assert "SECRET" not in str(caught.value)
    assert caught.value.__cause__ is None


@pytest.mark.parametrize(
    ("events", "changes", "message"),
    [
        ([row("d_labitems", itemid=53152, label="Absolute Lymphocyte Count")], {}, r"MIMIC-IV 3\.0"),
        ([row("patients", anchor_age=70, anchor_year=2150)], {}, "id is repeated"),
        ([], {"subject_id": 77}, "Are admissions and patients complete"),
        ([], {"hospital_expire_flag": None}, "hospital_expire_flag"),
    ],
)
def test_unusable_data_is_refused(events, changes, message, tmp_path):
    hospital = Hospital()
    hospital.admit(*events, **changes)
    with pytest.raises(InputError, match=message):
        from_files(hospital.write(tmp_path))


def test_an_impossible_window_is_refused(folder):
    with pytest.raises(InputError, match="choose 1 to"):
        from_files(folder, window_hours=0)


@pytest.mark.parametrize("clock_tick", [0, 3600], ids=["remembered", "just written"])
def test_fingerprint_follows_the_bytes_that_are_read(hospital, tmp_path, monkeypatch, clock_tick):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(fingerprint, "_CLOCK_TICK_SECONDS", clock_tick)
    folder = hospital.write(tmp_path / "mimic", ".csv")
    first = fingerprint.of_files(folder)
    moved = shutil.copytree(folder, tmp_path / "moved", copy_function=shutil.copy)
    (moved / "hosp/emar.csv").write_text("not read")
    assert fingerprint.of_files(moved) == fingerprint.of_files(folder) == first

    path = folder / "hosp/patients.csv"
    before = path.stat()
    path.write_text(path.read_text().replace(",F,", ",M,"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert fingerprint.of_files(folder) != first
