-- One row per stay. MIMIC-IV records no admission diagnosis; the service, unit and urgency stand in for it.
SELECT
    s.stay_id,
    CASE
        WHEN v.service IN ('CMED', 'CSURG', 'VSURG') THEN 'cardiovascular'
        WHEN v.service IN ('NMED', 'NSURG') THEN 'neurological'
        WHEN v.service = 'TRAUM' THEN 'trauma'
        WHEN v.service IN ('SURG', 'TSURG', 'PSURG', 'ORTHO') THEN 'surgical'
        WHEN v.service = 'OMED' THEN 'oncologic'
        WHEN v.service = 'MED' THEN 'medical'
        ELSE 'other'
    END AS admission_category,
    CASE
        WHEN s.admission_type IN ('ELECTIVE', 'SURGICAL SAME DAY ADMISSION') THEN 'elective'
        WHEN s.admission_type = 'URGENT' THEN 'urgent'
        WHEN s.admission_type IS NOT NULL THEN 'emergency'
    END AS admission_urgency,
    CASE
        WHEN s.first_careunit LIKE '%(MICU)' THEN 'medical'
        WHEN s.first_careunit LIKE '%(MICU/SICU)' THEN 'medical_surgical'
        WHEN s.first_careunit LIKE '%(SICU)' THEN 'surgical'
        WHEN s.first_careunit LIKE '%(TSICU)' THEN 'trauma'
        WHEN s.first_careunit LIKE '%(CVICU)' THEN 'cardiac_surgical'
        WHEN s.first_careunit LIKE '%(CCU)' THEN 'coronary'
        WHEN s.first_careunit LIKE 'Neuro%' THEN 'neuro'
        ELSE 'other'
    END AS care_unit
FROM candidates AS s
LEFT JOIN service AS v ON v.stay_id = s.stay_id
