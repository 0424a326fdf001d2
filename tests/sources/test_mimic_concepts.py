"""Each case is one made-up patient, and what the SQL must say of them."""

import math
from statistics import linear_regression, mean, stdev

import pytest
from support.mimic_rows import (
    VITAL_SIGNS,
    Hospital,
    assert_same_cohort,
    assert_within_declared_limits,
    chart,
    infusion,
    lab,
    output,
    procedure,
    row,
)

from qhealth.sources.mimic.extract import from_files, from_server

MISSING = math.nan
TRANSFER = "TRANSFER FROM HOSPITAL"
ETT = "Endotracheal tube"


def case(expected, *events, **changes):
    return expected, events, changes


def gas(hour, po2, specimen, kind="ART."):
    return lab(hour, 52033, kind, specimen_id=-specimen), lab(hour, 50821, po2, specimen_id=-specimen)


def coma(hour, eyes, verbal, motor):
    spoken = chart(hour, 223900, 1, value="No Response-ETT") if verbal == "T" else chart(hour, 223900, verbal)
    return chart(hour, 220739, eyes), spoken, chart(hour, 223901, motor)


def drip(itemid, rate, unit="mcg/kg/min", start=2, end=5, **columns):
    return infusion(start, end, itemid, rate=rate, rateuom=unit, **columns)


def fluid(start, end, amount, category="02-Fluids (Crystalloids)", unit="ml", **columns):
    return infusion(start, end, 225158, amount=amount, amountuom=unit, ordercategoryname=category, **columns)


def order(hour, status):
    return (
        row("poe", ordertime=hour, order_subtype="Code status"),
        row("poe_detail", field_name="Code status", field_value=status),
    )


def clinic(days, name, value):
    return row("omr", chartdate=24 * days, result_name=name, result_value=value)


FEATURES = {
    "nothing but vital signs": case(
        {"heart_rate_sd": MISSING, "gcs_min": MISSING, "urineoutput": MISSING, "renal": MISSING, "iv_fluid": 0}
        | {"ventilated": 0, "sofa": 0, "sapsii": 6, "has_history": 0, "died": 0, "gender": "F", "care_unit": "medical"}
    ),
    "death after the window": case({"died": 1}, hospital_expire_flag=1, deathtime=24.1, dischtime=24.1),
    "age counts from the anchor": case({"age": 93, "charlson_comorbidity_index": 4}, anchor_age=91, anchor_year=2148),
    "unknown labels": case(
        {"gender": MISSING, "ethnicity": "other", "care_unit": "other", "admission_category": "other"},
        **{"gender": "?", "race": "MULTIPLE RACE/ETHNICITY", "first_careunit": "PACU", "curr_service": "GYN"},
    ),
    "both ends of the window count": case(
        {"heart_rate_min": 50, "heart_rate_max": 110, "heart_rate_mean": 80, "heart_rate_sd": 30},
        *(chart(hour, 220045, rate) for hour, rate in [(-6.1, 20), (-6, 50), (24, 110), (24.1, 200)]),
    ),
    "cuff and line are averaged": case(
        {"sbp_min": 110, "sbp_mean": mean([110, 131]), "sbp_sd": stdev([110, 131])},
        *(chart(1, 220050, 100), chart(2, 225309, 131)),
    ),
    "junk is missing": case(
        {"mbp_min": 80, "mbp_max": 80, "spo2_max": 98, "lactate_max": MISSING, "sodium_max": MISSING, "sapsii": 6},
        *(chart(2, 220052, -23), chart(3, 220052, 801), chart(3, 220277, 980), chart(3, 223762, 99)),
        *(lab(1, 50813, 999999), lab(1, 50983, math.inf), chart(4, 220052, None, valuenum="NaN")),
    ),
    "real extremes are kept": case(
        {"ph_min": 6.6, "glucose_max": 2200, "wbc_min": 0.1, "baseexcess_min": -34},
        *(lab(1, 52033, "ART."), lab(1, 50820, 6.6), lab(1, 50802, -34), lab(1, 50931, 2200), lab(1, 51301, 0.1)),
    ),
    "a series runs from its first reading to its last": case(
        {"heart_rate_first": 70, "heart_rate_last": 100, "heart_rate_recent": 110, "heart_rate_count": 4}
        | {"heart_rate_trend": linear_regression([-2, 1, 18, 24], [70, 80, 120, 100]).slope},
        *(chart(hour, 220045, rate) for hour, rate in [(24, 100), (-2, 70), (18, 120), (24.1, 200), (-7, 20)]),
        chart(23, 220045, 150, storetime=25),
    ),
    "one reading has no trend, and none has a count of 0": case(
        {"sbp_first": 120, "sbp_last": 120, "sbp_recent": MISSING, "sbp_trend": MISSING, "sbp_count": 1}
        | {"bun_last": 30, "bun_change": MISSING, "lactate_last": MISSING, "lactate_count": 0},
        lab(3, 51006, 30),
    ),
    "a test can change through zero": case(
        {"baseexcess_first": -34, "baseexcess_last": 2.5, "baseexcess_change": 36.5, "baseexcess_count": 2},
        *(lab(1, 52033, "ART."), lab(1, 50802, -34), lab(9, 50802, 2.5)),
    ),
    "stored after the window": case(
        {"heart_rate_max": 80, "bun_max": MISSING, "urineoutput": MISSING, "iv_fluid": 0},
        *(chart(23, 220045, 150, storetime=25), lab(23, 51006, 90, storetime=25)),
        *(output(23, 226559, 50, storetime=25), fluid(22, 23, 500, storetime=25)),
    ),
    "no storetime, hidden text": case({"bun_max": 30}, lab(-3, 51006, 30, storetime=None, value="___")),
    "tests from before the window": case({"bun_max": 30}, lab(-6.1, 51006, 90), lab(-6, 51006, 30)),
    "venous gas": case({"po2_min": MISSING, "lactate_max": 4}, *gas(1, 40, 1, "VEN."), lab(1, 50813, 4)),
    "ventilated P/F of 250": case({"respiration": 2}, chart(1, 226732, ETT), chart(1, 223835, 40), *gas(2, 100, 2)),
    "FiO2 as a fraction": case(
        {"respiration": 4, "sapsii": 6 + 11, "ventilated": 1},
        *(chart(1, 229314, "APV (cmv)"), chart(0.5, 223835, 30), chart(1, 223835, 0.8), *gas(2, 70, 3)),
    ),
    "the specimen's FiO2 wins": case(
        {"respiration": 0}, chart(1, 223835, 100), lab(2, 50816, 21, specimen_id=-4), *gas(2, 95, 4)
    ),
    "stale or litre FiO2": case({"respiration": MISSING}, chart(1, 223835, 50), chart(5, 223835, 4), *gas(6, 70, 5)),
    "gas after extubation": case(
        {"respiration": 2, "sapsii": 6},
        *(chart(1, 226732, ETT), chart(3, 226732, "Face tent"), chart(3, 223835, 70), *gas(4, 60, 6)),
    ),
    "mask": case(
        {"ventilated": 0, "respiration": 2, "sapsii": 6 + 9},
        *(chart(1, 226732, "Bipap mask "), chart(1, 223849, "CPAP/PSV"), chart(1, 223835, 50), *gas(2, 75, 7)),
    ),
    "ventilator on standby": case({"ventilated": 0}, chart(1, 223849, "Standby"), chart(1, 226732, "None")),
    "still ventilated": case({"ventilated": 1}, procedure(20, 90, 225792)),
    "procedure stored after the window": case({"ventilated": 0}, procedure(20, 23, 225792, storetime=25)),
    **{
        f"a tube charted {hours} hours before the gas": case(
            {"respiration": points}, chart(1, 226732, ETT), chart(14, 223835, 100), *gas(1 + hours, 90, 20 + points)
        )
        for hours, points in {14: 4, 14.1: 2}.items()
    },
    "treated later": case(
        {"ventilated": 0, "dialysis_active": 0, "norepinephrine": 0},
        *(procedure(24.1, 90, 225792), procedure(25, 30, 225441), drip(221906, 0.3, start=24.1, end=30)),
    ),
    "coma": case({"gcs_min": 5, "gcs_motor": 2, "cns": 4, "sapsii": 6 + 26}, *coma(1, 4, 5, 6), *coma(5, 2, 1, 2)),
    "intubated": case({"gcs_min": 15, "gcs_unable": 1, "gcs_eyes": 1, "gcs_motor": 3}, *coma(1, 1, "T", 3)),
    "coma parts carry for 6 hours": case({"gcs_min": 6}, *coma(1, 2, 2, 6), chart(6, 223901, 2), chart(13, 220739, 1)),
    "not across extubation": case({"gcs_min": 14}, *coma(1, 1, "T", 1), chart(3, 223900, 4)),
    "low norepinephrine": case({"norepinephrine": 1, "cardiovascular": 3}, drip(221906, 0.1)),
    "mislabelled norepinephrine": case({"cardiovascular": 3}, drip(221906, 0.05, "mg/kg/min")),
    "rate not by weight": case({"epinephrine": 1, "cardiovascular": 3}, drip(221289, 4, "mcg/min", patientweight=80)),
    "still running": case({"dopamine": 1, "cardiovascular": 4}, drip(221662, 16, start=23, end=40)),
    "dobutamine": case({"dobutamine": 1, "cardiovascular": 2}, drip(221653, 5)),
    "vasopressin by the minute": case({"vasopressin": 1, "cardiovascular": 0}, drip(222315, 0.04, "units/min")),
    **{f"phenylephrine {item}": case({"phenylephrine": 1}, drip(item, 1)) for item in (229630, 229631, 229632)},
    "catheter only": case({"dialysis_active": 0}, procedure(1, 50, 224270)),
    "peritoneal dialysis": case({"dialysis_active": 1}, chart(3, 225806, 2000)),
    "fluids are prorated": case(
        {"iv_fluid": 100 + 1000 + 400 + 250},
        *(fluid(-3, 1, 400), fluid(2, 2 + 1 / 60, 1, "03-IV Fluid Bolus", "L"), fluid(23, 27, 1000)),
        *(fluid(20, 30, 5000, rate=100, rateuom="mL/hour"), fluid(-5, -4, 700)),
    ),
    "not intravenous": case(
        {"iv_fluid": 0},
        *(fluid(1, 2, 900, "14-Oral/Gastric Intake"), fluid(1, 2, 6000, "16-Pre Admission/Non-ICU")),
        fluid(1, 2, 500, "01-Drips", "mg"),
    ),
    "impossible fluid": case({"iv_fluid": MISSING}, fluid(1, 2, 40000), fluid(2, 3, 40000)),
    "irrigant": case(
        {"urineoutput": 450, "renal": 3, "sapsii": 6 + 11},
        *(output(2, 227488, 3000), output(3, 227489, 3400), output(4, 226559, 50)),
        *(output(-1, 226559, 900), output(1, 226627, 900), output(5, 226559, 999999)),
    ),
    "more irrigant in than out": case({"urineoutput": MISSING}, output(2, 227488, 3000), output(3, 227489, 100)),
    "charted size": case(
        {"bmi": 20}, chart(-30, 226730, 200), chart(1, 226512, 80), chart(9, 224639, 90), clinic(-9, "Weight (Lbs)", 99)
    ),
    "clinic size": case(
        {"bmi": 150 * 0.45359237 / (70 * 0.0254) ** 2},
        *(chart(1, 226730, 61), clinic(-900, "Height (Inches)", 70), clinic(-5, "Height (Inches)", "5'10")),
        *(clinic(-20, "Weight (Lbs)", 300), clinic(-10, "Weight (Lbs)", 150), clinic(0, "Weight (Lbs)", 200)),
    ),
    "old weight": case({"bmi": MISSING}, chart(1, 226730, 170), clinic(-400, "Weight (Lbs)", 150)),
    "service at the window's end": case(
        {"admission_category": "neurological", "sapsii": 8},
        *(row("services", transfertime=hour, curr_service=name) for hour, name in [(10, "NSURG"), (25, "OMED")]),
    ),
    "planned surgery": case(
        {"admission_urgency": "elective", "sapsii": 0},
        **{"admission_type": "SURGICAL SAME DAY ADMISSION", "curr_service": "CSURG"},
    ),
    "SAPS II starts at ICU entry": case(
        {"bicarbonate_min": 12, "sapsii": 6 + 3 + 3}, lab(-1, 50882, 12), lab(1, 50882, 19), chart(1, 223761, 102.2)
    ),
    "this admission's codes": case(
        {"charlson_comorbidity_index": 0, "elixhauser_score": 0, "has_history": 0},
        row("diagnoses_icd", icd_version=10, icd_code="C787"),
    ),
    "codes of an earlier admission that had not ended": case(
        {"charlson_comorbidity_index": 0, "has_history": 0},
        row("admissions", hadm_id=-2, admittime=-90, dischtime=-1, hospital_expire_flag=0),
        row("diagnoses_icd", hadm_id=-2, icd_version=10, icd_code="C787"),
    ),
    "healthy history": case({"has_history": 1, "elixhauser_score": 0}, earlier_codes=[(10, "I10"), (9, "E8497")]),
    "the worse form counts once": case(
        {"charlson_comorbidity_index": 6 + 3, "elixhauser_score": 12 + 11, "sapsii": 6 + 9},
        earlier_codes=[(9, "1629"), (10, "C787   "), (9, "1977"), (9, "5715"), (10, "K766")],
    ),
    "negative weights": case(
        {"elixhauser_score": -4 - 7 + 7}, earlier_codes=[(10, "E6601"), (9, "30400"), (9, "4280")]
    ),
    "lettered codes": case({"charlson_comorbidity_index": 0}, earlier_codes=[(10, "C7A00"), (10, "C4A9")]),
    "a code of the other version": case({"charlson_comorbidity_index": 0}, earlier_codes=[(10, "V560XXA")]),
}

# Both sides of each published threshold: the reading's kind and item, and the points of each value.
SAPS_II = [
    (chart, 220045, {39: 11, 40: 2, 69: 2, 70: 0, 119: 0, 120: 4, 159: 4, 160: 7}),
    (chart, 220179, {69: 13, 70: 5, 99: 5, 100: 0, 199: 0, 200: 2}),
    (chart, 223762, {38.9: 0, 39: 3}),
    (output, 226559, {499: 11, 500: 4, 999: 4, 1000: 0}),
    (lab, 51006, {27: 0, 28: 6, 83: 6, 84: 10}),
    (lab, 51301, {0.9: 12, 1: 0, 19.9: 0, 20: 3}),
    (lab, 50971, {2.9: 3, 3: 0, 4.9: 0, 5: 3}),
    (lab, 50983, {124: 5, 125: 0, 144: 0, 145: 1}),
    (lab, 50882, {14: 6, 15: 3, 19: 3, 20: 0}),
    (lab, 50885, {3.9: 0, 4: 4, 5.9: 4, 6: 9}),
]
SOFA = [
    (chart, 220181, {69: 1, 70: 0}),
    (output, 226559, {199: 4, 200: 3, 499: 3, 500: 0}),
    (lab, 51265, {19: 4, 20: 3, 49: 3, 50: 2, 99: 2, 100: 1, 149: 1, 150: 0}),
    (lab, 50885, {1.1: 0, 1.2: 1, 1.9: 1, 2: 2, 5.9: 2, 6: 3, 11.9: 3, 12: 4}),
    (lab, 50912, {1.1: 0, 1.2: 1, 1.9: 1, 2: 2, 3.4: 2, 3.5: 3, 4.9: 3, 5: 4}),
]
MEDICAL_POINTS = 6
FEATURES |= {
    f"{score} at {value} of item {item}": case({score: base + points}, reading(2, item, value))
    for score, base, table in [("sapsii", MEDICAL_POINTS, SAPS_II), ("sofa", 0, SOFA)]
    for reading, item, bands in table
    for value, points in bands.items()
}
FEATURES |= {
    f"age {age}": case({"sapsii": MEDICAL_POINTS + points}, anchor_age=age)
    for age, points in {39: 0, 40: 7, 59: 7, 60: 12, 69: 12, 70: 15, 74: 15, 75: 16, 79: 16, 80: 18}.items()
}
FEATURES |= {
    f"coma scale {sum(parts)}": case({"sapsii": MEDICAL_POINTS + saps, "cns": sofa}, *coma(2, *parts))
    for *parts, saps, sofa in [
        *((1, 1, 3, 26, 4), (1, 1, 4, 13, 3), (1, 1, 6, 13, 3), (2, 1, 6, 7, 3), (3, 1, 6, 7, 2)),
        *((4, 1, 6, 5, 2), (4, 2, 6, 5, 2), (4, 3, 6, 5, 1), (4, 4, 6, 0, 1), (4, 5, 6, 0, 0)),
    ]
}

# The column that is read, the input that it sets, and each label's level.
LABELS = {
    ("race", "ethnicity"): {
        **{"WHITE - RUSSIAN": "white", "BLACK/CAPE VERDEAN": "black", "HISPANIC OR LATINO": "hispanic"},
        **{"ASIAN - CHINESE": "asian", "UNABLE TO OBTAIN": "unknown", None: "unknown"},
    },
    ("first_careunit", "care_unit"): {
        "Medical/Surgical Intensive Care Unit (MICU/SICU)": "medical_surgical",
        "Surgical Intensive Care Unit (SICU)": "surgical",
        "Trauma SICU (TSICU)": "trauma",
        "Cardiac Vascular Intensive Care Unit (CVICU)": "cardiac_surgical",
        "Coronary Care Unit (CCU)": "coronary",
        "Neuro Surgical Intensive Care Unit (Neuro SICU)": "neuro",
    },
    ("curr_service", "admission_category"): {
        **{"MED": "medical", "CMED": "cardiovascular", "NMED": "neurological", "ORTHO": "surgical"},
        **{"TRAUM": "trauma", "OMED": "oncologic"},
    },
    ("admission_type", "admission_urgency"): {"ELECTIVE": "elective", "URGENT": "urgent", "EW EMER.": "emergency"},
}
FEATURES |= {
    f"{source} {label}": case({name: level}, **{source: label})
    for (source, name), levels in LABELS.items()
    for label, level in levels.items()
}

# The step that removes each patient, or None.
SELECTION = {
    "child": case("adult", anchor_age=17),
    "eighteen": case(None, anchor_age=18),
    "short stay": case("in_icu_at_window_end", outtime=23.9),
    "exactly a day": case(None, outtime=24),
    "no end": case("in_icu_at_window_end", outtime=None),
    "dead but not moved": case("in_icu_at_window_end", hospital_expire_flag=1, deathtime=22),
    "death without a time": case("in_icu_at_window_end", hospital_expire_flag=1, dischtime=22),
    "organ donor": case("in_icu_at_window_end", row("admissions", hadm_id=-1, deathtime=-3, hospital_expire_flag=1)),
    "no oximetry": case("complete_vitals", vital_signs=VITAL_SIGNS | {220277: 0}),
    "comfort care": case("no_early_treatment_limit", chart(6, 223758, "Comfort measures only")),
    "other status item": case("no_early_treatment_limit", chart(2, 228687, "DNAR (Do Not Attempt Resuscitation)")),
    "order on the ward": case("no_early_treatment_limit", *order(-50, "Do not resuscitate (DNR/DNI)"), admittime=-60),
    "later order": case(None, *order(6.1, "DNAR (DO NOT attempt resuscitation for cardiac arrest) ")),
    "full code": case(None, *order(1, "Resuscitate (Full code)"), chart(1, 223758, "DNI (do not intubate)")),
    "bare transfer": case("no_incomplete_transfer", lab(1, 51006, 20), admission_location=TRANSFER),
    "tested transfer": case(None, lab(-1, 51006, 20), admission_location=TRANSFER),
    "transfer to a ward": case(None, admission_location=TRANSFER, admittime=-40),
}


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    hospital = Hospital()
    ids = {name: hospital.admit(*events, **changes) for name, (_, events, changes) in (FEATURES | SELECTION).items()}
    folder = hospital.write(tmp_path_factory.mktemp("made-up"))
    return folder, ids, from_files(folder)


def test_features(made_up):
    _, ids, cohort = made_up
    stays = cohort.table.set_index("stay_id").to_dict("index")
    expected = {(name, column): value for name, (values, _, _) in FEATURES.items() for column, value in values.items()}
    found = {(name, column): stays[ids[name]][column] for name, column in expected}
    assert found == pytest.approx(expected, nan_ok=True)


def test_each_step_removes_its_patients(made_up):
    _, ids, cohort = made_up
    removed = {name: step for name, (step, _, _) in SELECTION.items() if step}
    assert {name for name in ids if ids[name] not in set(cohort.table["stay_id"])} == set(removed)
    left = len(ids)
    for step, count in cohort.flow.items():
        left -= list(removed.values()).count(step)
        assert count == left, step


def test_values_keep_to_their_limits(made_up):
    assert_within_declared_limits(made_up[2])


def test_postgres_gives_the_same_rows(made_up, loaded):
    folder, _, cohort = made_up
    assert_same_cohort(from_server(loaded(folder)), cohort)


def test_a_patient_gives_their_first_eligible_stay(tmp_path):
    hospital = Hospital()
    person = hospital.admit(outtime=5, dischtime=300)
    hospital.admit(subject_id=person, intime=2000, outtime=2100, admittime=2000, dischtime=2200)
    eligible = hospital.admit(subject_id=person, intime=1000, outtime=1100, admittime=1000, dischtime=1200)
    hospital.rows["icustays"].append(hospital.rows["icustays"][0] | {"stay_id": 99, "intime": 50, "outtime": 150})
    cohort = from_files(hospital.write(tmp_path))
    assert cohort.table["stay_id"].tolist() == [eligible]
    assert list(cohort.flow.values()) == [4, 4, 3, 2, 2, 2, 2, 1]


def test_the_window_sets_the_features_the_least_stay_and_the_urine_thresholds(tmp_path):
    hospital = Hospital()
    hospital.admit(outtime=47)
    hospital.admit(chart(40, 220045, 130), chart(49, 220045, 180), output(30, 226559, 900))
    table = from_files(hospital.write(tmp_path), window_hours=48).table
    assert table[["stay_id", "heart_rate_max", "urineoutput", "renal"]].to_numpy().tolist() == [[2, 130, 900, 3]]


def test_empty_tables_give_an_empty_cohort_on_both_engines(tmp_path, loaded):
    folder = Hospital().write(tmp_path)
    cohort = from_files(folder)
    assert cohort.table.empty
    assert_same_cohort(from_server(loaded(folder)), cohort)
