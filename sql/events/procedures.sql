-- The one pass over procedureevents: what ran in the window, cut off at its end. See infusions.sql on storetime.
SELECT e.stay_id, e.itemid, e.starttime, least(e.endtime, s.window_end) AS endtime
FROM mimiciv_icu.procedureevents AS e
JOIN candidates AS s ON s.stay_id = e.stay_id
WHERE e.starttime <= s.window_end AND e.endtime >= s.window_start
    AND (e.endtime > s.window_end OR coalesce(e.storetime, e.endtime) <= s.window_end)
