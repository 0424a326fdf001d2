-- One row per stay: the Simplified Acute Physiology Score II. It is a baseline, and no model's input.
SELECT stay_id, CAST(sum(points) AS INTEGER) AS sapsii FROM sapsii_parts GROUP BY stay_id
