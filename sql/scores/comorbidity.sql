-- One row per stay: chronic disease as coded in earlier admissions. Without any, it earns no points.
WITH coded AS (
    SELECT DISTINCT e.stay_id, d.icd_version, trim(d.icd_code) AS code
    FROM mimiciv_hosp.diagnoses_icd AS d
    JOIN earlier_admissions AS e ON e.hadm_id = d.hadm_id
), meanings AS (
    SELECT d.icd_version, d.code, c.scale, c.family, c.points
    FROM (SELECT DISTINCT icd_version, code FROM coded) AS d
    JOIN condition_codes AS c
        ON c.icd_version = d.icd_version AND left(d.code, length(c.first_code)) BETWEEN c.first_code AND c.last_code
), families AS (
    SELECT d.stay_id, m.scale, max(m.points) AS points
    FROM coded AS d
    JOIN meanings AS m ON m.icd_version = d.icd_version AND m.code = d.code
    GROUP BY d.stay_id, m.scale, m.family
), totals AS (
    SELECT
        stay_id,
        sum(points) FILTER (WHERE scale = 'charlson') AS charlson,
        sum(points) FILTER (WHERE scale = 'elixhauser') AS elixhauser,
        sum(points) FILTER (WHERE scale = 'sapsii') AS sapsii
    FROM families
    GROUP BY stay_id
)
SELECT
    s.stay_id,
    CAST(h.stay_id IS NOT NULL AS INTEGER) AS has_history,
    CAST(coalesce(t.charlson, 0) AS INTEGER)
        + CASE WHEN s.age < 50 THEN 0 WHEN s.age < 60 THEN 1 WHEN s.age < 70 THEN 2 WHEN s.age < 80 THEN 3 ELSE 4 END
        AS charlson_comorbidity_index,
    CAST(coalesce(t.elixhauser, 0) AS INTEGER) AS elixhauser_score,
    CAST(coalesce(t.sapsii, 0) AS INTEGER) AS sapsii_points
FROM candidates AS s
LEFT JOIN (SELECT DISTINCT stay_id FROM earlier_admissions) AS h ON h.stay_id = s.stay_id
LEFT JOIN totals AS t ON t.stay_id = s.stay_id
