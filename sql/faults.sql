-- One row for each reason not to extract from this data. It reads only small tables, so that it can run first.
-- Version 3.0 renumbered laboratory items by accident; in 2.2 and 3.1 this test is 53132.
SELECT 'release_3_0' AS fault FROM mimiciv_hosp.d_labitems WHERE itemid = 53152 AND label = 'Absolute Lymphocyte Count'
UNION
SELECT 'bad_id' FROM stays WHERE copies > 1 OR stay_id IS NULL
UNION
SELECT 'orphan' FROM stays WHERE age IS NULL
UNION
SELECT 'bad_outcome' FROM stays WHERE admittime IS NOT NULL AND (died IN (0, 1)) IS NOT TRUE
