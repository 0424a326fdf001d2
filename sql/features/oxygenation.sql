-- One row per arterial gas: PaO2/FiO2, and the support that the patient had when it was drawn.
-- FiO2 is the specimen's own, else the last charted in the 4 hours before.
WITH gases AS (
    SELECT
        stay_id, specimen_id, min(charttime) AS charttime, bool_or(in_icu) AS in_icu,
        min(value) FILTER (WHERE variable = 'po2') AS po2,
        max(value) FILTER (WHERE variable = 'fio2') AS fio2
    FROM labs
    WHERE variable IN ('po2', 'fio2')
    GROUP BY stay_id, specimen_id
), ratios AS (
    SELECT
        g.stay_id, g.specimen_id, g.charttime, g.in_icu, 100 * g.po2 / coalesce(g.fio2, c.value) AS ratio,
        row_number() OVER (PARTITION BY g.stay_id, g.specimen_id ORDER BY c.charttime DESC, c.value DESC) AS place
    FROM gases AS g
    LEFT JOIN (SELECT stay_id, charttime, value FROM chart WHERE variable = 'fio2') AS c
        ON c.stay_id = g.stay_id AND c.charttime BETWEEN g.charttime - INTERVAL '4 hours' AND g.charttime
)
SELECT
    r.stay_id, r.in_icu, r.ratio,
    count(*) FILTER (WHERE v.invasive) > 0 AS on_ventilator,
    count(v.stay_id) > 0 AS on_ventilator_or_mask
FROM ratios AS r
LEFT JOIN ventilation AS v ON v.stay_id = r.stay_id AND r.charttime BETWEEN v.starttime AND v.endtime
WHERE r.place = 1 AND r.ratio IS NOT NULL
GROUP BY r.stay_id, r.specimen_id, r.in_icu, r.ratio
