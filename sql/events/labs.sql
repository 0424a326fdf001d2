-- The one pass over labevents: results drawn in the window and reported by its end.
-- Joined by patient and time, because tests from the emergency department have no hadm_id.
WITH items (itemid, variable, factor) AS (VALUES
    (52033, 'specimen', 1),
    (50820, 'ph', 1), (50821, 'po2', 1), (50818, 'pco2', 1), (50802, 'baseexcess', 1), (50813, 'lactate', 1),
    (50816, 'fio2', 1), (50816, 'fio2', 100),  -- a percentage or a fraction: the limits keep one reading
    (50882, 'bicarbonate', 1), (50931, 'glucose', 1), (51006, 'bun', 1), (50912, 'creatinine', 1),
    (50983, 'sodium', 1), (50971, 'potassium', 1), (50902, 'chloride', 1), (50893, 'calcium', 1),
    (50885, 'bilirubin_total', 1), (50862, 'albumin', 1),
    (51301, 'wbc', 1), (51222, 'hemoglobin', 1), (51265, 'platelets', 1), (51237, 'inr', 1)
), known AS (
    SELECT
        s.stay_id, e.specimen_id, e.charttime, e.charttime > s.intime AS in_icu, i.variable,
        e.valuenum * i.factor AS value,
        i.variable = 'specimen' AND trim(e.value) = 'ART.' AS says_arterial
    FROM mimiciv_hosp.labevents AS e
    JOIN items AS i ON i.itemid = e.itemid
    JOIN candidates AS s ON s.subject_id = e.subject_id
    WHERE e.charttime BETWEEN s.window_start AND s.window_end AND coalesce(e.storetime, e.charttime) <= s.window_end
), arterial AS (
    SELECT DISTINCT specimen_id FROM known WHERE says_arterial
)
SELECT k.stay_id, k.specimen_id, k.charttime, k.in_icu, k.variable, k.value
FROM known AS k
JOIN limits AS l ON l.variable = k.variable
LEFT JOIN arterial AS a ON a.specimen_id = k.specimen_id
WHERE k.value BETWEEN l.low AND l.high
    AND (a.specimen_id IS NOT NULL OR k.variable NOT IN ('ph', 'po2', 'pco2', 'baseexcess'))
