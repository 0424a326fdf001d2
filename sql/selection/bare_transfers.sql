-- Transfers from another hospital with incomplete data from before the ICU. No field says so: we take those who
-- reached the ICU within 6 hours of arriving and had none of our laboratory tests drawn on the way.
SELECT s.stay_id
FROM candidates AS s
LEFT JOIN (SELECT DISTINCT stay_id FROM labs WHERE NOT in_icu) AS tested ON tested.stay_id = s.stay_id
WHERE s.admission_location = 'TRANSFER FROM HOSPITAL' AND s.admittime >= s.window_start AND tested.stay_id IS NULL
