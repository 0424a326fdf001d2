"""Figures and the HTML page, from metrics/ alone."""
