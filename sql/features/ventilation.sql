-- Spells of mechanical ventilation, invasive or by mask. They may overlap.
-- A charted device or mode holds until the next is charted, or for 14 hours.
WITH moments AS (
    SELECT
        stay_id, charttime,
        CASE
            WHEN bool_or(label = 'Endotracheal tube') THEN 'invasive'
            WHEN bool_or(label IN ('Bipap mask', 'CPAP mask', 'NIV', 'NIV-ST', 'DuoPaP')) THEN 'mask'
            WHEN bool_or(variable = 'ventilator_mode' AND label NOT IN ('Standby', 'Ambient', 'CPAP')) THEN 'invasive'
        END AS support
    FROM chart
    WHERE variable IN ('oxygen_device', 'ventilator_mode')
    GROUP BY stay_id, charttime
), spells AS (
    SELECT
        stay_id, support, charttime AS starttime,
        least(lead(charttime) OVER (PARTITION BY stay_id ORDER BY charttime), charttime + INTERVAL '14 hours')
            AS endtime
    FROM moments
)
SELECT stay_id, support = 'invasive' AS invasive, starttime, endtime FROM spells WHERE support IS NOT NULL
UNION ALL
SELECT stay_id, TRUE, starttime, endtime FROM procedures WHERE itemid = 225792
