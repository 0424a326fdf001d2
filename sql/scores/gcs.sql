-- One row per stay: the lowest Glasgow Coma Scale, with the eye and motor parts of the last assessment that gave it.
-- An intubated patient is taken to be sedated and scores 15, as SAPS II intends; the parts and the flag tell more.
WITH assessments AS (
    SELECT
        stay_id, charttime, in_icu,
        max(value) FILTER (WHERE variable = 'gcs_eyes') AS eyes,
        max(value) FILTER (WHERE variable = 'gcs_motor') AS motor,
        CASE
            WHEN bool_or(label = 'No Response-ETT') THEN 0
            ELSE max(value) FILTER (WHERE variable = 'gcs_verbal')
        END AS verbal
    FROM chart
    WHERE variable IN ('gcs_eyes', 'gcs_motor', 'gcs_verbal') OR label = 'No Response-ETT'
    GROUP BY stay_id, charttime, in_icu
), paired AS (
    SELECT
        assessments.*,
        lag(eyes) OVER stay AS last_eyes, lag(motor) OVER stay AS last_motor, lag(verbal) OVER stay AS last_verbal,
        -- The last assessment fills gaps if it is under 6 hours old and the patient has not been extubated since.
        lag(charttime) OVER stay > charttime - INTERVAL '6 hours'
            AND (lag(verbal) OVER stay = 0 AND verbal > 0) IS NOT TRUE AS carries
    FROM assessments
    WINDOW stay AS (PARTITION BY stay_id ORDER BY charttime)
), filled AS (
    SELECT
        stay_id, charttime, in_icu,
        coalesce(eyes, CASE WHEN carries THEN last_eyes END) AS eyes,
        coalesce(motor, CASE WHEN carries THEN last_motor END) AS motor,
        coalesce(verbal, CASE WHEN carries THEN last_verbal END, 5) AS verbal
    FROM paired
), totalled AS (
    SELECT filled.*, CASE WHEN verbal = 0 THEN 15 ELSE coalesce(eyes, 4) + coalesce(motor, 6) + verbal END AS total
    FROM filled
), ranked AS (
    SELECT totalled.*, row_number() OVER (PARTITION BY stay_id ORDER BY total, charttime DESC) AS place
    FROM totalled
)
SELECT
    stay_id,
    min(total) AS gcs_min,
    min(eyes) FILTER (WHERE place = 1) AS gcs_eyes,
    min(motor) FILTER (WHERE place = 1) AS gcs_motor,
    min(CAST(verbal = 0 AS INTEGER)) FILTER (WHERE place = 1) AS gcs_unable,
    min(total) FILTER (WHERE in_icu) AS gcs_min_in_icu
FROM ranked
GROUP BY stay_id
