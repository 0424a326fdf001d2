-- One row per ICU stay, with the first step that it fails of those that need no event table.
SELECT
    stays.*,
    CASE
        WHEN age < 18 THEN 'adult'
        WHEN place_in_admission > 1 THEN 'first_stay_of_admission'
        -- A body can stay in the unit for hours, so outtime alone does not show that the patient lived.
        WHEN (outtime >= window_end) IS NOT TRUE OR died_at <= window_end THEN 'in_icu_at_window_end'
    END AS failed_step
FROM stays
