-- One row per stay: the hospital service that had the patient at the window's end.
SELECT stay_id, curr_service AS service
FROM (
    SELECT
        s.stay_id, v.curr_service,
        row_number() OVER (PARTITION BY s.stay_id ORDER BY v.transfertime DESC, v.curr_service) AS place
    FROM mimiciv_hosp.services AS v
    JOIN candidates AS s ON s.hadm_id = v.hadm_id
    WHERE v.transfertime <= s.window_end
) AS ranked
WHERE place = 1
