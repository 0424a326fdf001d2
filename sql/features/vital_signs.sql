-- One row per stay: the minimum, maximum, mean and sample standard deviation of six vital signs.
SELECT
    stay_id,
    max(low) FILTER (WHERE variable = 'heart_rate') AS heart_rate_min,
    max(high) FILTER (WHERE variable = 'heart_rate') AS heart_rate_max,
    max(mean) FILTER (WHERE variable = 'heart_rate') AS heart_rate_mean,
    max(sd) FILTER (WHERE variable = 'heart_rate') AS heart_rate_sd,
    max(low) FILTER (WHERE variable = 'sbp') AS sbp_min,
    max(high) FILTER (WHERE variable = 'sbp') AS sbp_max,
    max(mean) FILTER (WHERE variable = 'sbp') AS sbp_mean,
    max(sd) FILTER (WHERE variable = 'sbp') AS sbp_sd,
    max(low) FILTER (WHERE variable = 'dbp') AS dbp_min,
    max(high) FILTER (WHERE variable = 'dbp') AS dbp_max,
    max(mean) FILTER (WHERE variable = 'dbp') AS dbp_mean,
    max(sd) FILTER (WHERE variable = 'dbp') AS dbp_sd,
    max(low) FILTER (WHERE variable = 'mbp') AS mbp_min,
    max(high) FILTER (WHERE variable = 'mbp') AS mbp_max,
    max(mean) FILTER (WHERE variable = 'mbp') AS mbp_mean,
    max(sd) FILTER (WHERE variable = 'mbp') AS mbp_sd,
    max(low) FILTER (WHERE variable = 'resp_rate') AS resp_rate_min,
    max(high) FILTER (WHERE variable = 'resp_rate') AS resp_rate_max,
    max(mean) FILTER (WHERE variable = 'resp_rate') AS resp_rate_mean,
    max(sd) FILTER (WHERE variable = 'resp_rate') AS resp_rate_sd,
    max(low) FILTER (WHERE variable = 'spo2') AS spo2_min,
    max(high) FILTER (WHERE variable = 'spo2') AS spo2_max,
    max(mean) FILTER (WHERE variable = 'spo2') AS spo2_mean,
    max(sd) FILTER (WHERE variable = 'spo2') AS spo2_sd
FROM series_summaries
GROUP BY stay_id
