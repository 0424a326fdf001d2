-- One row per stay and drug given, with its highest rate in mcg/kg/min. SOFA reads the rates of four of them.
WITH items (itemid, drug) AS (VALUES
    (221906, 'norepinephrine'), (221289, 'epinephrine'), (229617, 'epinephrine'),
    (221662, 'dopamine'), (221653, 'dobutamine'), (222315, 'vasopressin'),
    (221749, 'phenylephrine'), (229630, 'phenylephrine'), (229631, 'phenylephrine'), (229632, 'phenylephrine')
)
SELECT
    e.stay_id, i.drug,
    max(
        CASE
            -- The few rows in mg/kg/min are mislabelled: read literally, they are a thousand times any dose.
            WHEN e.rateuom IN ('mcg/kg/min', 'mg/kg/min') THEN e.rate
            WHEN e.rateuom = 'mcg/min' AND e.patientweight > 0 THEN e.rate / e.patientweight
        END
    ) AS rate
FROM infusions AS e
JOIN items AS i ON i.itemid = e.itemid
GROUP BY e.stay_id, i.drug
