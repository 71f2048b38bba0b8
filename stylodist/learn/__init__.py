"""Datasets, splits, features, models and calibration. Arrays in, arrays out."""
