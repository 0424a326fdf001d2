-- Admissions that ended before this one began. Diagnoses are coded after discharge, so only theirs are known.
SELECT s.stay_id, a.hadm_id
FROM mimiciv_hosp.admissions AS a
JOIN candidates AS s ON s.subject_id = a.subject_id
WHERE a.hadm_id <> s.hadm_id AND a.admittime < s.admittime AND a.dischtime <= least(s.admittime, s.intime)
