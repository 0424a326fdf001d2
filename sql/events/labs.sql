-- The one pass over labevents: results drawn in the window and reported by its end.
-- Joined by patient and time, because tests from the emergency department have no hadm_id.
WITH items (itemid, variable, factor) AS (VALUES
    (52033, 'arterial', 1),  -- the specimen's type
    (50820, 'ph', 1), (50821, 'po2', 1), (50818, 'pco2', 1), (50802, 'baseexcess', 1), (50813, 'lactate', 1),
    (50816, 'fio2', 1), (50816, 'fio2', 100),  -- a percentage or a fraction: the limits keep one reading
    (50882, 'bicarbonate', 1), (50931, 'glucose', 1), (51006, 'bun', 1), (50912, 'creatinine', 1),
    (50983, 'sodium', 1), (50971, 'potassium', 1), (50902, 'chloride', 1), (50893, 'calcium', 1),
    (50885, 'bilirubin_total', 1), (50862, 'albumin', 1),
    (51301, 'wbc', 1), (51222, 'hemoglobin', 1), (51265, 'platelets', 1), (51237, 'inr', 1)
), limited AS (
    SELECT i.itemid, i.variable, i.factor, l.low, l.high
    FROM items AS i
    LEFT JOIN limits AS l ON l.variable = i.variable
), known AS MATERIALIZED (
    SELECT
        s.stay_id, e.specimen_id, e.charttime, e.charttime > s.intime AS in_icu, i.variable,
        CAST(floor((date_part('epoch', s.window_end) - date_part('epoch', e.charttime)) / 60) AS BIGINT) AS minutes_ago,
        e.valuenum * i.factor AS value
    FROM mimiciv_hosp.labevents AS e
    JOIN limited AS i ON i.itemid = e.itemid
    JOIN candidates AS s ON s.subject_id = e.subject_id
    WHERE e.charttime BETWEEN s.window_start AND s.window_end
        AND coalesce(e.storetime, e.charttime) <= s.window_end
        AND (e.valuenum * i.factor BETWEEN i.low AND i.high OR i.variable = 'arterial' AND trim(e.value) = 'ART.')
)
SELECT k.*
FROM known AS k
LEFT JOIN (SELECT DISTINCT specimen_id FROM known WHERE variable = 'arterial') AS a ON a.specimen_id = k.specimen_id
WHERE k.variable <> 'arterial' AND (a.specimen_id IS NOT NULL OR k.variable NOT IN ('ph', 'po2', 'pco2', 'baseexcess'))
