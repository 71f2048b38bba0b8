"""The report of `verify`."""
