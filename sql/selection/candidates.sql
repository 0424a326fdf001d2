-- The stays whose events are read.
SELECT * FROM screening WHERE failed_step IS NULL
