-- One row per stay and vital sign. Readings of one moment, such as the cuff's and the line's, are averaged first.
-- Sums are of whole thousandths: unlike floats they are exact, so no engine or order of rows changes a digit.
WITH moments AS (
    SELECT
        stay_id, variable, in_icu,
        CAST(floor(sum(floor(value * 1000 + 0.5)) / count(*) + 0.5) AS BIGINT) AS milli
    FROM chart
    WHERE variable IN ('heart_rate', 'sbp', 'dbp', 'mbp', 'resp_rate', 'spo2', 'temperature')
    GROUP BY stay_id, variable, charttime, in_icu
)
SELECT
    stay_id, variable,
    CAST(min(milli) AS DOUBLE PRECISION) / 1000 AS low,
    CAST(max(milli) AS DOUBLE PRECISION) / 1000 AS high,
    CAST(sum(milli) AS DOUBLE PRECISION) / (count(*) * 1000) AS mean,
    sqrt(
        CAST(count(*) * sum(milli * milli) - sum(milli) * sum(milli) AS DOUBLE PRECISION)
        / nullif(count(*) * (count(*) - 1), 0)
    ) / 1000 AS sd,
    CAST(min(milli) FILTER (WHERE in_icu) AS DOUBLE PRECISION) / 1000 AS low_in_icu,
    CAST(max(milli) FILTER (WHERE in_icu) AS DOUBLE PRECISION) / 1000 AS high_in_icu
FROM moments
GROUP BY stay_id, variable
