-- One row per stay: where each measurement began and ended, which way it went, and how often it was taken.
SELECT
    {% for variable, summary in further_summaries %}
    max(CASE variable WHEN '{{ variable }}' THEN "{{ summary }}" {{ "ELSE 0 " if summary == "count" }}END)
        AS {{ variable }}_{{ summary }},
    {% endfor %}
    stay_id
FROM series_summaries
GROUP BY stay_id
