"""The public functions, the registry of job kinds, and results."""
