"""The report of `attribute`."""
