-- One row per stay: the Sequential Organ Failure Assessment (Vincent et al. 1996), from the window's worst values.
-- An organ with no data is missing, and adds nothing to the total.
WITH lungs AS (
    SELECT
        stay_id,
        max(
            CASE
                WHEN on_ventilator AND ratio < 100 THEN 4
                WHEN on_ventilator AND ratio < 200 THEN 3
                WHEN ratio < 300 THEN 2
                WHEN ratio < 400 THEN 1
                ELSE 0
            END
        ) AS points
    FROM oxygenation
    GROUP BY stay_id
), drugs AS (
    SELECT
        stay_id,
        max(
            CASE
                WHEN drug = 'dopamine' THEN CASE WHEN rate > 15 THEN 4 WHEN rate > 5 THEN 3 ELSE 2 END
                WHEN drug = 'dobutamine' THEN 2
                WHEN drug IN ('epinephrine', 'norepinephrine') THEN CASE WHEN rate > 0.1 THEN 4 ELSE 3 END
            END
        ) AS points
    FROM vasoactives
    WHERE rate > 0
    GROUP BY stay_id
), organs AS (
    SELECT
        s.stay_id,
        lungs.points AS respiration,
        CASE
            WHEN l.platelets_min >= 150 THEN 0 WHEN l.platelets_min >= 100 THEN 1 WHEN l.platelets_min >= 50 THEN 2
            WHEN l.platelets_min >= 20 THEN 3 WHEN l.platelets_min < 20 THEN 4
        END AS coagulation,
        CASE
            WHEN l.bilirubin_total_max < 1.2 THEN 0 WHEN l.bilirubin_total_max < 2 THEN 1
            WHEN l.bilirubin_total_max < 6 THEN 2 WHEN l.bilirubin_total_max < 12 THEN 3
            WHEN l.bilirubin_total_max >= 12 THEN 4
        END AS liver,
        coalesce(drugs.points, CAST(v.mbp_min < 70 AS INTEGER)) AS cardiovascular,
        CASE
            WHEN g.gcs_min >= 15 THEN 0 WHEN g.gcs_min >= 13 THEN 1 WHEN g.gcs_min >= 10 THEN 2
            WHEN g.gcs_min >= 6 THEN 3 WHEN g.gcs_min < 6 THEN 4
        END AS cns,
        greatest(
            CASE
                WHEN l.creatinine_max < 1.2 THEN 0 WHEN l.creatinine_max < 2 THEN 1 WHEN l.creatinine_max < 3.5 THEN 2
                WHEN l.creatinine_max < 5 THEN 3 WHEN l.creatinine_max >= 5 THEN 4
            END,
            CASE
                WHEN u.urine_per_day >= 500 THEN 0 WHEN u.urine_per_day >= 200 THEN 3 WHEN u.urine_per_day < 200 THEN 4
            END
        ) AS renal
    FROM candidates AS s
    LEFT JOIN lungs ON lungs.stay_id = s.stay_id
    LEFT JOIN drugs ON drugs.stay_id = s.stay_id
    LEFT JOIN lab_extremes AS l ON l.stay_id = s.stay_id
    LEFT JOIN vital_signs AS v ON v.stay_id = s.stay_id
    LEFT JOIN gcs AS g ON g.stay_id = s.stay_id
    LEFT JOIN urine AS u ON u.stay_id = s.stay_id
)
SELECT
    organs.*,
    coalesce(respiration, 0) + coalesce(coagulation, 0) + coalesce(liver, 0) + coalesce(cardiovascular, 0)
        + coalesce(cns, 0) + coalesce(renal, 0) AS sofa
FROM organs
