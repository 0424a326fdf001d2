-- One row per stay and measurement. Readings of one moment, such as the cuff's and the line's, are averaged first.
-- Sums are of whole thousandths and minutes. Unlike floats they are exact, so no engine or row order changes a digit.
WITH readings AS (
    SELECT stay_id, variable, charttime, minutes_ago, in_icu, value
    FROM chart
    WHERE variable IN (
        'heart_rate', 'sbp', 'dbp', 'mbp', 'resp_rate', 'spo2', 'temperature', 'fio2',
        'gcs_eyes', 'gcs_verbal', 'gcs_motor'
    )
    UNION ALL
    SELECT stay_id, variable, charttime, minutes_ago, in_icu, value FROM labs WHERE variable <> 'fio2'
), moments AS (
    SELECT
        stay_id, variable, minutes_ago, in_icu,
        CAST(floor(sum(floor(value * 1000 + 0.5)) / count(*) + 0.5) AS BIGINT) AS milli
    FROM readings
    GROUP BY stay_id, variable, charttime, minutes_ago, in_icu
), marked AS (
    SELECT
        moments.*,
        CASE WHEN minutes_ago <= 15 * window_hours THEN milli END AS recent_milli,  -- the window's last quarter
        -- PostgreSQL has no arg_max. The time fills a number's high digits, and the value, made positive, its low ones.
        minutes_ago * 100000000 + milli + 1000000 AS dated_milli
    FROM moments
    CROSS JOIN settings
), summaries AS (
    SELECT
        stay_id, variable,
        count(*) AS "count",
        CAST(min(milli) AS DOUBLE PRECISION) / 1000 AS "min",
        CAST(max(milli) AS DOUBLE PRECISION) / 1000 AS "max",
        CAST(sum(milli) AS DOUBLE PRECISION) / (count(*) * 1000) AS mean,
        sqrt(
            CAST(count(*) * sum(milli * milli) - sum(milli) * sum(milli) AS DOUBLE PRECISION)
            / nullif(count(*) * (count(*) - 1), 0)
        ) / 1000 AS sd,
        CAST(min(CASE WHEN in_icu THEN milli END) AS DOUBLE PRECISION) / 1000 AS low_in_icu,
        CAST(max(CASE WHEN in_icu THEN milli END) AS DOUBLE PRECISION) / 1000 AS high_in_icu,
        CAST(max(dated_milli) % 100000000 - 1000000 AS DOUBLE PRECISION) / 1000 AS "first",
        CAST(min(dated_milli) % 100000000 - 1000000 AS DOUBLE PRECISION) / 1000 AS "last",
        CAST(sum(recent_milli) AS DOUBLE PRECISION) / nullif(count(recent_milli) * 1000, 0) AS recent,
        -- The least-squares slope, by the hour.
        CAST(60 * (sum(minutes_ago) * sum(milli) - count(*) * sum(minutes_ago * milli)) AS DOUBLE PRECISION) / CAST(
            1000 * nullif(count(*) * sum(minutes_ago * minutes_ago) - sum(minutes_ago) * sum(minutes_ago), 0)
            AS DOUBLE PRECISION
        ) AS trend
    FROM marked
    GROUP BY stay_id, variable
)
SELECT summaries.*, CASE WHEN "count" > 1 THEN "last" - "first" END AS change FROM summaries
