-- One row per ICU stay, with the first step of selection that it fails. The cohort's stays fail none.
WITH checked AS (
    SELECT
        s.stay_id, s.subject_id, s.hadm_id, s.intime, s.died,
        CASE
            WHEN s.failed_step IS NOT NULL THEN s.failed_step
            WHEN v.heart_rate_min + v.sbp_min + v.dbp_min + v.mbp_min + v.resp_rate_min + v.spo2_min IS NULL
                THEN 'complete_vitals'
            WHEN l.stay_id IS NOT NULL THEN 'no_early_treatment_limit'
            WHEN t.stay_id IS NOT NULL THEN 'no_incomplete_transfer'
        END AS failed_step
    FROM screening AS s
    LEFT JOIN vital_signs AS v ON v.stay_id = s.stay_id
    LEFT JOIN treatment_limits AS l ON l.stay_id = s.stay_id
    LEFT JOIN bare_transfers AS t ON t.stay_id = s.stay_id
)
SELECT
    stay_id, subject_id, hadm_id, died,
    CASE
        WHEN failed_step IS NOT NULL THEN failed_step
        WHEN row_number() OVER (PARTITION BY subject_id, failed_step ORDER BY intime, stay_id) > 1
            THEN 'first_stay_of_patient'
    END AS failed_step
FROM checked
