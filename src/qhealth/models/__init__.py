"""Estimators, their calibration, and the folder that they are saved in."""
