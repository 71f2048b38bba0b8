"""`features`: the table of frequencies."""
