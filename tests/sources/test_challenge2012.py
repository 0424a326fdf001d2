import shutil

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from support.patients import write_challenge_set

from qhealth.errors import InputError
from qhealth.sources.challenge2012 import SERIES_INPUTS, read_cohort

SICK = """
00:00,HR,100 00:00,Age,70 00:00,Gender,0 00:00,Height,200 00:00,ICUType,3 00:00,Weight,-1 01:00,Weight,80
02:00,,5 02:00,SysABP,0 03:00,SysABP,90 04:00,NISysABP,110 05:00,Temp,-17.8 06:00,pH,735 06:00,Urine,100
07:00,Urine,50 08:00,Urine,-1 24:00,HR,120 24:01,HR,200 30:00,MechVent,1 47:00,Lactate,9
"""
STAYS = {2: (1, 20, SICK.split()), 1: (0, -1, ["00:00,Age,40", "00:00,Gender,-1", "00:00,Height,-1"])}


@pytest.fixture
def folder(tmp_path):
    write_challenge_set(tmp_path, "a", STAYS)
    return tmp_path


def test_a_stay_is_summarised_without_its_unknown_or_impossible_values(folder):
    table = read_cohort(folder).table.drop(columns=[column.name for column in SERIES_INPUTS])
    bare, sick = (row.dropna().to_dict() for _, row in table.iterrows())
    assert bare == {"stay_id": 1, "subject_id": 1, "died": 0, "age": 40, "ventilated": 0}
    spread = pytest.approx(np.sqrt(200))
    assert sick == {
        **{"stay_id": 2, "subject_id": 2, "died": 1, "saps1": 20, "age": 70, "gender": "F", "care_unit": "medical"},
        **{"weight": 80, "bmi": 20, "ventilated": 0, "urineoutput": 150},
        **{"heart_rate_min": 100, "heart_rate_mean": 110, "heart_rate_max": 120, "heart_rate_std": spread},
        **{"sbp_min": 90, "sbp_mean": 100, "sbp_max": 110, "sbp_std": spread},
    }


def test_series_are_summarised_in_time_order_up_to_the_windows_end(tmp_path):
    lines = "24:00,SysABP,100 01:00,SysABP,60 01:00,NISysABP,80 18:00,NISysABP,120 24:01,SysABP,300 05:00,BUN,30"
    lines += " 20:00,BUN,25 21:00,BUN,-1 02:00,K,4 21:30,MechVent,1 30:00,MechVent,1 30:00,Lactate,9"
    lines += " 01:00,PaO2,70 02:00,FiO2,0.5 03:00,PaO2,100 04:00,FiO2,0.4"
    write_challenge_set(tmp_path, "a", {1: (0, 9, lines.split())})
    expected = {
        **{"sbp_first": 70, "sbp_last": 100, "sbp_recent": 110, "sbp_count": 3, "arterial_line_count": 2},
        **{"sbp_trend": np.polyfit([1, 18, 24], [70, 120, 100], 1)[0], "bun_change": -5, "bun_count": 2},
        **{"potassium_last": 4, "potassium_change": np.nan, "lactate_last": np.nan, "lactate_count": 0},
        **{"ventilation_hours_ago": 2.5, "po2_to_fio2_min": 200, "po2_to_fio2_max": 200, "shock_index_last": np.nan},
    }
    assert read_cohort(tmp_path).table.loc[0, list(expected)].to_dict() == pytest.approx(expected, nan_ok=True)


def test_the_window_decides_what_is_seen(folder):
    sick = read_cohort(folder, 48).table.iloc[1]
    assert (sick["heart_rate_max"], sick["ventilated"], sick["lactate_max"]) == (200, 1, 9)
    with pytest.raises(InputError, match="records 48 hours"):
        read_cohort(folder, 49)


def test_archives_and_windows_line_ends_read_like_the_plain_files(folder):
    plain = read_cohort(folder).table
    for file in folder.rglob("*.txt"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    for kind in ("gztar", "zip"):
        shutil.make_archive(folder / kind / "set-a", kind, folder, "set-a")
        shutil.copy(folder / "Outcomes-a.txt", folder / kind)
        assert_frame_equal(read_cohort(folder / kind).table, plain)


def test_all_sets_are_read_and_each_only_once(folder):
    shutil.make_archive(folder / "set-a", "gztar", folder, "set-a")
    write_challenge_set(folder, "b", {3: STAYS[2]}, archive=True)
    assert list(read_cohort(folder).table["stay_id"]) == [1, 2, 3]


def cut_archive(folder):
    write_challenge_set(folder, "b", {3: STAYS[2]}, archive=True)
    (folder / "set-b.tar.gz").write_bytes((folder / "set-b.tar.gz").read_bytes()[:200])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: shutil.rmtree(folder / "set-a"), "holds no Challenge 2012 set"),
        (lambda folder: (folder / "Outcomes-a.txt").unlink(), "has no Outcomes-a.txt"),
        (lambda folder: (folder / "Outcomes-a.txt").write_text(""), "not a Challenge 2012 outcomes file"),
        (lambda folder: (folder / "set-a/1.txt").unlink(), "list different stays"),
        (lambda folder: (folder / "set-a/1.txt").write_text(""), "1.txt does not start with"),
        (lambda folder: (folder / "set-a/1.txt").write_text("Time,Parameter,Value\n00:00,HR,x"), "not HH:MM"),
        (lambda folder: write_challenge_set(folder, "b", STAYS), "is there more than once"),
        (lambda folder: (folder / "set-a/1.txt").write_text("Time,Parameter,Value\n00:00,hr,1"), "does not: 'hr'"),
        (cut_archive, "damaged or incomplete"),
    ],
)
def test_bad_files_are_named(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        read_cohort(folder)


def test_the_real_sets(open_data):
    cohort = read_cohort(open_data / "challenge-2012")
    assert (len(cohort.table), cohort.table["died"].sum()) == (8000, 1122)
    for column in (*cohort.inputs, *cohort.series_inputs):
        values = cohort.table[column.name].dropna()
        assert len(values) > 100
        assert column.kind != "number" or values.between(*column.limits).all(), column.name
