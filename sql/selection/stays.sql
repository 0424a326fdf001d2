-- One row per ICU stay, with its observation window. `settings` is one row that the caller supplies.
WITH deaths AS (
    -- By patient, because organ donors get a further admission after death. A death can lack its time.
    SELECT subject_id, min(coalesce(deathtime, dischtime)) AS died_at
    FROM mimiciv_hosp.admissions
    WHERE hospital_expire_flag = 1
    GROUP BY subject_id
)
-- DISTINCT ON tells a planner with no statistics that the joins do not multiply rows. `copies` shows if they did.
SELECT DISTINCT ON (i.stay_id)
    count(*) OVER (PARTITION BY i.stay_id) AS copies,
    i.stay_id, i.subject_id, i.hadm_id, i.first_careunit, i.intime, i.outtime,
    i.intime - INTERVAL '6 hours' AS window_start,
    i.intime + (SELECT window_hours FROM settings) * INTERVAL '1 hour' AS window_end,
    a.admittime, a.admission_type, a.admission_location, a.race, p.gender,
    p.anchor_age + CAST(EXTRACT(YEAR FROM a.admittime) AS INTEGER) - p.anchor_year AS age,
    row_number() OVER (PARTITION BY i.hadm_id ORDER BY i.intime, i.stay_id) AS place_in_admission,
    d.died_at,
    a.hospital_expire_flag AS died
FROM mimiciv_icu.icustays AS i
LEFT JOIN mimiciv_hosp.admissions AS a ON a.hadm_id = i.hadm_id
LEFT JOIN mimiciv_hosp.patients AS p ON p.subject_id = i.subject_id
LEFT JOIN deaths AS d ON d.subject_id = i.subject_id
