-- The one pass over inputevents: what ran in the window.
-- A row is stored again when it ends, so for one still running at the window's end storetime is the future's, and
-- is not read. A row that had ended must have been stored.
SELECT
    e.stay_id, e.itemid, e.ordercategoryname, e.starttime, e.endtime, e.amount, e.amountuom, e.rate, e.rateuom,
    e.patientweight, s.intime, s.window_end
FROM mimiciv_icu.inputevents AS e
JOIN candidates AS s ON s.stay_id = e.stay_id
WHERE e.starttime <= s.window_end AND e.endtime >= s.window_start
    AND (e.endtime > s.window_end OR coalesce(e.storetime, e.endtime) <= s.window_end)
