-- One row per stay: all intravenous volume from ICU entry to the window's end, in mL, with drips and blood.
-- Enteral and oral intake and totals from before the ICU (categories 13, 14 and 16) are left out.
WITH given AS (
    SELECT
        stay_id, rate, rateuom, endtime > window_end AS still_running,
        amount * CASE WHEN amountuom = 'L' THEN 1000 ELSE 1 END AS volume,
        CAST(EXTRACT(EPOCH FROM endtime - starttime) AS DOUBLE PRECISION) AS seconds,
        CAST(EXTRACT(EPOCH FROM least(endtime, window_end) - greatest(starttime, intime)) AS DOUBLE PRECISION)
            AS seconds_inside
    FROM infusions
    WHERE amountuom IN ('ml', 'mL', 'L')
        AND left(ordercategoryname, 2) IN ('01', '02', '03', '04', '05', '07', '08', '10', '12')
), inside AS (
    SELECT
        stay_id,
        CASE
            WHEN seconds_inside < 0 THEN 0
            -- The amount of a running infusion is settled later; its rate is known now.
            WHEN still_running AND rateuom = 'mL/hour' AND rate IS NOT NULL THEN rate * seconds_inside / 3600
            WHEN seconds_inside = seconds THEN volume
            ELSE volume * seconds_inside / seconds
        END AS volume
    FROM given
)
-- Whole microlitres add up exactly in any order.
SELECT stay_id, sum(floor(volume * 1000 + 0.5)) / 1000 AS iv_fluid
FROM inside
WHERE volume BETWEEN 0 AND (SELECT high FROM limits WHERE variable = 'iv_fluid')
GROUP BY stay_id
