-- One row per stay and part of SAPS II (Le Gall et al. 1993): the points of its worst value after ICU entry.
-- A part that is normal or unmeasured has no row.
WITH bands (variable, at_least, below, points) AS (VALUES
    ('age', 40, 60, 7), ('age', 60, 70, 12), ('age', 70, 75, 15), ('age', 75, 80, 16), ('age', 80, 9999, 18),
    ('heart_rate', 0, 40, 11), ('heart_rate', 40, 70, 2), ('heart_rate', 120, 160, 4), ('heart_rate', 160, 9999, 7),
    ('sbp', 0, 70, 13), ('sbp', 70, 100, 5), ('sbp', 200, 9999, 2),
    ('temperature', 39, 9999, 3),
    ('pao2fio2', 0, 100, 11), ('pao2fio2', 100, 200, 9), ('pao2fio2', 200, 9999, 6),
    ('urine', 0, 500, 11), ('urine', 500, 1000, 4),
    ('bun', 28, 84, 6), ('bun', 84, 9999, 10),
    ('wbc', 0, 1, 12), ('wbc', 20, 9999, 3),
    ('potassium', 0, 3, 3), ('potassium', 5, 9999, 3),
    ('sodium', 0, 125, 5), ('sodium', 145, 9999, 1),
    ('bicarbonate', 0, 15, 6), ('bicarbonate', 15, 20, 3),
    ('bilirubin_total', 4, 6, 4), ('bilirubin_total', 6, 9999, 9),
    ('gcs', 3, 6, 26), ('gcs', 6, 9, 13), ('gcs', 9, 11, 7), ('gcs', 11, 14, 5)
), observed (stay_id, variable, value) AS (
    SELECT stay_id, variable, value FROM labs WHERE in_icu
    UNION ALL
    SELECT stay_id, variable, low_in_icu FROM series_summaries WHERE variable IN ('heart_rate', 'sbp', 'temperature')
    UNION ALL
    SELECT stay_id, variable, high_in_icu FROM series_summaries WHERE variable IN ('heart_rate', 'sbp', 'temperature')
    UNION ALL SELECT stay_id, 'age', age FROM candidates
    UNION ALL SELECT stay_id, 'pao2fio2', ratio FROM oxygenation WHERE in_icu AND on_ventilator_or_mask
    UNION ALL SELECT stay_id, 'urine', urine_per_day FROM urine
    UNION ALL SELECT stay_id, 'gcs', gcs_min_in_icu FROM gcs
)
SELECT o.stay_id, o.variable, max(b.points) AS points
FROM observed AS o
JOIN bands AS b ON b.variable = o.variable AND o.value >= b.at_least AND o.value < b.below
GROUP BY o.stay_id, o.variable
UNION ALL
SELECT stay_id, 'chronic_disease', sapsii_points FROM comorbidity
UNION ALL
SELECT
    a.stay_id, 'admission',
    CASE
        WHEN (v.service LIKE '%SURG' OR v.service = 'ORTHO') IS NOT TRUE THEN 6
        WHEN a.admission_urgency = 'elective' THEN 0
        ELSE 8
    END
FROM admission AS a
LEFT JOIN service AS v ON v.stay_id = a.stay_id
