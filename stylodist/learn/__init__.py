"""Folds, classifiers, verifiers, calibration and scores. Arrays in, arrays out."""
