-- The one pass over outputevents. One row per stay: urine from ICU entry to the window's end, in mL.
-- Bladder irrigant that went in (227488) is taken from what came out. Theatre and recovery totals are left out.
WITH voids AS (
    SELECT
        e.stay_id,
        -- Whole microlitres add up exactly in any order.
        floor(e.value * 1000 + 0.5) * CASE WHEN e.itemid = 227488 THEN -1 ELSE 1 END AS microlitres
    FROM mimiciv_icu.outputevents AS e
    JOIN candidates AS s ON s.stay_id = e.stay_id
    WHERE e.itemid IN (226557, 226558, 226559, 226560, 226561, 226563, 226564, 226565, 226567, 226584, 227488, 227489)
        AND e.charttime BETWEEN s.intime AND s.window_end
        AND coalesce(e.storetime, e.charttime) <= s.window_end
        AND e.value BETWEEN 0 AND (SELECT high FROM limits WHERE variable = 'urineoutput')
), totals AS (
    SELECT stay_id, sum(microlitres) / 1000 AS urineoutput FROM voids GROUP BY stay_id
)
-- The scores' thresholds are for a day, whatever the window.
SELECT stay_id, urineoutput, urineoutput * 24 / (SELECT window_hours FROM settings) AS urine_per_day
FROM totals
WHERE urineoutput BETWEEN 0 AND (SELECT high FROM limits WHERE variable = 'urineoutput')
