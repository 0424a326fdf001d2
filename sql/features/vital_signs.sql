-- One row per stay: the minimum, maximum, mean and sample standard deviation of six vital signs.
SELECT
    {% for variable, summary in vital_summaries %}
    max(CASE variable WHEN '{{ variable }}' THEN "{{ summary }}" END) AS {{ variable }}_{{ summary }},
    {% endfor %}
    stay_id
FROM series_summaries
GROUP BY stay_id
