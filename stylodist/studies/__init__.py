"""A module or folder for each kind of job: its settings, and a function that returns tables."""
