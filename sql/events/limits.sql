-- What is possible, both ends included. A value outside is a charting error and counts as missing.
-- Models carry the same limits, to refuse impossible rows when they score.
SELECT
    variable, unit, CAST(low AS DOUBLE PRECISION) AS low,
    -- Volumes are limited by the day.
    CAST(high * CASE WHEN unit = 'mL' THEN ceil(window_hours / 24.0) ELSE 1 END AS DOUBLE PRECISION) AS high
FROM (VALUES
    ('age', 'years', 18, 120),
    ('height', 'cm', 120, 230),
    ('weight', 'kg', 20, 500),
    ('bmi', 'kg/m2', 8, 150),
    ('heart_rate', '/min', 1, 299),
    ('sbp', 'mmHg', 1, 399),
    ('dbp', 'mmHg', 1, 299),
    ('mbp', 'mmHg', 1, 299),
    ('resp_rate', '/min', 1, 69),
    ('spo2', '%', 1, 100),
    ('temperature', 'C', 20, 46),
    ('fio2', '%', 20, 100),
    ('gcs_eyes', 'points', 1, 4),
    ('gcs_verbal', 'points', 1, 5),
    ('gcs_motor', 'points', 1, 6),
    ('ph', '', 6.3, 8),
    ('po2', 'mmHg', 5, 800),
    ('pco2', 'mmHg', 5, 250),
    ('baseexcess', 'mEq/L', -50, 50),
    ('lactate', 'mmol/L', 0.05, 50),
    ('bicarbonate', 'mEq/L', 1, 70),
    ('glucose', 'mg/dL', 1, 3000),
    ('bun', 'mg/dL', 1, 300),
    ('creatinine', 'mg/dL', 0.05, 50),
    ('sodium', 'mEq/L', 90, 200),
    ('potassium', 'mEq/L', 0.5, 15),
    ('chloride', 'mEq/L', 50, 170),
    ('calcium', 'mg/dL', 1, 30),
    ('bilirubin_total', 'mg/dL', 0.05, 100),
    ('albumin', 'g/dL', 0.3, 10),
    ('wbc', 'K/uL', 0.05, 1000),
    ('hemoglobin', 'g/dL', 1, 30),
    ('platelets', 'K/uL', 1, 3000),
    ('inr', '', 0.3, 30),
    ('iv_fluid', 'mL', 0, 60000),
    ('urineoutput', 'mL', 0, 30000)
) AS possible (variable, unit, low, high)
CROSS JOIN settings
