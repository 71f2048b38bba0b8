"""Options in, a job run, a summary out."""
