-- One row per stay. Anyone over 89 in their anchor year is recorded as 91 in that year.
SELECT
    s.stay_id,
    CASE WHEN s.age <= (SELECT high FROM limits WHERE variable = 'age') THEN s.age END AS age,
    CASE WHEN s.gender IN ('F', 'M') THEN s.gender END AS gender,
    CASE
        WHEN s.race LIKE 'WHITE%' OR s.race = 'PORTUGUESE' THEN 'white'
        WHEN s.race LIKE 'BLACK%' THEN 'black'
        WHEN s.race LIKE 'HISPANIC%' OR s.race = 'SOUTH AMERICAN' THEN 'hispanic'
        WHEN s.race LIKE 'ASIAN%' THEN 'asian'
        WHEN s.race IS NULL OR s.race IN ('UNKNOWN', 'UNABLE TO OBTAIN', 'PATIENT DECLINED TO ANSWER') THEN 'unknown'
        ELSE 'other'
    END AS ethnicity,
    b.bmi
FROM candidates AS s
LEFT JOIN body_mass AS b ON b.stay_id = s.stay_id
