-- One row per stay. Height and weight are the first charted in the ICU, else the last from a clinic or ward.
-- Those have a date but no time, so only earlier days count; a weight goes out of date in a year.
WITH outpatient AS (
    SELECT
        s.stay_id, o.chartdate,
        CASE WHEN o.result_name LIKE 'Height%' THEN 'height' ELSE 'weight' END AS variable,
        CASE WHEN o.result_value ~ '^[0-9]{1,4}([.][0-9]+)?$' THEN CAST(o.result_value AS DOUBLE PRECISION) END
            * CAST(CASE WHEN o.result_name LIKE 'Height%' THEN 2.54 ELSE 0.45359237 END AS DOUBLE PRECISION) AS value
    FROM mimiciv_hosp.omr AS o
    JOIN candidates AS s ON s.subject_id = o.subject_id
    WHERE o.result_name IN ('Height (Inches)', 'Weight (Lbs)')
        AND o.chartdate < CAST(s.intime AS DATE)
        AND (o.result_name LIKE 'Height%' OR o.chartdate >= CAST(s.intime AS DATE) - 365)
), ranked AS (
    SELECT
        stay_id, variable, value, TRUE AS charted,
        row_number() OVER (PARTITION BY stay_id, variable ORDER BY charttime, value) AS place
    FROM chart
    WHERE variable IN ('height', 'weight')
    UNION ALL
    SELECT
        o.stay_id, o.variable, o.value, FALSE,
        row_number() OVER (PARTITION BY o.stay_id, o.variable ORDER BY o.chartdate DESC, o.value)
    FROM outpatient AS o
    JOIN limits AS l ON l.variable = o.variable
    WHERE o.value BETWEEN l.low AND l.high
), sizes AS (
    SELECT
        stay_id,
        coalesce(
            max(value) FILTER (WHERE variable = 'height' AND charted), max(value) FILTER (WHERE variable = 'height')
        ) AS height,
        coalesce(
            max(value) FILTER (WHERE variable = 'weight' AND charted), max(value) FILTER (WHERE variable = 'weight')
        ) AS weight
    FROM ranked
    WHERE place = 1
    GROUP BY stay_id
), indexed AS (
    SELECT stay_id, 10000 * weight / (height * height) AS bmi FROM sizes
)
SELECT stay_id, bmi
FROM indexed
WHERE bmi BETWEEN (SELECT low FROM limits WHERE variable = 'bmi') AND (SELECT high FROM limits WHERE variable = 'bmi')
