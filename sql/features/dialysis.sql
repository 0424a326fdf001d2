-- Stays with renal replacement running in the window: haemodialysis, continuous or peritoneal.
SELECT stay_id FROM chart WHERE variable = 'dialysis' AND value IS NOT NULL
UNION
SELECT stay_id FROM procedures WHERE itemid IN (225441, 225802, 225803, 225805, 225809, 225955)
UNION
SELECT stay_id FROM infusions WHERE itemid IN (227525, 227536)  -- calcium and potassium for the circuit
