"""The frequency table and the distance matrix."""
