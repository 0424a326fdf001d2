-- Stays with a do-not-resuscitate or comfort-care status in this admission, up to 6 hours after ICU entry.
-- Nurses chart it for under half of stays, and orders never say "comfort only", so both are read.
WITH ordered AS (
    SELECT s.stay_id, o.poe_id, o.ordertime, s.intime
    FROM mimiciv_hosp.poe AS o
    JOIN candidates AS s ON s.hadm_id = o.hadm_id
    WHERE o.order_subtype = 'Code status' AND o.ordertime <= s.window_end
), statuses AS (
    SELECT o.stay_id, o.ordertime AS noted_at, o.intime, trim(d.field_value) AS status
    FROM mimiciv_hosp.poe_detail AS d
    JOIN ordered AS o ON o.poe_id = d.poe_id
    WHERE d.field_name = 'Code status'
    UNION ALL
    SELECT c.stay_id, c.charttime, s.intime, c.label
    FROM chart AS c
    JOIN candidates AS s ON s.stay_id = c.stay_id
    WHERE c.variable = 'code_status'
)
SELECT DISTINCT stay_id
FROM statuses
WHERE noted_at <= intime + INTERVAL '6 hours'
    AND (status LIKE 'DNR%' OR status LIKE 'DNAR%' OR status LIKE 'Do not resuscitate%' OR status LIKE 'Comfort%')
