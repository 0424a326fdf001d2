-- Has a row only in MIMIC-IV 3.0, which renumbered laboratory items by accident. In 2.2 and 3.1 this test is 53132.
SELECT itemid FROM mimiciv_hosp.d_labitems WHERE itemid = 53152 AND label = 'Absolute Lymphocyte Count'
