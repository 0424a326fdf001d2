-- The one pass over chartevents: rows that were charted and stored by the window's end.
-- A variable with limits has a `value` in their unit; any other has its text as `label`.
WITH items (itemid, variable, shift, factor) AS (VALUES
    (220045, 'heart_rate', 0, 1),
    (220050, 'sbp', 0, 1), (225309, 'sbp', 0, 1), (220179, 'sbp', 0, 1),  -- two arterial lines, then the cuff
    (220051, 'dbp', 0, 1), (225310, 'dbp', 0, 1), (220180, 'dbp', 0, 1),
    (220052, 'mbp', 0, 1), (225312, 'mbp', 0, 1), (220181, 'mbp', 0, 1),
    (220210, 'resp_rate', 0, 1), (224690, 'resp_rate', 0, 1),
    (220277, 'spo2', 0, 1),
    (223762, 'temperature', 0, 1), (223761, 'temperature', -32, 0.5555555556),
    (223835, 'fio2', 0, 1), (223835, 'fio2', 0, 100),  -- a percentage or a fraction: the limits keep one reading
    (226730, 'height', 0, 1), (226707, 'height', 0, 2.54),
    (226512, 'weight', 0, 1), (224639, 'weight', 0, 1),
    (220739, 'gcs_eyes', 0, 1), (223900, 'gcs_verbal', 0, 1), (223901, 'gcs_motor', 0, 1),
    (223900, 'verbal_response', 0, 1),
    (226732, 'oxygen_device', 0, 1),
    (223849, 'ventilator_mode', 0, 1), (229314, 'ventilator_mode', 0, 1),
    (223758, 'code_status', 0, 1), (228687, 'code_status', 0, 1),
    -- Flows and volumes of a running machine or exchange. A catheter alone is not dialysis.
    (226499, 'dialysis', 0, 1), (224154, 'dialysis', 0, 1), (224144, 'dialysis', 0, 1), (224191, 'dialysis', 0, 1),
    (226457, 'dialysis', 0, 1), (225806, 'dialysis', 0, 1), (225807, 'dialysis', 0, 1), (224153, 'dialysis', 0, 1),
    (228005, 'dialysis', 0, 1), (228006, 'dialysis', 0, 1), (225810, 'dialysis', 0, 1)
), limited AS (
    SELECT
        i.itemid, i.variable, l.low, l.high,
        CAST(i.shift AS DOUBLE PRECISION) AS shift, CAST(i.factor AS DOUBLE PRECISION) AS factor
    FROM items AS i
    LEFT JOIN limits AS l ON l.variable = i.variable
)
SELECT
    c.stay_id, c.charttime, c.charttime > s.intime AS in_icu, i.variable,
    CAST(floor((date_part('epoch', s.window_end) - date_part('epoch', c.charttime)) / 60) AS BIGINT) AS minutes_ago,
    (c.valuenum + i.shift) * i.factor AS value,
    CASE WHEN i.low IS NULL THEN trim(c.value) END AS label
FROM mimiciv_icu.chartevents AS c
JOIN limited AS i ON i.itemid = c.itemid
JOIN candidates AS s ON s.stay_id = c.stay_id
WHERE c.charttime <= s.window_end
    AND coalesce(c.storetime, c.charttime) <= s.window_end
    -- These three stay true, and are often dated to the hospital admission.
    AND (c.charttime >= s.window_start OR i.variable IN ('height', 'weight', 'code_status'))
    AND (i.low IS NULL OR (c.valuenum + i.shift) * i.factor BETWEEN i.low AND i.high)
