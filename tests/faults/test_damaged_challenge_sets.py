"""Challenge 2012 sets that are cut short, altered, oversized or made to escape their folder."""

import gzip
import io
import shutil
import tarfile
import tracemalloc
import zipfile

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from support.damage import SEEDS, damaged
from support.patients import write_challenge_set

from qhealth.errors import InputError
from qhealth.sources import challenge2012_records
from qhealth.sources.challenge2012 import read_cohort
from qhealth.sources.challenge2012_records import read_events

LINES = ["00:00,Age,70", "00:00,Gender,1", "01:30,HR,120", "02:00,Urine,50"]
RECORD = "\n".join(["Time,Parameter,Value", *LINES, ""]).encode()


@pytest.fixture
def folder(tmp_path):
    write_challenge_set(tmp_path, "a", {1: (0, 9, LINES), 2: (1, 20, LINES)})
    return tmp_path


def pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
            for name, content in files.items():
                zipped.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return path
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    path.write_bytes(gzip.compress(packed.getvalue(), mtime=0))
    return path


archives = pytest.mark.parametrize("name", ["set-a.tar.gz", "set-a.zip"])


@archives
def test_an_archive_cut_anywhere_is_refused(name, tmp_path):
    whole = (path := pack(tmp_path / name, {"1.txt": RECORD, "2.txt": RECORD})).read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="damaged or incomplete"):
            read_events(path)


@archives
def test_a_flipped_bit_in_an_archive_never_changes_a_measurement(name, tmp_path):
    whole = (path := pack(tmp_path / name, {"1.txt": RECORD})).read_bytes()
    expected = read_events(path)
    for place, byte in enumerate(whole):
        path.write_bytes(whole[:place] + bytes([byte ^ 1 << place % 8]) + whole[place + 1 :])
        try:
            events = read_events(path)
        except InputError:
            continue
        assert_frame_equal(events, expected)


@archives
def test_an_archive_writes_nowhere_and_names_each_record_once(name, tmp_path, monkeypatch):
    (inner := tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(inner)
    path = pack(inner / name, {"../1.txt": RECORD, f"{tmp_path}/2.txt": RECORD})
    assert set(read_events(path)["stay_id"]) == {1, 2}
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]
    with pytest.raises(InputError, match="record 1 is there more than once"):
        read_events(pack(path, {"1.txt": RECORD, "old/1.txt": RECORD}))


@archives
def test_an_oversized_archive_is_refused_before_it_is_unpacked(name, tmp_path, monkeypatch):
    path = pack(tmp_path / name, {"1.txt": bytes(9 << 20)})
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="a file may have 8 MB and a set 1,024 MB"):
            read_events(path)
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()
    monkeypatch.setattr(challenge2012_records, "MAX_SET_BYTES", 2 * len(RECORD) - 1)
    with pytest.raises(InputError, match="too large"):
        read_events(pack(path, {"1.txt": RECORD, "2.txt": RECORD}))


@pytest.mark.parametrize("line", ["01:30,HR", "01:30,HR,1,2", ",HR,1", "-1:30,HR,1", "01:75,HR,1", "01:30,HR,1\0002"])
def test_a_malformed_line_is_refused(line, folder):
    (folder / "set-a/1.txt").write_text(f"Time,Parameter,Value\n{line}\n")
    with pytest.raises(InputError, match="not HH:MM,parameter,number"):
        read_cohort(folder)


@pytest.mark.parametrize(
    "row", ["2,20,3,9,4,0,1", "2,20,3,9,1", "2,20,3,9,4,2", "1,20,3,9,4,1", "9" * 25 + ",2,3,9,4,1"]
)
def test_a_malformed_outcome_is_refused(row, folder):
    path = folder / "Outcomes-a.txt"
    path.write_text("\n".join([*path.read_text().splitlines()[:2], row]))
    with pytest.raises(InputError, match=r"Outcomes-a\.txt (is not|must list)"):
        read_cohort(folder)


def test_an_empty_set_is_refused(folder):
    shutil.rmtree(folder / "set-a")
    (folder / "set-a").mkdir()
    with pytest.raises(InputError, match="holds no records"):
        read_cohort(folder)


@pytest.mark.parametrize("name", ["set-a/1.txt", "Outcomes-a.txt"])
def test_a_damaged_file_gives_possible_values_or_a_message(name, folder):
    whole = (folder / name).read_bytes()
    for seed in SEEDS:
        (folder / name).write_bytes(damaged(whole, seed))
        try:
            cohort = read_cohort(folder)
        except InputError:
            continue
        assert cohort.table["stay_id"].tolist() == [1, 2]
        for column in (*cohort.inputs, *cohort.series_inputs, cohort.severity_score):
            if column.kind == "number":
                values, (low, high) = cohort.table[column.name].to_numpy(float), column.limits
                assert not (np.isinf(values) | (values < low) | (values > high)).any()
