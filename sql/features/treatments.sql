-- One row per stay. No record of a drug, a machine or a fluid means that none was given; no urine means unknown.
WITH drugs AS (
    SELECT
        stay_id,
        count(*) FILTER (WHERE drug = 'norepinephrine') AS norepinephrine,
        count(*) FILTER (WHERE drug = 'vasopressin') AS vasopressin,
        count(*) FILTER (WHERE drug = 'phenylephrine') AS phenylephrine,
        count(*) FILTER (WHERE drug = 'epinephrine') AS epinephrine,
        count(*) FILTER (WHERE drug = 'dopamine') AS dopamine,
        count(*) FILTER (WHERE drug = 'dobutamine') AS dobutamine
    FROM vasoactives
    GROUP BY stay_id
)
SELECT
    s.stay_id,
    coalesce(d.norepinephrine, 0) AS norepinephrine,
    coalesce(d.vasopressin, 0) AS vasopressin,
    coalesce(d.phenylephrine, 0) AS phenylephrine,
    coalesce(d.epinephrine, 0) AS epinephrine,
    coalesce(d.dopamine, 0) AS dopamine,
    coalesce(d.dobutamine, 0) AS dobutamine,
    CAST(v.stay_id IS NOT NULL AS INTEGER) AS ventilated,
    CAST(r.stay_id IS NOT NULL AS INTEGER) AS dialysis_active,
    CASE
        WHEN f.iv_fluid IS NULL THEN 0
        WHEN f.iv_fluid <= (SELECT high FROM limits WHERE variable = 'iv_fluid') THEN f.iv_fluid
    END AS iv_fluid,
    u.urineoutput
FROM candidates AS s
LEFT JOIN drugs AS d ON d.stay_id = s.stay_id
LEFT JOIN (SELECT DISTINCT stay_id FROM ventilation WHERE invasive) AS v ON v.stay_id = s.stay_id
LEFT JOIN dialysis AS r ON r.stay_id = s.stay_id
LEFT JOIN iv_fluids AS f ON f.stay_id = s.stay_id
LEFT JOIN urine AS u ON u.stay_id = s.stay_id
