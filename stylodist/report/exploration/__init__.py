"""The report of `explore`."""
