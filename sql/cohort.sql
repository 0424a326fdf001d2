-- One row per ICU stay. Those with no `failed_step` are the cohort; the others are there to be counted.
-- Nothing known only after the window's end reaches a feature: it would not be known when scoring.
SELECT *
FROM selection
LEFT JOIN demographics USING (stay_id)
LEFT JOIN admission USING (stay_id)
LEFT JOIN vital_signs USING (stay_id)
LEFT JOIN lab_extremes USING (stay_id)
LEFT JOIN series USING (stay_id)
LEFT JOIN treatments USING (stay_id)
LEFT JOIN sofa USING (stay_id)
LEFT JOIN gcs USING (stay_id)
LEFT JOIN comorbidity USING (stay_id)
LEFT JOIN sapsii USING (stay_id)
