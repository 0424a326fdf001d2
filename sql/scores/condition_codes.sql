-- One row per range of ICD prefixes that earns points on a scale. Within a `family` only the highest points count.
-- Charlson and Elixhauser codes are those of Quan et al. 2005, with Charlson's 1987 and van Walraven's 2009 weights.
-- Elixhauser conditions that weigh 0 are left out. Ranges break where a code with a letter, such as C7A, would slip in.
WITH conditions (scale, family, points, icd9, icd10) AS (VALUES
    ('charlson', 'myocardial_infarct', 1, '410 412', 'I21 I22 I252'),
    ('charlson', 'heart_failure', 1,
        '39891 40201 40211 40291 40401 40403 40411 40413 40491 40493 4254-4259 428',
        'I099 I110 I130 I132 I255 I420 I425-I429 I43 I50 P290'),
    ('charlson', 'peripheral_vascular', 1,
        '0930 4373 440 441 4431-4439 4471 5571 5579 V434',
        'I70 I71 I731 I738 I739 I771 I790 I792 K551 K558 K559 Z958 Z959'),
    ('charlson', 'cerebrovascular', 1, '36234 430-438', 'G45 G46 H340 I60-I69'),
    ('charlson', 'dementia', 1, '290 2941 3312', 'F00-F03 F051 G30 G311'),
    ('charlson', 'chronic_pulmonary', 1,
        '4168 4169 490-505 5064 5081 5088', 'I278 I279 J40-J47 J60-J67 J684 J701 J703'),
    ('charlson', 'rheumatic', 1, '4465 7100-7104 7140-7142 7148 725', 'M05 M06 M315 M32-M34 M351 M353 M360'),
    ('charlson', 'peptic_ulcer', 1, '531-534', 'K25-K28'),
    ('charlson', 'liver', 1,
        '07022 07023 07032 07033 07044 07054 0706 0709 570 571 5733 5734 5738 5739 V427',
        'B18 K700-K703 K709 K713-K715 K717 K73 K74 K760 K762-K764 K768 K769 Z944'),
    ('charlson', 'liver', 3, '4560-4562 5722-5728', 'I850 I859 I864 I982 K704 K711 K721 K729 K765-K767'),
    ('charlson', 'diabetes', 1,
        '2500-2503 2508 2509',
        'E100 E101 E106 E108 E109 E110 E111 E116 E118 E119 E120 E121 E126 E128 E129 E130 E131 E136 E138 E139
         E140 E141 E146 E148 E149'),
    ('charlson', 'diabetes', 2,
        '2504-2507', 'E102-E105 E107 E112-E115 E117 E122-E125 E127 E132-E135 E137 E142-E145 E147'),
    ('charlson', 'paralysis', 2, '3341 342 343 3440-3446 3449', 'G041 G114 G801 G802 G81 G82 G830-G834 G839'),
    ('charlson', 'renal', 2,
        '40301 40311 40391 40402 40403 40412 40413 40492 40493 582 5830-5837 585 586 5880 V420 V451 V56',
        'I120 I131 N032-N037 N052-N057 N18 N19 N250 Z490-Z492 Z940 Z992'),
    ('charlson', 'cancer', 2,
        '140-172 174-195 200-208 2386', 'C00-C26 C30-C34 C37-C41 C43 C45-C49 C50-C58 C60-C76 C81-C85 C88 C90-C97'),
    ('charlson', 'cancer', 6, '196-199', 'C77-C79 C80'),
    ('charlson', 'aids', 6, '042-044', 'B20-B22 B24'),

    ('elixhauser', 'heart_failure', 7,
        '39891 40201 40211 40291 40401 40403 40411 40413 40491 40493 4254-4259 428',
        'I099 I110 I130 I132 I255 I420 I425-I429 I43 I50 P290'),
    ('elixhauser', 'arrhythmia', 5,
        '4260 42610 42612 42613 4267 4269 4270-4274 4276-4279 7850 99601 99604 V450 V533',
        'I441-I443 I456 I459 I47-I49 R000 R001 R008 T821 Z450 Z950'),
    ('elixhauser', 'valvular', -1,
        '0932 394-397 424 7463-7466 V422 V433', 'A520 I05-I08 I091 I098 I34-I39 Q230-Q233 Z952-Z954'),
    ('elixhauser', 'pulmonary_circulation', 4, '4150 4151 416 4170 4178 4179', 'I26 I27 I280 I288 I289'),
    ('elixhauser', 'peripheral_vascular', 2,
        '0930 4373 440 441 4431-4439 4471 5571 5579 V434',
        'I70 I71 I731 I738 I739 I771 I790 I792 K551 K558 K559 Z958 Z959'),
    ('elixhauser', 'paralysis', 7, '3341 342 343 3440-3446 3449', 'G041 G114 G801 G802 G81 G82 G830-G834 G839'),
    ('elixhauser', 'other_neurological', 6,
        '3319 3320 3321 3334 3335 33392 334 335 3362 340 341 345 3481 3483 7803 7843',
        'G10-G13 G20-G22 G254 G255 G312 G318 G319 G32 G35-G37 G40 G41 G931 G934 R470 R56'),
    ('elixhauser', 'chronic_pulmonary', 3,
        '4168 4169 490-505 5064 5081 5088', 'I278 I279 J40-J47 J60-J67 J684 J701 J703'),
    ('elixhauser', 'renal', 5,
        '40301 40311 40391 40402 40403 40412 40413 40492 40493 585 586 5880 V420 V451 V56',
        'I120 I131 N18 N19 N250 Z490-Z492 Z940 Z992'),
    ('elixhauser', 'liver', 11,
        '07022 07023 07032 07033 07044 07054 0706 0709 4560-4562 570 571 5722-5728 5733 5734 5738 5739 V427',
        'B18 I85 I864 I982 K70 K711 K713-K715 K717 K72-K74 K760 K762-K769 Z944'),
    ('elixhauser', 'lymphoma', 9, '200-202 2030 2386', 'C81-C85 C88 C900 C902 C96'),
    ('elixhauser', 'solid_tumour', 4, '140-172 174-195', 'C00-C26 C30-C34 C37-C41 C43 C45-C49 C50-C58 C60-C76 C97'),
    ('elixhauser', 'solid_tumour', 12, '196-199', 'C77-C79 C80'),
    ('elixhauser', 'coagulopathy', 3, '286 2871 2873-2875', 'D65-D68 D691 D693-D696'),
    ('elixhauser', 'obesity', -4, '2780', 'E66'),
    ('elixhauser', 'weight_loss', 6, '260-263 7832 7994', 'E40-E46 R634 R64'),
    ('elixhauser', 'fluid_electrolyte', 5, '2536 276', 'E222 E86 E87'),
    ('elixhauser', 'blood_loss_anaemia', -2, '2800', 'D500'),
    ('elixhauser', 'deficiency_anaemia', -2, '2801-2809 281', 'D508 D509 D51-D53'),
    ('elixhauser', 'drug_abuse', -7, '292 304 3052-3059 V6542', 'F11-F16 F18 F19 Z715 Z722'),
    ('elixhauser', 'depression', -3, '2962 2963 2965 3004 309 311', 'F204 F313-F315 F32 F33 F341 F412 F432'),

    -- Metastatic cancer, haematological malignancy and AIDS.
    ('sapsii', 'chronic_disease', 9, '196-199', 'C77-C79 C7B C800'),
    ('sapsii', 'chronic_disease', 10, '200-208 2386 2733', 'C81-C96'),
    ('sapsii', 'chronic_disease', 17, '042-044', 'B20-B22 B24')
), ranges AS (
    SELECT scale, family, points, 9 AS icd_version, unnest(regexp_split_to_array(icd9, '\s+')) AS codes FROM conditions
    UNION ALL
    SELECT scale, family, points, 10, unnest(regexp_split_to_array(icd10, '\s+')) FROM conditions
)
SELECT
    scale, family, points, icd_version,
    split_part(codes, '-', 1) AS first_code,
    right(codes, length(split_part(codes, '-', 1))) AS last_code
FROM ranges
