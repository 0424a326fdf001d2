"""Measures of predicted counts."""
