"""ICU mortality: one module a stage."""
