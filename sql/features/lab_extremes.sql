-- One row per stay: the lowest and highest result of each test. Results of one moment are not averaged.
WITH extremes AS (
    SELECT stay_id, variable, min(value) AS "min", max(value) AS "max" FROM labs GROUP BY stay_id, variable
)
SELECT
    {% for variable, summary in lab_summaries %}
    max(CASE variable WHEN '{{ variable }}' THEN "{{ summary }}" END) AS {{ variable }}_{{ summary }},
    {% endfor %}
    stay_id
FROM extremes
GROUP BY stay_id
