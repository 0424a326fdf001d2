"""From a tidy table to the numbers that a model reads."""
